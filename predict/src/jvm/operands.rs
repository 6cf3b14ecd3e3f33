//! Names the variable or the lock of an event.

use wiretap_bytecode::descriptor::java_class;
use wiretap_findings::{Frame, frames};
use wiretap_history::{Event, ObjectId, Operation, ValueType};

use super::Lowered;
use super::anchors::role;
use crate::report::Operand;

impl Lowered {
    /// The type of an object, which a replay may have `seen`, and where the program made it.
    fn origin(&self, object: ObjectId, seen: Option<String>) -> (Option<String>, Option<Frame>) {
        let site = self.allocations.get(&object).copied();
        let created = site.and_then(|site| match self.names.site(site)? {
            (class, &wiretap_history::Site { operation: Operation::Allocate(created), .. }) => {
                Some(class.text(created))
            }
            _ => None,
        });
        (
            created.or(seen.as_deref()).map(java_class),
            site.and_then(|site| frames::of_site(site, &self.names)),
        )
    }

    pub(super) fn variable(&self, event: &Event, seen: Option<String>) -> Operand {
        let (names, (class, allocated)) = (&self.names, self.origin(event.object, seen));
        let mut object = (event.object != 0).then(|| label(event.object));
        let name = match names.site(event.subject()).map(|(_, site)| site.operation) {
            Some(Operation::Field(_)) => {
                let field = names.field_of(event.subject()).and_then(|field| names.field(field));
                field.map(|(owner, field)| format!("{}.{}", java_class(owner.name()), owner.text(field.name)))
            }
            Some(Operation::Element(element)) => {
                object = object.map(|array| format!("{array}[{}]", event.index));
                let suffix = if element == ValueType::Reference { "java/lang/Object;" } else { "" };
                class.or_else(|| Some(java_class(&format!("[{}{suffix}", char::from(element as u8)))))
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
        let name = if class.ends_with(".class") { class } else { class + &label(event.object) };
        Operand { name, object: None, allocated }
    }
}

/// Such as `#K`. Ids are handed out as objects are met, and these events meet more than the plain ones. So as a
/// number, the id would be that of another object in `parse`.
fn label(mut object: ObjectId) -> String {
    /// With no vowels, they spell no words.
    const LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
    let (base, mut label) = (LETTERS.len() as ObjectId, String::from("#"));
    while let Some(rest) = object.checked_sub(1) {
        label.insert(1, LETTERS[(rest % base) as usize].into());
        object = rest / base;
    }
    label
}

#[test]
fn each_object_has_a_label_of_its_own() {
    assert_eq!([1, 20, 21, 420, 421].map(label), ["#B", "#Z", "#BB", "#ZZ", "#BBB"]);
}
