//! The classes of a run, which give ids their meaning.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{MethodId, SiteId};

/// A line of `fields.txt`, counted from 0.
pub type FieldId = u32;
/// A class loader's number; 0 is the boot loader.
pub type LoaderId = u32;

/// A piece of a class's [`strings`](Class::strings).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// The byte offset.
    pub start: u32,
    /// The length in bytes.
    pub len: u32,
}

/// One definition of a class. Its members and sites have consecutive ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// Holds every [`Text`] of the class.
    pub strings: String,
    /// The internal name, such as `java/lang/String`.
    pub name: Text,
    /// The superclass's internal name; empty for `java/lang/Object`.
    pub superclass: Text,
    /// The direct superinterfaces' internal names.
    pub interfaces: Vec<Text>,
    /// The source file's name; empty if unknown.
    pub source_file: Text,
    /// The defining loader, then its parent and so on, ending with the boot loader.
    pub loaders: Vec<LoaderId>,
    /// Whether the class is the program's. The JDK's are listed but not traced.
    pub traced: bool,
    /// The CRC-32 of a traced class's original bytes.
    pub checksum: u32,
    /// The id of `methods[0]`.
    pub first_method: MethodId,
    /// The declared methods.
    pub methods: Vec<Member>,
    /// The id of `fields[0]`.
    pub first_field: FieldId,
    /// The declared fields.
    pub fields: Vec<Member>,
    /// The id of `sites[0]`.
    pub first_site: SiteId,
    /// The probed instructions.
    pub sites: Vec<Site>,
}

/// A declared field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The access flags of JVMS §4.5 or §4.6.
    pub access: u16,
    /// The simple name.
    pub name: Text,
    /// The descriptor.
    pub descriptor: Text,
    /// A traced method's first source line; otherwise, or if unknown, 0.
    pub line: u16,
}

impl Member {
    /// Whether this field is volatile.
    pub fn is_volatile(&self) -> bool {
        self.access & 0x0040 != 0
    }

    /// Whether this method is synchronized.
    pub fn is_synchronized(&self) -> bool {
        self.access & 0x0020 != 0
    }

    /// Whether this method is native.
    pub fn is_native(&self) -> bool {
        self.access & 0x0100 != 0
    }
}

/// A field or method as an instruction spells it, perhaps through a subclass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef {
    /// The named class.
    pub owner: Text,
    /// The simple name.
    pub name: Text,
    /// The descriptor.
    pub descriptor: Text,
}

/// A probed instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// An index into the class's methods.
    pub method: u16,
    /// The offset in the original bytecode; -1 for the monitor of a synchronized method.
    pub offset: i32,
    /// The source line; 0 if unknown.
    pub line: u16,
    /// What the instruction does.
    pub operation: Operation,
}

/// What happens at a [`Site`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// A read or write of a field.
    Field(MemberRef),
    /// A read or write of an array element.
    Element(ValueType),
    /// A call.
    Call(MemberRef),
    /// A constructor's call of `super(...)` or `this(...)`.
    SuperCall(MemberRef),
    /// An allocation of the class or array type with this internal name.
    Allocate(Text),
    /// A conditional jump or a switch.
    Jump,
    /// The entry or exit of a monitor.
    Monitor,
    /// The start of an exception handler.
    Handler,
}

/// The type of an event's value. Each code is the type's first character in a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum ValueType {
    Boolean = b'Z',
    /// Also the elements of a `boolean[]`, since both use the same instructions.
    Byte = b'B',
    Char = b'C',
    Short = b'S',
    Int = b'I',
    Long = b'J',
    Float = b'F',
    Double = b'D',
    Reference = b'L',
}

impl ValueType {
    /// The type whose descriptor starts with `first`.
    pub fn from_descriptor(first: u8) -> Option<ValueType> {
        use ValueType::*;
        let code = if first == b'[' { b'L' } else { first };
        [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference]
            .into_iter()
            .find(|&t| t as u8 == code)
    }
}

impl Class {
    /// Stores `text` with the class.
    pub fn add_text(&mut self, text: &str) -> Text {
        let start = self.strings.len() as u32;
        self.strings.push_str(text);
        Text { start, len: text.len() as u32 }
    }

    /// The characters of `text`; none if it is not this class's.
    pub fn text(&self, text: Text) -> &str {
        let start = text.start as usize;
        self.strings.get(start..start + text.len as usize).unwrap_or_default()
    }

