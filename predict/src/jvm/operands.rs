//! Names the variable or the lock of an event.

use wiretap_findings::Frame;
use wiretap_history::{Event, ObjectId, Operation, SiteId, ValueType};

use super::Lowered;
use super::anchors::role;
use crate::report::Operand;

impl Lowered {
    pub(super) fn frame(&self, site: SiteId) -> Option<Frame> {
        let (class, site) = self.names.site(site)?;
        let method = class.text(class.methods.get(usize::from(site.method))?.name);
        Some(Frame::new(class.name(), method, Some(class.text(class.source_file)), Some(site.line.into())))
    }

    /// The type of an object, which a replay may have `seen`, and where the program made it.
    fn origin(&self, object: ObjectId, seen: Option<String>) -> (Option<String>, Option<Frame>) {
        let site = self.allocations.get(&object).copied();
        let created = site.and_then(|site| match self.names.site(site)? {
            (class, &wiretap_history::Site { operation: Operation::Allocate(created), .. }) => {
                Some(class.text(created))
            }
            _ => None,
        });
        (created.or(seen.as_deref()).map(type_name), site.and_then(|site| self.frame(site)))
    }

    pub(super) fn variable(&self, event: &Event, seen: Option<String>) -> Operand {
        let (names, (class, allocated)) = (&self.names, self.origin(event.object, seen));
        let mut object = (event.object != 0).then(|| format!("#{}", event.object));
        let name = match names.site(event.subject()).map(|(_, site)| site.operation) {
            Some(Operation::Field(_)) => {
                let field = names.field_of(event.subject()).and_then(|field| names.field(field));
                field.map(|(owner, field)| format!("{}.{}", type_name(owner.name()), owner.text(field.name)))
            }
            Some(Operation::Element(element)) => {
                object = object.map(|array| format!("{array}[{}]", event.index));
                let suffix = if element == ValueType::Reference { "java/lang/Object;" } else { "" };
                class.or_else(|| Some(type_name(&format!("[{}{suffix}", char::from(element as u8)))))
            }
            _ => class,
        };
        Operand { name: name.unwrap_or("an array".into()), object, allocated }
    }

    pub(super) fn lock(&self, event: &Event, seen: Option<String>) -> Operand {
        // An explicit lock's event names its inner synchroniser, and has the lock that was called as its value.
        let is_explicit = role(event).is_some();
        let (class, allocated) = self.origin(if is_explicit { event.value } else { event.object }, seen);
        let class = class.unwrap_or_else(|| match self.names.site(event.subject()).filter(|_| is_explicit) {
            Some((class, _)) if class.name().contains("ReadWrite") => {
                "java.util.concurrent.locks.ReentrantReadWriteLock".into()
            }
            Some(_) => "java.util.concurrent.locks.ReentrantLock".into(),
            None => "object".into(),
        });
        let name = if class.ends_with(".class") { class } else { format!("{class}#{}", event.object) };
        Operand { name, object: None, allocated }
    }
}

/// A class's internal name or an array's descriptor, as Java spells it.
fn type_name(internal: &str) -> String {
    let element = internal.trim_start_matches('[');
    let name = match (element.len() < internal.len(), element) {
        (false, _) => element,
        (_, "Z") => "boolean",
        (_, "B") => "byte",
        (_, "C") => "char",
        (_, "S") => "short",
        (_, "I") => "int",
        (_, "J") => "long",
        (_, "F") => "float",
        (_, "D") => "double",
        _ => element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
    };
    name.replace('/', ".") + &"[]".repeat(internal.len() - element.len())
}
