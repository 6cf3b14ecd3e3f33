//! Runs the syntax tree on concrete inputs. It shares no semantics with the executor, whose
//! counterexamples it checks.

use std::mem::discriminant;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::syntax::*;
use super::{Dialect, Failure, Oox};
use crate::deadline::Deadline;
use crate::engine::Datum;
use crate::term;

const LONGEST_ARRAY: usize = 1 << 24;
const DEEPEST_CALL: usize = 30_000;

#[derive(Clone, Default)]
enum Value {
    /// 0, false or null, as its use requires.
    #[default]
    Unset,
    Int(BigInt),
    Bool(bool),
    Object(usize),
}

#[derive(Default)]
struct Object<'a> {
    fields: FxHashMap<&'a str, Value>,
    elements: Vec<Value>,
}

/// Why a run ends before `main` returns.
pub enum Ending<'a> {
    Failed(Failure, &'a Method, usize),
    Assumption,
    Exhausted,
}

type Run<'a, T> = Result<T, Ending<'a>>;

struct Frame<'a> {
    method: &'a Method,
    variables: FxHashMap<&'a str, Value>,
    at: usize,
}

struct Interpreter<'a> {
    oox: &'a Oox,
    deadline: &'a Deadline,
    heap: Vec<Object<'a>>,
    depth: usize,
}

pub fn run<'a>(oox: &'a Oox, inputs: &[&Datum], deadline: &'a Deadline) -> Run<'a, ()> {
    let mut interpreter = Interpreter { oox, deadline, heap: Vec::new(), depth: 0 };
    let arguments = inputs.iter().map(|datum| interpreter.import(datum)).collect();
    interpreter.invoke(&oox.unit.methods[oox.compiled.main], Value::Unset, arguments, true).map(drop)
}

impl Value {
    /// Tells apart any two values of one type.
    fn number(&self) -> BigInt {
        match self {
            Self::Unset => BigInt::ZERO,
            Self::Int(number) => number.clone(),
            Self::Bool(truth) => (*truth).into(),
            Self::Object(index) => (index + 1).into(),
        }
    }

    fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }
}

impl<'a> Frame<'a> {
    fn get(&self, name: &Name) -> Value {
        self.variables.get(&*name.text).cloned().unwrap_or_default()
    }

    fn fail<T>(&self, failure: Failure) -> Run<'a, T> {
        Err(Ending::Failed(failure, self.method, self.at))
    }

    fn object(&self, name: &Name) -> Run<'a, usize> {
        if let Value::Object(index) = self.get(name) { Ok(index) } else { self.fail(Failure::Null) }
    }
}

impl<'a> Interpreter<'a> {
    fn allocate(&mut self, object: Object<'a>) -> Value {
        self.heap.push(object);
        Value::Object(self.heap.len() - 1)
    }

    fn import(&mut self, datum: &Datum) -> Value {
        let mut object = Object::default();
        match datum {
            Datum::Scalar(term::Value::Int(number)) => return Value::Int(number.clone()),
            Datum::Scalar(term::Value::Bool(truth)) => return Value::Bool(*truth),
            Datum::Scalar(_) | Datum::Text(_) => return Value::Unset,
            Datum::Array(elements) => {
                object.elements = elements.iter().map(|element| self.import(element)).collect()
            }
            Datum::Object(_, fields) => {
                object.fields = fields
                    .iter()
                    .map(|(field, value)| (self.oox.field_name(*field), self.import(value)))
                    .collect();
            }
        }
        self.allocate(object)
    }

