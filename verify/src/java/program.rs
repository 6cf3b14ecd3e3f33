//! Class files as a program in the intermediate form. Each part is lowered when it is first needed.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use wiretap_bytecode::access::ABSTRACT;
use wiretap_classpath::{Class, Field, Method};

use super::Bytecode;
use super::emitter::Emitter;
use crate::ir::{
    self, ClassId, Constant, ConstantId, Expr, FieldId, Function, FunctionId, Program, SelectorId, Type,
};
use crate::term::{Sort, Value};

/// Why some code cannot be modelled. It matters only if that code is reached.
pub type Lowered<T> = Result<T, Gap>;

pub struct Gap(pub String);

impl<E: std::error::Error> From<E> for Gap {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub const INT: Sort = Sort::Bits(32);
pub const LONG: Sort = Sort::Bits(64);
pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";

/// An `invokedynamic` that makes a lambda: its class, and its index in that class's pool.
pub type CallSite = (Class, u16);

/// A type, or the class of an object that has no class file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Class(Class),
    /// By the letter of its descriptor.
    Primitive(u8),
    Array(ClassId),
    Lambda(CallSite),
    /// Each `Class` object has a class to itself, so that virtual calls can tell which it is.
    Mirror(ClassId),
    /// `System.out` and `System.err`.
    Console,
}