    /// The internal name.
    pub fn name(&self) -> &str {
        self.text(self.name)
    }

    /// Appends `owner.name:descriptor`, the spelling of `methods.txt` and `fields.txt`.
    pub fn spell(&self, member: &Member, out: &mut String) {
        let parts = [self.name(), ".", self.text(member.name), ":", self.text(member.descriptor)];
        out.reserve(parts.iter().map(|part| part.len()).sum());
        out.extend(parts);
    }
}

/// The classes defined so far, in order of definition.
#[derive(Clone, Debug, Default)]
pub struct Names {
    classes: Vec<Arc<Class>>,
    /// Each class's first method, field and site. Side by side, a search through them misses no cache.
    first_ids: [Vec<u32>; 3],
    by_name: FxHashMap<Box<str>, Vec<u32>>,
}

impl Names {
    /// Adds a class whose ids follow those of the classes before it.
    pub fn push(&mut self, class: Arc<Class>) {
        self.by_name.entry(class.name().into()).or_default().push(self.classes.len() as u32);
        for (ids, first) in
            self.first_ids.iter_mut().zip([class.first_method, class.first_field, class.first_site])
        {
            ids.push(first);
        }
        self.classes.push(class);
    }

    /// Takes out the classes that are `gone`. Their ids then mean nothing, and the others' stay as they are.
    pub fn forget(&mut self, gone: impl Fn(&Class) -> bool) {
        let kept = std::mem::take(self).classes.into_iter().filter(|class| !gone(class));
        kept.for_each(|class| self.push(class));
    }

    /// All classes, in order of definition.
    pub fn classes(&self) -> &[Arc<Class>] {
        &self.classes
    }

