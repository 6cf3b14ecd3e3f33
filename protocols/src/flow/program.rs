//! What is known of a program without running it. Everything is worked out when first asked for.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_bytecode::access::{ABSTRACT, FINAL, PRIVATE, STATIC};
use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, MemberRef, Result};
use wiretap_classpath::{Class, Field, HandleKind, Method, Origin};

use super::body::{Body, Call};
use super::models::load_stand_ins;
use super::object::{Key, Type, Value};
use crate::Catalogue;

type Cache<K, V> = RefCell<FxHashMap<K, V>>;

pub struct Program<'a> {
    pub catalogue: &'a Catalogue,
    /// In a library, the fields that are written after their object is made.
    pub rewritten: Option<FxHashSet<Field>>,
    classes: Cache<&'static [u8], Option<Class>>,
    calls: Cache<MemberRef<'static>, Option<Method>>,
    bodies: Cache<Method, Result<Option<Rc<Body>>>>,
    texts: RefCell<Vec<&'static [u8]>>,
    text_numbers: Cache<&'static [u8], u32>,
    subtypes: OnceCell<FxHashMap<Class, Vec<Class>>>,
    stand_ins: OnceCell<Vec<Class>>,
    targets: Cache<(Class, Method), Rc<[Method]>>,
    pub affecting: Cache<(Method, u8), bool>,
}

impl<'a> Program<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        let (classes, calls, bodies, texts, text_numbers, subtypes, targets, affecting) = Default::default();
        Self {
            catalogue,
            rewritten: None,
            classes,
            calls,
            bodies,
            texts,
            text_numbers,
            subtypes,
            stand_ins: OnceCell::new(),
            targets,
            affecting,
        }
    }

    /// A class, unless it is missing, malformed or ignored.
    pub fn class(&self, name: &'static [u8]) -> Option<Class> {
        *self.classes.borrow_mut().entry(name).or_insert_with(|| {
            let class = self.catalogue.classes().load(name).ok()?;
            (class.origin == Origin::Jdk || !self.catalogue.is_ignored(name)).then_some(class)
        })
    }

    /// What is known of an object that is declared with this descriptor.
    pub fn declared_type(&self, descriptor: &'static [u8]) -> Type {
        match descriptor {
            [b'L', name @ .., b';'] => match self.class(name) {
                Some(class) if class.is(FINAL) => Type::Exactly(class),
                class => class.map_or(Type::Unknown, Type::Below),
            },
            _ => Type::Array,
        }
    }

    pub fn call(&self, kind: HandleKind, named: MemberRef<'static>) -> Result<Call> {
        let owner = self.class(if named.owner.starts_with(b"[") { b"java/lang/Object" } else { named.owner });
        let resolve = || owner?.resolve_method(named.name, named.descriptor);
        let resolved = *self.calls.borrow_mut().entry(named).or_insert_with(resolve);
        Ok(Call { kind, named, signature: Signature::parse(named.descriptor)?, owner, resolved })
    }

    pub fn body(&self, method: Method) -> Result<Option<Rc<Body>>> {
        let decode = || Ok(Body::decode(self, method)?.map(Rc::new));
        self.bodies.borrow_mut().entry(method).or_insert_with(decode).clone()
    }

    pub fn constant(&self, constant: Constant<'static>) -> Option<Value> {
        match constant {
            Constant::Integer(number) => Some(Value::Int(number)),
            Constant::Long(number) => number.try_into().ok().map(Value::Int),
            Constant::String(text) => Some(Value::Text(self.intern(text))),
            _ => None,
        }
    }

    pub fn intern(&self, text: &'static [u8]) -> u32 {
        let mut texts = self.texts.borrow_mut();
        *self.text_numbers.borrow_mut().entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() as u32 - 1
        })
    }

    pub fn intern_copy(&self, text: &[u8]) -> u32 {
        let known = self.text_numbers.borrow().get(text).copied();
        known.unwrap_or_else(|| self.intern(text.to_vec().leak()))
    }

    pub fn text(&self, number: u32) -> &'static [u8] {
        self.texts.borrow()[(number & !Value::COMPUTED) as usize]
    }

    /// The classes that are run in place of parts of the JDK.
    pub fn stand_ins(&self) -> &[Class] {
        self.stand_ins.get_or_init(|| load_stand_ins(self.catalogue.classes()))
    }

    pub fn key(&self, field: Field) -> Key {
        let is_set_once =
            |rewritten: &FxHashSet<_>| field.class.origin == Origin::Named && !rewritten.contains(&field);
        let is_stable = field.is(FINAL) || self.rewritten.as_ref().is_some_and(is_set_once);
        Key::Field { class: field.class.id, index: field.index, is_stable }
    }

    /// The methods on the class path that a call could run on an instance of `bound` or of a subtype.
    pub fn targets(&self, call: &Call, bound: Option<Class>) -> Rc<[Method]> {
        let Some((resolved, owner)) = call.resolved.zip(call.owner) else { return [].into() };
        let bound = bound.filter(|bound| bound.is_subtype_of(owner)).unwrap_or(owner);
        if call.kind != HandleKind::Virtual || resolved.is(PRIVATE | FINAL | STATIC) {
            return [resolved].into();
        }
        let inherited = bound.select(resolved).unwrap_or(resolved);
        // What overrides the JDK's methods is checked when its object is handed over.
        if bound.is(FINAL) || bound.origin == Origin::Jdk {
            return [inherited].into();
        }
        let find = || {
            let subtypes = self.subtypes().get(&bound).into_iter().flatten();
            let mut targets = vec![inherited];
            for target in subtypes.filter_map(|class| class.select(resolved)) {
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
            targets.into()
        };
        self.targets.borrow_mut().entry((bound, resolved)).or_insert_with(find).clone()
    }

    /// The one method that a call can run, if there is only one.
    pub fn only_target(&self, call: &Call, bound: Option<Class>) -> Option<Method> {
        if let [only] = *self.targets(call, bound) { Some(only).filter(|it| !it.is(ABSTRACT)) } else { None }
    }

    /// The call that a lambda makes.
    pub fn lambda_target(&self, class: Class, index: u16) -> Option<Call> {
        let lambda = class.lambda(index).ok()??;
        self.call(lambda.kind, lambda.target).ok()
    }

    fn subtypes(&self) -> &FxHashMap<Class, Vec<Class>> {
        self.subtypes.get_or_init(|| {
            let classes = self.catalogue.classes();
            let mut subtypes = FxHashMap::<_, Vec<_>>::default();
            let names = classes.names().unwrap_or_default();
            for class in names.iter().filter_map(|name| classes.load(name.as_bytes()).ok()) {
                for supertype in class.supertypes().skip(1).filter(|it| it.origin != Origin::Jdk) {
                    subtypes.entry(supertype).or_default().push(class);
                }
            }
            subtypes
        })
    }
}
