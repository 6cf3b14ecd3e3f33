//! A class with its supertypes, and finding members among them (JVMS 5.4.3 to 5.4.6).

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::{fmt, iter, ptr};

use wiretap_bytecode::access::{ABSTRACT, INTERFACE, NATIVE, PRIVATE, PROTECTED, PUBLIC, STATIC, VARARGS};
use wiretap_bytecode::{ClassFile, decode_utf8};

use crate::{Field, Method};

/// A loaded class or interface. It is shown by its binary name, such as `java.util.Map$Entry`.
#[derive(Clone, Copy)]
pub struct Class(&'static Loaded);

/// What a [`Class`] refers to.
pub struct Loaded {
    /// A small number that no other class from the same class path has.
    pub id: u32,
    /// The parsed class file.
    pub file: ClassFile<'static>,
    /// Where it was found.
    pub origin: Origin,
    /// Absent for `Object`, and where the superclass is [`missing`](Self::missing).
    pub superclass: Option<Class>,
    /// Every interface that it implements or extends, directly or not, nearest first.
    pub interfaces: Vec<Class>,
    /// The supertypes, direct or not, that are not on the class path. A JVM would not load this class.
    pub missing: Vec<&'static [u8]>,
}

/// The part of a class path that a class comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The JDK.
    Jdk,
    /// An entry of the class path.
    Named,
    /// An entry that a jar's manifest adds.
    Dependency,
}

impl Class {
    /// `supertypes` are what was found for the superclass and the direct interfaces, in that order.
    pub(crate) fn new(
        id: u32,
        file: ClassFile<'static>,
        origin: Origin,
        supertypes: &[Option<Self>],
    ) -> Self {
        fn add<T: PartialEq + Copy>(list: &mut Vec<T>, items: &[T]) {
            for item in items {
                if !list.contains(item) {
                    list.push(*item);
                }
            }
        }
        let superclass = file.superclass.and_then(|_| supertypes[0]);
        let mut interfaces: Vec<_> =
            supertypes.iter().flatten().copied().filter(|it| it.is_interface()).collect();
        let mut missing = Vec::new();
        for (&name, supertype) in file.superclass.iter().chain(&file.interfaces).zip(supertypes) {
            match supertype {
                Some(supertype) => {
                    add(&mut interfaces, &supertype.interfaces);
                    add(&mut missing, &supertype.missing);
                }
                None => add(&mut missing, &[name]),
            }
        }
        Self(Box::leak(Box::new(Loaded { id, file, origin, superclass, interfaces, missing })))
    }

