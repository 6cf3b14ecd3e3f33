//! Symbolic inputs, and the concrete ones that a model makes of them.

use std::rc::Rc;

use super::Executor;
use super::objects::{Header, Origin};
use super::state::{Content, ObjectId, State, Taken};
use crate::Position;
use crate::ir::{ClassId, FieldId, InputKind, Type};
use crate::term::{Model, Op, Sort, Term, Value};

/// The longest array that a counterexample may hold.
const LONGEST: i64 = 1 << 20;

/// A concrete input.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Scalar(Value),
    /// The fields that are not listed were never read.
    Object(ClassId, Vec<(FieldId, Datum)>),
    Array(Vec<Datum>),
    Text(Vec<u16>),
}

#[derive(Clone, Debug)]
pub struct Input {
    pub datum: Datum,
    pub tag: u8,
    pub position: Position,
}

impl Executor<'_> {
    pub(super) fn take_input(&mut self, state: &mut State, kind: InputKind, tag: u8) -> Term {
        let value = match kind {
            InputKind::Of(Type::Scalar(sort)) => self.draw_scalar(state, sort),
            InputKind::Of(Type::Reference(class)) | InputKind::Text(class) => {
                let (object, reference) = self.input_object(class);
                // A proof finds objects only through the heap.
                self.objects.content_mut(state, object);
                reference
            }
        };
        Rc::make_mut(&mut state.inputs).push(Taken {
            guard: Term::TRUE,
            value,
            kind,
            tag,
            place: state.place,
        });
        value
    }

    pub(super) fn draw_scalar(&mut self, state: &mut State, sort: Sort) -> Term {
        if self.is_proving() {
            return self.terms.variable(sort);
        }
        state.draws += 1;
        *self.drawn.entry((state.draws, sort)).or_insert_with(|| self.terms.variable(sort))
    }

    /// An input inside another.
    pub(super) fn inner_input(&mut self, of: Type) -> Term {
        match of {
            Type::Reference(class) if !self.is_proving() => self.input_object(class).1,
            _ => self.terms.variable(of.sort()),
        }
    }

    fn input_object(&mut self, class: ClassId) -> (ObjectId, Term) {
        let Some(element) = self.program.element(class) else {
            let object =
                self.objects.add(Header { class, length: None, origin: Origin::Input(Rc::default()) });
            let (exists, reference) = (self.terms.variable(Sort::Bool), self.reference(object));
            return (object, self.terms.ite(exists, reference, Term::NULL));
        };
        let size = self.options.array_size.filter(|_| self.terms.index_sort == Sort::Int).map(i64::from);
        let length = match size {
            Some(size) => self.terms.index(size),
            None => self.terms.variable(self.terms.index_sort),
        };
        let content = if element.sort() == Sort::Ref && !self.is_proving() {
            let capacity = size.unwrap_or(i64::MAX).min(self.bound as i64);
            let cells = (0..capacity).map(|index| (index, self.inner_input(element))).collect();
            Content { cells, ..self.zeroed(class) }
        } else {
            Content::array(self.terms.array(element.sort()))
        };
        let object =
            self.objects.add(Header { class, length: Some(length), origin: Origin::Input(Rc::new(content)) });
        (object, self.reference(object))
    }

    /// Narrows the path, as far as it allows, to inputs that are quick to replay and easy to read.
    pub(super) fn prefer_plain_inputs(&mut self, state: &mut State) {
        let arrays =
            state.heap.keys().copied().chain(self.objects.input_fields.values().filter_map(|&term| {
                self.terms.as_number(term).filter(|_| self.terms.sort(term) == Sort::Ref)
            }));
        let mut lengths: Vec<_> = arrays.filter_map(|object| self.objects.header(object).length).collect();
        lengths.retain(|&length| self.terms.value(length).is_none());
        lengths.sort_unstable();
        for most in [8, 200, 50_000] {
            let limits: Vec<_> = lengths.iter().map(|&length| self.terms.within(length, 0, most)).collect();
            if self.prefer(state, &limits) {
                break;
            }
        }
        for input in state.inputs.clone().iter().filter(|input| matches!(input.kind, InputKind::Text(_))) {
            let Some(model) = state.path.model.clone() else { return };
            let Some((length, chars)) =
                self.chars(&model, input.value).filter(|(_, chars)| chars.len() <= 200)
            else {
                continue;
            };
            let same_length = self.terms.constant(model.evaluate(&self.terms, length));
            for (low, high) in [(b'a', b'z'), (b'-', b'~'), (b' ', b'~')] {
                let mut limits: Vec<_> =
                    chars.iter().map(|&char| self.terms.within(char, low.into(), high.into())).collect();
                limits.push(self.terms.eq(length, same_length));
                if self.prefer(state, &limits) {
                    break;
                }
            }
        }
    }

    fn prefer(&mut self, state: &mut State, wishes: &[Term]) -> bool {
        let wish = self.terms.all(wishes);
        let Ok(Some(model)) = self.oracle.ask(&self.terms, &state.path, wish) else { return false };
        state.path.conditions.push(wish);
        state.path.model = Some(model);
        true
    }

    /// The length of an input array, and the elements that it starts with in `model`.
    fn initial_elements(&mut self, model: &Model, object: ObjectId) -> Option<(Term, Vec<Term>)> {
        let Header { length: Some(length), origin: Origin::Input(content), .. } = self.objects.header(object)
        else {
            return None;
        };
        let count = model.evaluate(&self.terms, *length).number().filter(|&count| count <= LONGEST)?;
        let element = |index| {
            let at = self.terms.index(index);
            content.cells.get(&index).copied().or_else(|| Some(self.terms.select(content.rest?, at)))
        };
        Some((*length, (0..count).map(element).collect::<Option<_>>()?))
    }

    fn chars(&mut self, model: &Model, text: Term) -> Option<(Term, Vec<Term>)> {
        let (length, mut units) = self.initial_elements(model, self.terms.as_number(text)?)?;
        if units.first().is_some_and(|&unit| self.terms.sort(unit) == Sort::Bits(8)) {
            let eight = self.terms.number(Sort::Bits(16), 8);
            let join = |pair: &[Term; 2]| {
                let [low, high] = pair.map(|byte| self.terms.apply(Op::ZeroExtend(16), &[byte]));
                let high = self.terms.apply(Op::Shl, &[high, eight]);
                self.terms.apply(Op::BitOr, &[high, low])
            };
            units = units.as_chunks().0.iter().map(join).collect();
        }
        Some((length, units))
    }

    /// The inputs that `model` stands for, unless one is too large.
    pub(super) fn concrete_inputs(&mut self, state: &State, model: &Model) -> Option<Vec<Input>> {
        let mut inputs = Vec::new();
        for input in state.inputs.iter() {
            if !model.evaluate(&self.terms, input.guard).is_true() {
                continue;
            }
            let datum = match input.kind {
                InputKind::Of(_) => self.datum(model, input.value)?,
                InputKind::Text(_) => {
                    let chars = self.chars(model, input.value)?.1;
                    let code = |&char| model.evaluate(&self.terms, char).number().map(|code| code as u16);
                    Datum::Text(chars.iter().map(code).collect::<Option<_>>()?)
                }
            };
            inputs.push(Input { datum, tag: input.tag, position: self.position(input.place) });
        }
        Some(inputs)
    }

    fn datum(&mut self, model: &Model, term: Term) -> Option<Datum> {
        let object = match model.evaluate(&self.terms, term) {
            Value::Ref(object @ 1..) => object,
            scalar => return Some(Datum::Scalar(scalar)),
        };
        if self.objects.header(object).length.is_some() {
            let elements = self.initial_elements(model, object)?.1;
            return elements
                .into_iter()
                .map(|element| self.datum(model, element))
                .collect::<Option<_>>()
                .map(Datum::Array);
        }
        let own = self.objects.input_fields.iter().filter(|((owner, _), _)| *owner == object);
        let mut fields: Vec<_> = own.map(|(&(_, field), &value)| (field, value)).collect();
        fields.sort_unstable();
        let fields = fields.into_iter().map(|(field, value)| Some((field, self.datum(model, value)?)));
        let fields = fields.collect::<Option<_>>()?;
        Some(Datum::Object(self.objects.header(object).class, fields))
    }
}
