//! Objects, and the places in them.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Executor;
use super::state::{Content, Location, ObjectId, STATICS, State};
use crate::ir::{ClassId, ConstantId, FieldId};
use crate::term::{Op, Sort, Term, Value};

/// What never changes about an object.
pub struct Header {
    pub class: ClassId,
    pub length: Option<Term>,
    pub origin: Origin,
}

pub enum Origin {
    /// Exists only in the states whose heap holds it.
    Allocated,
    /// Exists in every state, with this content until it is written.
    Constant(Rc<Content>),
    /// Likewise, and its fields are inputs too.
    Input(Rc<Content>),
    Unmodelled(Arc<str>),
}

/// The objects of all states.
pub struct Objects {
    headers: Vec<Header>,
    pub constants: FxHashMap<ConstantId, ObjectId>,
    /// The fields of input objects, made when they are first needed.
    pub input_fields: FxHashMap<(ObjectId, FieldId), Term>,
    pub classes: BTreeSet<ClassId>,
}

impl Objects {
    pub fn new() -> Self {
        let statics =
            Header { class: ClassId(usize::MAX), length: None, origin: Origin::Constant(Rc::default()) };
        let (constants, input_fields, classes) = Default::default();
        Self { headers: vec![statics], constants, input_fields, classes }
    }

    pub fn add(&mut self, header: Header) -> ObjectId {
        self.classes.insert(header.class);
        self.headers.push(header);
        self.count() as ObjectId
    }

    pub fn count(&self) -> usize {
        self.headers.len()
    }

    pub fn header(&self, object: ObjectId) -> &Header {
        &self.headers[(object - STATICS) as usize]
    }

    /// None if the object does not exist in this state.
    pub fn content<'a>(&'a self, state: &'a State, object: ObjectId) -> Option<&'a Rc<Content>> {
        state.heap.get(&object).or_else(|| match &self.header(object).origin {
            Origin::Constant(content) | Origin::Input(content) => Some(content),
            Origin::Allocated | Origin::Unmodelled(_) => None,
        })
    }

    pub fn content_mut<'a>(&self, state: &'a mut State, object: ObjectId) -> &'a mut Content {
        let untouched = (!state.heap.contains_key(&object)).then(|| self.content(state, object).cloned());
        let content = Rc::make_mut(&mut state.heap).entry(object);
        Rc::make_mut(content.or_insert_with(|| untouched.flatten().unwrap_or_default()))
    }
}

impl Executor<'_> {
    pub(super) fn reference(&mut self, object: ObjectId) -> Term {
        self.terms.constant(Value::Ref(object))
    }

    pub(super) fn element_sort(&self, class: ClassId) -> Option<Sort> {
        self.program.element(class).map(|element| element.sort())
    }

    /// The content of a new object of this class.
    pub(super) fn zeroed(&mut self, class: ClassId) -> Content {
        self.element_sort(class).map_or_else(Content::default, |sort| {
            let zero = self.terms.constant(sort.zero());
            Content::array(self.terms.apply(Op::Fill, &[zero]))
        })
    }

    pub(super) fn allocate(&mut self, state: &mut State, class: ClassId, length: Option<Term>) -> Term {
        let object = self.objects.add(Header { class, length, origin: Origin::Allocated });
        Rc::make_mut(&mut state.heap).insert(object, Rc::new(self.zeroed(class)));
        self.reference(object)
    }

    pub(super) fn constant(&mut self, state: &State, id: ConstantId) -> Term {
        if let Some(&object) = self.objects.constants.get(&id) {
            return self.reference(object);
        }
        let constant = self.program.constant(id);
        let mut content = self.zeroed(constant.class);
        let length = content.rest.map(|_| self.terms.index(constant.elements.len() as i64));
        content.cells =
            (0..).zip(constant.elements.into_iter().map(|value| self.terms.constant(value))).collect();
        content.fields =
            constant.fields.iter().map(|(field, value)| (*field, self.evaluate(state, value))).collect();
        let origin =
            constant.unmodelled.map_or_else(|| Origin::Constant(Rc::new(content)), Origin::Unmodelled);
        let object = self.objects.add(Header { class: constant.class, length, origin });
        self.objects.constants.insert(id, object);
        self.reference(object)
    }

    pub(super) fn read(&mut self, state: &State, location: Location) -> Term {
        // An object that does not exist here is behind a condition that does not hold here.
        let content = |executor: &mut Self, object| match executor.objects.content(state, object) {
            Some(content) => content.clone(),
            None => Rc::new(executor.zeroed(executor.objects.header(object).class)),
        };
        match location {
            Location::Register(register) => state.registers[register],
            Location::Field(object, field) => content(self, object)
                .fields
                .get(&field)
                .copied()
                .unwrap_or_else(|| self.unwritten(object, field)),
            Location::Cell(object, index) => {
                let content = content(self, object);
                content.cells.get(&index).copied().unwrap_or_else(|| {
                    let index = self.terms.index(index);
                    self.terms.select(content.rest.expect("only arrays have cells"), index)
                })
            }
            Location::Elements(object) => content(self, object).elements(&mut self.terms),
        }
    }

    fn unwritten(&mut self, object: ObjectId, field: FieldId) -> Term {
        let holds = self.program.field(field).holds;
        if !matches!(self.objects.header(object).origin, Origin::Input(_)) {
            return self.terms.constant(holds.sort().zero());
        }
        self.objects.input_fields.get(&(object, field)).copied().unwrap_or_else(|| {
            let input = self.inner_input(holds);
            self.objects.input_fields.insert((object, field), input);
            input
        })
    }

    pub(super) fn write(&mut self, state: &mut State, location: Location, value: Term) {
        match location {
            Location::Register(register) => state.registers[register] = value,
            Location::Field(object, field) => {
                _ = self.objects.content_mut(state, object).fields.insert(field, value)
            }
            Location::Cell(object, index) => {
                _ = self.objects.content_mut(state, object).cells.insert(index, value)
            }
            Location::Elements(object) => *self.objects.content_mut(state, object) = Content::array(value),
        }
    }

    /// Writes `value` if `guard` holds.
    pub(super) fn write_if(&mut self, state: &mut State, guard: Term, location: Location, mut value: Term) {
        if guard != Term::TRUE {
            let op = if matches!(location, Location::Elements(_)) { Op::Choose } else { Op::Ite };
            let old = self.read(state, location);
            value = self.terms.apply(op, &[guard, value, old]);
        }
        self.write(state, location, value);
    }
}