/// Something that the JVM does differently for each class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hook {
    GetClass,
    Clone,
    /// Whether the second argument can be stored in this array.
    Accepts,
    /// Whether the second argument has this array's class, or a subclass.
    Covers,
    ArrayCopy,
    /// On a mirror: an array of its class.
    NewArray,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Selector {
    Method(Method),
    Hook(Hook),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Routine {
    Entry,
    Method(Method),
    Initialise(Class),
    /// Throws a new exception of this class, as the JVM itself does.
    Raise(&'static str),
    Hook(ClassId, Hook),
    /// A method of a lambda, a mirror or the console.
    Synthetic(ClassId, Method),
    /// A call that has no method to run.
    Abstract(Method),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Declared(Field),
    /// How far the class's initialisation has come.
    Progress(Class),
    Capture(CallSite, usize),
    IdentityHash,
    /// Equal and not zero in boxes that the JDK would take from its cache, and so share.
    BoxKey,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Shared {
    String(Vec<u16>),
    Chars(Vec<u16>),
    Singleton(ClassId),
    Unmodelled(ClassId, &'static str),
}

pub struct JavaProgram<'a> {
    pub bytecode: &'a Bytecode,
    kinds: IndexSet<Kind, FxBuildHasher>,
    routines: IndexMap<Routine, Option<Arc<Function>>, FxBuildHasher>,
    slots: IndexMap<Slot, ir::Field, FxBuildHasher>,
    selectors: IndexSet<Selector, FxBuildHasher>,
    constants: IndexMap<Shared, Constant, FxBuildHasher>,
    selections: FxHashMap<(ClassId, SelectorId), Option<FunctionId>>,
}

/// The sort of a value in a register or a field.
pub fn sort_of(descriptor: &[u8]) -> Sort {
    match descriptor {
        b"J" => LONG,
        b"F" => Sort::Float,
        b"D" => Sort::Double,
        [_] => INT,
        _ => Sort::Ref,
    }
}

/// The sort of a primitive in an array.
pub fn packed_sort(letter: u8) -> Sort {
    match letter {
        b'Z' => Sort::Bits(1),
        b'B' => Sort::Bits(8),
        b'C' | b'S' => Sort::Bits(16),
        _ => sort_of(&[letter]),
    }
}

impl<'a> JavaProgram<'a> {
    pub fn new(bytecode: &'a Bytecode) -> Self {
        let (kinds, routines, slots, selectors, constants, selections) = Default::default();
        Self { bytecode, kinds, routines, slots, selectors, constants, selections }
    }

    pub fn load(&self, name: impl AsRef<[u8]>) -> Lowered<Class> {
        let class = self.bytecode.classes.load(name.as_ref())?;
        if class.missing.is_empty() {
            Ok(class)
        } else {
            Err(Gap(format!("a supertype of {class} is not on the class path")))
        }
    }

    pub fn id(&mut self, kind: Kind) -> ClassId {
        ClassId(self.kinds.insert_full(kind).0)
    }

    pub fn kind(&self, class: ClassId) -> Kind {
        self.kinds[class.0]
    }

    /// The class that a `Class` constant names: `java/lang/String` or `[I`.
    pub fn named(&mut self, name: impl AsRef<[u8]>) -> Lowered<ClassId> {
        match name.as_ref() {
            array @ [b'[', ..] => self.described(array),
            name => Ok(self.id(Kind::Class(self.load(name)?))),
        }
    }

    pub fn described(&mut self, descriptor: &[u8]) -> Lowered<ClassId> {
        let kind = match descriptor {
            [b'[', element @ ..] => Kind::Array(self.described(element)?),
            [b'L', name @ .., b';'] => Kind::Class(self.load(name)?),
            &[letter] => Kind::Primitive(letter),
            _ => return Err(wiretap_bytecode::Error::BadDescriptor.into()),
        };
        Ok(self.id(kind))
    }

    pub fn routine(&mut self, routine: Routine) -> FunctionId {
        let entry = self.routines.entry(routine);
        let id = FunctionId(entry.index());
        entry.or_default();
        id
    }

    pub fn selector(&mut self, selector: Selector) -> SelectorId {
        SelectorId(self.selectors.insert_full(selector).0)
    }

    pub fn slot(&mut self, slot: Slot) -> Lowered<FieldId> {
        if let Some(index) = self.slots.get_index_of(&slot) {
            return Ok(FieldId(index));
        }
        let (owner, sort) = match slot {
            Slot::Declared(field) => {
                ((!field.is_static()).then_some(Kind::Class(field.class)), sort_of(field.descriptor))
            }
            Slot::Progress(_) => (None, INT),
            Slot::Capture(site, index) => {
                let descriptor = super::lambdas::describe(site)?.captures.parameters().nth(index);
                (Some(Kind::Lambda(site)), sort_of(descriptor.unwrap_or_default()))
            }
            Slot::IdentityHash => (Some(Kind::Class(self.load(OBJECT)?)), INT),
            Slot::BoxKey => (Some(Kind::Class(self.load("java/lang/Number")?)), INT),
        };
        let field = ir::Field { owner: owner.map(|owner| self.id(owner)), holds: Type::Scalar(sort) };
        Ok(FieldId(self.slots.insert_full(slot, field).0))
    }

    pub fn field_named(&self, class: &str, name: &str) -> Lowered<Field> {
        let found = self.load(class)?.fields().find(|field| field.name == name.as_bytes());
        found.ok_or_else(|| Gap(format!("this JDK has no field {class}.{name}")))
    }

    /// The class of the array inside a string.
    pub fn text_class(&mut self) -> Lowered<ClassId> {
        self.described(self.field_named(STRING, "value")?.descriptor)
    }

    /// The fields of a string with this array. Strings are never compact, which a program cannot tell.
    pub fn string_fields(&mut self, array: Expr) -> Lowered<Vec<(FieldId, Expr)>> {
        let mut fields = vec![(self.slot(Slot::Declared(self.field_named(STRING, "value")?))?, array)];
        if let Ok(coder) = self.field_named(STRING, "coder") {
            fields.push((self.slot(Slot::Declared(coder))?, Expr::Value(INT.value(1))));
        }
        Ok(fields)
    }

    pub fn shared(&mut self, shared: Shared) -> Lowered<Expr> {
        if let Some(index) = self.constants.get_index_of(&shared) {
            return Ok(Expr::Object(ConstantId(index)));
        }
        let blank = |class| Constant { class, fields: Vec::new(), elements: Vec::new(), unmodelled: None };
        let constant = match &shared {
            Shared::String(chars) => {
                let array = self.shared(Shared::Chars(chars.clone()))?;
                Constant { fields: self.string_fields(array)?, ..blank(self.named(STRING)?) }
            }
            Shared::Chars(chars) => {
                let class = self.text_class()?;
                let elements = if self.element(class) == Some(Type::Scalar(Sort::Bits(8))) {
                    chars
                        .iter()
                        .flat_map(|char| char.to_le_bytes())
                        .map(|byte| Value::bits(8, byte.into()))
                        .collect()
                } else {
                    chars.iter().map(|&char| Value::bits(16, char.into())).collect()
                };
                Constant { elements, ..blank(class) }
            }
            Shared::Singleton(class) => blank(*class),
            Shared::Unmodelled(class, what) => {
                Constant { unmodelled: Some(format!("{what} is not modelled").into()), ..blank(*class) }
            }
        };
        Ok(Expr::Object(ConstantId(self.constants.insert_full(shared, constant).0)))
    }

    /// The class or interface whose methods an object of this kind inherits.
    pub fn base(&self, kind: Kind) -> Option<Class> {
        let name = match kind {
            Kind::Class(class) => return Some(class),
            Kind::Primitive(_) => return None,
            Kind::Array(_) => OBJECT.as_bytes(),
            Kind::Lambda(site) => super::lambdas::describe(site).ok()?.interface,
            Kind::Mirror(_) => b"java/lang/Class",
            Kind::Console => b"java/io/PrintStream",
        };
        self.load(name).ok()
    }

    fn select(&mut self, class: ClassId, method: Method) -> Option<Routine> {
        let kind = self.kind(class);
        let base = self.base(kind).filter(|base| base.is_subtype_of(method.class))?;
        let selected = base.select(method).filter(|selected| !selected.is(ABSTRACT));
        Some(match (kind, selected) {
            (Kind::Lambda(_), None) | (Kind::Console, _) => Routine::Synthetic(class, method),
            (Kind::Mirror(_), Some(selected)) if super::reflection::is_modelled(selected) => {
                Routine::Synthetic(class, selected)
            }
            (_, Some(selected)) => Routine::Method(selected),
            (_, None) => Routine::Abstract(method),
        })
    }
}

impl Program for JavaProgram<'_> {
    fn index_sort(&self) -> Sort {
        INT
    }

    fn entry(&mut self) -> FunctionId {
        self.routine(Routine::Entry)
    }

    fn function(&mut self, id: FunctionId) -> Arc<Function> {
        match self.routines.get_index(id.0).expect("the routine was named") {
            (_, Some(function)) => function.clone(),
            (&routine, None) => {
                let function = Arc::new(Emitter::lower(self, routine));
                self.routines[id.0].insert(function).clone()
            }
        }
    }

    fn field(&self, id: FieldId) -> ir::Field {
        self.slots[id.0]
    }

    fn element(&self, class: ClassId) -> Option<Type> {
        let &Kind::Array(element) = self.kinds.get_index(class.0)? else { return None };
        Some(Type::Scalar(if let Kind::Primitive(letter) = self.kind(element) {
            packed_sort(letter)
        } else {
            Sort::Ref
        }))
    }

    fn is_subclass(&mut self, class: ClassId, ancestor: ClassId) -> bool {
        match (self.kind(class), self.kind(ancestor)) {
            _ if class == ancestor => true,
            (Kind::Array(element), Kind::Array(other)) => self.is_subclass(element, other),
            (Kind::Array(_), Kind::Class(ancestor)) => {
                matches!(
                    ancestor.name(),
                    b"java/lang/Object" | b"java/lang/Cloneable" | b"java/io/Serializable"
                )
            }
            (kind, Kind::Class(ancestor)) => self.base(kind).is_some_and(|base| base.is_subtype_of(ancestor)),
            _ => false,
        }
    }

    fn dispatch(&mut self, class: ClassId, selector: SelectorId) -> Option<FunctionId> {
        if let Some(&known) = self.selections.get(&(class, selector)) {
            return known;
        }
        let routine = match self.selectors[selector.0] {
            Selector::Hook(hook) => Some(Routine::Hook(class, hook)),
            Selector::Method(method) => self.select(class, method),
        };
        let selected = routine.map(|routine| self.routine(routine));
        self.selections.insert((class, selector), selected);
        selected
    }

    fn constant(&self, id: ConstantId) -> Constant {
        self.constants[id.0].clone()
    }
}