    /// The internal name, such as `java/lang/String`.
    pub fn name(self) -> &'static [u8] {
        self.0.file.name
    }

    /// The parsed class file.
    pub fn file(self) -> &'static ClassFile<'static> {
        &self.0.file
    }

    /// The internal name of the package, which is empty for the unnamed one.
    pub fn package(self) -> &'static [u8] {
        &self.name()[..self.name().iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
    }

    /// Whether the class has any of these [`access`](wiretap_bytecode::access) flags.
    pub fn is(self, flags: u16) -> bool {
        self.file.access & flags != 0
    }

    /// Whether this is an interface.
    pub fn is_interface(self) -> bool {
        self.is(INTERFACE)
    }

    /// This class, its superclass, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |class| class.superclass)
    }

    /// The [`lineage`](Self::lineage), and then all the interfaces.
    pub fn supertypes(self) -> impl Iterator<Item = Self> {
        self.lineage().chain(self.0.interfaces.iter().copied())
    }

    /// Whether this is `other`, or extends or implements it.
    pub fn is_subtype_of(self, other: Self) -> bool {
        self.supertypes().any(|class| class == other)
    }

    /// Like [`is_subtype_of`](Self::is_subtype_of), by name, so that the supertype may be missing.
    pub fn inherits(self, name: &[u8]) -> bool {
        self.supertypes().any(|class| class.name() == name) || self.missing.contains(&name)
    }

    /// The methods that this class declares.
    pub fn methods(self) -> impl Iterator<Item = Method> {
        (0..self.file.methods.len()).map(move |index| Method { class: self, index: index as u16 })
    }

    /// The fields that this class declares.
    pub fn fields(self) -> impl Iterator<Item = Field> {
        (0..self.file.fields.len()).map(move |index| Field { class: self, index: index as u16 })
    }

    /// A method that this class itself declares.
    pub fn method(self, name: &[u8], descriptor: &[u8]) -> Option<Method> {
        self.methods().find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// The field that a reference through this class means.
    pub fn resolve_field(self, name: &[u8], descriptor: &[u8]) -> Option<Field> {
        let inherited = |class: Self, interface: &Self| {
            class.superclass.is_some_and(|superclass| superclass.interfaces.contains(interface))
        };
        let with_own_interfaces = |class: Self| {
            iter::once(class)
                .chain(class.0.interfaces.iter().copied().filter(move |it| !inherited(class, it)))
        };
        let mut fields = self.lineage().flat_map(with_own_interfaces).flat_map(Self::fields);
        fields.find(|field| field.name == name && field.descriptor == descriptor)
    }

    /// The method that a reference through this class means. It is what `invokestatic` and `invokespecial`
    /// run, and what [`select`](Self::select) starts from.
    pub fn resolve_method(self, name: &[u8], descriptor: &[u8]) -> Option<Method> {
        let visible = |method: &Method| method.class == self || !self.is_interface() || method.is(PUBLIC);
        let declared = |class: Self| class.method(name, descriptor).or_else(|| class.polymorphic(name));
        self.lineage().filter_map(declared).find(visible).or_else(|| {
            let candidates = self.most_specific(name, descriptor);
            candidates.iter().find(|method| !method.is(ABSTRACT)).or(candidates.first()).copied()
        })
    }

    /// The method that a virtual or interface call of `resolved` runs on an instance of exactly this class.
    /// Where there is none, or it is abstract, the JVM throws.
    pub fn select(self, resolved: Method) -> Option<Method> {
        if resolved.is(PRIVATE) {
            return Some(resolved);
        }
        let (name, descriptor) = (resolved.name, resolved.descriptor);
        let mut declared = self.lineage().filter_map(|class| class.method(name, descriptor));
        declared.find(|method| overrides(*method, resolved)).or_else(|| {
            let mut defaults = self.most_specific(name, descriptor);
            defaults.retain(|method| !method.is(ABSTRACT));
            if let [only] = defaults[..] { Some(only) } else { None }
        })
    }

    /// The interfaces' methods of this name and descriptor that no other of them overrides.
    fn most_specific(self, name: &[u8], descriptor: &[u8]) -> Vec<Method> {
        let declared = self.interfaces.iter().filter_map(|interface| interface.method(name, descriptor));
        let all: Vec<_> = declared.filter(|method| !method.is(PRIVATE | STATIC)).collect();
        let hidden = |method: &Method| all.iter().any(|other| other.class.interfaces.contains(&method.class));
        all.iter().copied().filter(|method| !hidden(method)).collect()
    }

    /// A method that takes any descriptor (JVMS 2.9.3).
    fn polymorphic(self, name: &[u8]) -> Option<Method> {
        matches!(self.name(), b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle").then(
            || self.methods().find(|method| method.name == name && method.is(NATIVE) && method.is(VARARGS)),
        )?
    }
}

/// JVMS 5.4.5. A method of another package can override a package-private one through a method between them.
fn overrides(method: Method, original: Method) -> bool {
    if method.is(PRIVATE | STATIC) {
        return false;
    }
    let in_package = |method: &Method| method.class.package() == original.class.package();
    let mut between = (method.class.lineage().take_while(|class| *class != original.class))
        .filter_map(|class| class.method(original.name, original.descriptor));
    original.is(PUBLIC | PROTECTED)
        || in_package(&method)
        || between.any(|bridge| in_package(&bridge) && bridge.is(PUBLIC | PROTECTED))
}

impl Deref for Class {
    type Target = Loaded;

    fn deref(&self) -> &Loaded {
        self.0
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&decode_utf8(self.name()).replace('/', "."))
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