    /// The classes with this internal name: one for each loader or redefinition.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Class> + Clone {
        self.by_name.get(name).into_iter().flatten().map(|&index| &*self.classes[index as usize])
    }

    /// A method and its class.
    pub fn method(&self, id: MethodId) -> Option<(&Class, &Member)> {
        self.find(id, &self.first_ids[0], |class| &class.methods)
    }

    /// A field and its class.
    pub fn field(&self, id: FieldId) -> Option<(&Class, &Member)> {
        self.find(id, &self.first_ids[1], |class| &class.fields)
    }

    /// A site and its class.
    pub fn site(&self, id: SiteId) -> Option<(&Class, &Site)> {
        self.find(id, &self.first_ids[2], |class| &class.sites)
    }

    /// The method that contains a site.
    pub fn method_of(&self, site: SiteId) -> Option<MethodId> {
        self.site(site).and_then(|(class, site)| class.first_method.checked_add(site.method.into()))
    }

    /// The declared field that a site accesses. Ask once the site has run, so that its classes are defined.
    pub fn field_of(&self, site: SiteId) -> Option<FieldId> {
        let (class, &Site { operation: Operation::Field(field), .. }) = self.site(site)? else { return None };
        let wanted = (class.text(field.name), class.text(field.descriptor));
        // JVMS §5.4.3.2: the class itself, then its interfaces, then its superclass.
        let mut pending = vec![self.resolve(class, field.owner)?];
        let mut searched: Vec<&Class> = Vec::new();
        while let Some(owner) = pending.pop() {
            if searched.iter().any(|&seen| std::ptr::eq(seen, owner)) {
                continue;
            }
            searched.push(owner);
            let declared =
                |member: &Member| (owner.text(member.name), owner.text(member.descriptor)) == wanted;
            if let Some(index) = owner.fields.iter().position(declared) {
                return owner.first_field.checked_add(index as u32);
            }
            pending.extend(self.supertypes(owner).rev());
        }
        None
    }

    /// The superclass and direct superinterfaces of `class`, as far as they are known.
    pub fn supertypes<'n>(&'n self, class: &'n Class) -> impl DoubleEndedIterator<Item = &'n Class> {
        class.interfaces.iter().chain([&class.superclass]).filter_map(|&name| self.resolve(class, name))
    }

    /// The class that `name` means inside `from`: that of the nearest loader, or else the first defined.
    fn resolve(&self, from: &Class, name: Text) -> Option<&Class> {
        let mut candidates = self.named(from.text(name));
        let defined_by = |loader| candidates.clone().find(|class| class.loaders.first() == Some(loader));
        from.loaders.iter().find_map(defined_by).or_else(|| candidates.next())
    }

    fn find<T>(&self, id: u32, firsts: &[u32], table: impl Fn(&Class) -> &Vec<T>) -> Option<(&Class, &T)> {
        let index = firsts.partition_point(|&first| first <= id).checked_sub(1)?;
        let class = &*self.classes[index];
        Some((class, table(class).get(id.checked_sub(firsts[index])? as usize)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Defines a class with `int` fields, whose sites read `owner.name`. `supertypes` starts with the superclass.
    fn define(
        names: &mut Names,
        (name, loaders): (&str, &[LoaderId]),
        supertypes: &[&str],
        fields: &[&str],
        reads: &[(&str, &str)],
    ) {
        let mut class = Class { loaders: loaders.into(), ..Class::default() };
        if let Some(last) = names.classes().last() {
            class.first_field = last.first_field + last.fields.len() as u32;
            class.first_site = last.first_site + last.sites.len() as u32;
        }
        class.name = class.add_text(name);
        class.superclass = class.add_text(supertypes.first().unwrap_or(&""));
        class.interfaces = supertypes.iter().skip(1).map(|name| class.add_text(name)).collect();
        let descriptor = class.add_text("I");
        for name in fields {
            let name = class.add_text(name);
            class.fields.push(Member { access: 0, name, descriptor, line: 0 });
        }
        for (owner, name) in reads {
            let field = MemberRef { owner: class.add_text(owner), name: class.add_text(name), descriptor };
            class.sites.push(Site { method: 0, offset: 0, line: 0, operation: Operation::Field(field) });
        }
        names.push(Arc::new(class));
    }

    #[test]
    fn a_field_is_sought_in_the_class_then_its_interfaces_then_its_superclass() {
        let names = &mut Names::default();
        define(names, ("Base", &[0]), &[], &["own", "shared", "inherited"], &[]);
        define(names, ("First", &[0]), &[], &["shared"], &[]);
        define(names, ("Second", &[0]), &[], &["shared"], &[]);
        let reads = ["own", "shared", "inherited", "absent"].map(|field| ("Sub", field));
        define(names, ("Sub", &[0]), &["Base", "First", "Second"], &["own"], &reads);
        assert_eq!([0, 1, 2, 3, 4].map(|site| names.field_of(site)), [Some(5), Some(3), Some(2), None, None]);
    }

    #[test]
    fn an_owner_is_that_of_the_nearest_loader_or_else_the_first_defined() {
        let names = &mut Names::default();
        define(names, ("Twin", &[1, 0]), &[], &["x"], &[]);
        define(names, ("Twin", &[2, 0]), &[], &["x"], &[]);
        define(names, ("Child", &[3, 2, 0]), &[], &[], &[("Twin", "x")]);
        define(names, ("Stranger", &[4, 0]), &[], &[], &[("Twin", "x"), ("Undefined", "x")]);
        assert_eq!([0, 1, 2].map(|site| names.field_of(site)), [Some(1), Some(0), None]);
    }

    #[test]
    fn a_cycle_of_superclasses_ends_the_search() {
        let names = &mut Names::default();
        define(names, ("Hen", &[0]), &["Egg"], &[], &[("Hen", "x")]);
        define(names, ("Egg", &[0]), &["Hen"], &[], &[]);
        assert_eq!(names.field_of(0), None);
    }

    #[test]
    fn forgetting_a_class_leaves_the_ids_of_the_others() {
        let names = &mut Names::default();
        for loader in 1..=3 {
            define(names, ("Twin", &[loader, 0]), &[], &["x"], &[("Twin", "x")]);
        }
        names.forget(|class| class.loaders[0] == 2);
        assert_eq!([0, 1, 2].map(|site| names.field_of(site)), [Some(0), None, Some(2)]);
        assert_eq!(names.named("Twin").count(), 2);
    }

    #[test]
    fn classes_without_members_own_no_ids() {
        let names = &mut Names::default();
        for (name, fields) in [("Before", &[][..]), ("Owner", &["x"]), ("After", &[])] {
            define(names, (name, &[0]), &[], fields, &[]);
        }
        assert_eq!([0, 1].map(|id| names.field(id).map(|(class, _)| class.name())), [Some("Owner"), None]);
    }
}