    fn invoke(
        &mut self,
        method: &'a Method,
        this: Value,
        arguments: Vec<Value>,
        is_trusted: bool,
    ) -> Run<'a, Value> {
        let names = method.parameters.iter().map(|(_, name)| &*name.text);
        let variables = names.zip(arguments).chain([("this", this.clone())]).collect();
        let mut frame = Frame { method, variables, at: method.name.at };
        let is_jip = self.oox.dialect == Dialect::Jip;
        self.contract(&mut frame, &method.requires, (!is_trusted).then_some(Failure::Precondition))?;
        self.contract(&mut frame, if is_jip { &method.ensures } else { &[] }, None)?;
        self.depth += 1;
        let returned = self.block(&mut frame, &method.body)?.unwrap_or_default();
        self.depth -= 1;
        let result = if method.kind == MethodKind::Constructor { this } else { returned };
        frame.variables.insert("retval", result.clone());
        self.contract(&mut frame, if is_jip { &[] } else { &method.ensures }, Some(Failure::Postcondition))?;
        Ok(result)
    }

    fn contract(
        &mut self,
        frame: &mut Frame<'a>,
        claims: &'a [Claim],
        failure: Option<Failure>,
    ) -> Run<'a, ()> {
        claims.iter().try_for_each(|claim| {
            frame.at = claim.body.at;
            self.hold(frame, claim, failure)
        })
    }

    fn hold(&mut self, frame: &mut Frame<'a>, claim: &'a Claim, failure: Option<Failure>) -> Run<'a, ()> {
        match (self.truth(frame, &claim.quantifiers, &claim.body)?, failure) {
            (true, _) => Ok(()),
            (false, Some(failure)) => frame.fail(failure),
            (false, None) => Err(Ending::Assumption),
        }
    }

    fn truth(&mut self, frame: &mut Frame<'a>, quantifiers: &'a [Quantifier], body: &Expr) -> Run<'a, bool> {
        let [first, rest @ ..] = quantifiers else { return Ok(self.expr(frame, body)?.is_true()) };
        let (outer, mut exception) = (frame.variables.clone(), false);
        for (index, element) in
            self.heap[frame.object(&first.array)?].elements.clone().into_iter().enumerate()
        {
            self.check_limits()?;
            frame
                .variables
                .extend([(&*first.index.text, Value::Int(index.into())), (&*first.element.text, element)]);
            exception |= self.truth(frame, rest, body)? != first.is_universal;
        }
        frame.variables = outer;
        Ok(exception != first.is_universal)
    }

    fn check_limits(&self) -> Run<'a, ()> {
        if self.depth > DEEPEST_CALL || self.deadline.has_passed() { Err(Ending::Exhausted) } else { Ok(()) }
    }

    /// The result, if a statement returns.
    fn block(&mut self, frame: &mut Frame<'a>, statements: &'a [Statement]) -> Run<'a, Option<Value>> {
        statements.iter().find_map(|statement| self.statement(frame, statement).transpose()).transpose()
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Run<'a, Option<Value>> {
        self.check_limits()?;
        frame.at = statement.at;
        match &statement.kind {
            StatementKind::Declare(_, name, None) => _ = frame.variables.remove(&*name.text),
            StatementKind::Declare(_, name, Some(source))
            | StatementKind::Assign(Place::Variable(name), source) => {
                let value = self.source(frame, source)?;
                frame.variables.insert(&name.text, value);
            }
            StatementKind::Assign(place, source) => {
                let value = self.source(frame, source)?;
                *self.place(frame, place)? = value;
            }
            StatementKind::Call(call) => _ = self.call(frame, call, frame.get(&call.target))?,
            StatementKind::Block(statements) => return self.block(frame, statements),
            StatementKind::Return(None) => return Ok(Some(Value::Unset)),
            StatementKind::Return(Some(value)) => return self.expr(frame, value).map(Some),
            StatementKind::If(condition, then, otherwise) => {
                let chosen =
                    if self.expr(frame, condition)?.is_true() { Some(then) } else { otherwise.as_ref() };
                return chosen.map_or(Ok(None), |chosen| self.statement(frame, chosen));
            }
            StatementKind::While(condition, body) => {
                while self.expr(frame, condition)?.is_true() {
                    if let Some(result) = self.statement(frame, body)? {
                        return Ok(Some(result));
                    }
                    frame.at = statement.at;
                }
            }
            StatementKind::Assert(claim) => self.hold(frame, claim, Some(Failure::Assertion))?,
            StatementKind::Assume(claim) => self.hold(frame, claim, None)?,
        }
        Ok(None)
    }

    fn place<'b>(&'b mut self, frame: &'b mut Frame<'a>, place: &'a Place) -> Run<'a, &'b mut Value> {
        match place {
            Place::Variable(name) => Ok(frame.variables.entry(&name.text).or_default()),
            Place::Field(object, name) => {
                Ok(self.heap[frame.object(object)?].fields.entry(&name.text).or_default())
            }
            Place::Element(array, index) => {
                let index = self.expr(frame, index)?.number().to_usize().unwrap_or(usize::MAX);
                self.heap[frame.object(array)?]
                    .elements
                    .get_mut(index)
                    .map_or_else(|| frame.fail(Failure::Index), Ok)
            }
        }
    }

    fn call(&mut self, frame: &Frame<'a>, call: &Call, this: Value) -> Run<'a, Value> {
        let Oox { unit, compiled, dialect, .. } = self.oox;
        let arguments =
            call.arguments.iter().map(|argument| self.expr(frame, argument)).collect::<Result<_, _>>()?;
        // A class need not have a constructor.
        let Some(&callee) = compiled.callees.get(&call.method.at) else { return Ok(this) };
        self.invoke(
            &unit.methods[callee],
            this,
            arguments,
            dialect.trusts(frame.method, &unit.methods[compiled.main]),
        )
    }

    fn source(&mut self, frame: &mut Frame<'a>, source: &'a Source) -> Run<'a, Value> {
        match source {
            Source::Value(value) => self.expr(frame, value),
            Source::Read(place) => self.place(frame, place).cloned(),
            Source::Call(call) => self.call(frame, call, frame.get(&call.target)),
            Source::New(call) => {
                let object = self.allocate(Object::default());
                self.call(frame, call, object)
            }
            Source::NewArray(element, length) => {
                let length = self.expr(frame, length)?.number();
                if length.is_negative() {
                    return frame.fail(Failure::Length);
                }
                let length =
                    length.to_usize().filter(|&length| length <= LONGEST_ARRAY).ok_or(Ending::Exhausted)?;
                let fresh = |_| {
                    if let Type::Class(_) = element { self.allocate(Object::default()) } else { Value::Unset }
                };
                let elements = (0..length).map(fresh).collect();
                Ok(self.allocate(Object { elements, ..Object::default() }))
            }
        }
    }

    fn expr(&self, frame: &Frame<'a>, expr: &Expr) -> Run<'a, Value> {
        use Operator::*;
        let (operator, [left, right]) = match &expr.kind {
            ExprKind::Variable(name) => return Ok(frame.get(name)),
            ExprKind::Length(name) => {
                return Ok(Value::Int(self.heap[frame.object(name)?].elements.len().into()));
            }
            ExprKind::Int(number) => return Ok(Value::Int(number.clone())),
            ExprKind::Bool(truth) => return Ok(Value::Bool(*truth)),
            ExprKind::Null => return Ok(Value::Unset),
            ExprKind::Not(inner) => return Ok(Value::Bool(!self.expr(frame, inner)?.is_true())),
            ExprKind::Negate(inner) => return Ok(Value::Int(-self.expr(frame, inner)?.number())),
            ExprKind::Binary(operator, operands) => (*operator, &**operands),
        };
        let left = self.expr(frame, left)?;
        match (operator, left.is_true()) {
            (And, false) | (Or, true) => return Ok(left),
            (Implies, false) => return Ok(Value::Bool(true)),
            (And | Or | Implies, _) => return self.expr(frame, right),
            _ => {}
        }
        let right = self.expr(frame, right)?;
        let (a, b) = (left.number(), right.number());
        // Jip's dialect lets values of different types be compared.
        let is_same = a == b && (a.is_zero() || discriminant(&left) == discriminant(&right));
        Ok(match operator {
            Equal => Value::Bool(is_same),
            Unequal => Value::Bool(!is_same),
            Less => Value::Bool(a < b),
            Greater => Value::Bool(a > b),
            AtMost => Value::Bool(a <= b),
            AtLeast => Value::Bool(a >= b),
            Add => Value::Int(a + b),
            Subtract => Value::Int(a - b),
            Multiply if a.bits() + b.bits() > 1 << 22 => return Err(Ending::Exhausted),
            Multiply => Value::Int(a * b),
            _ if b.is_zero() => return frame.fail(Failure::Division),
            Divide => Value::Int(a / b),
            _ => Value::Int(a % b),
        })
    }
}
