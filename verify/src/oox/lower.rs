//! Checks the types of a method's statements, and lowers them.
//!
//! As in Jip, a variable lasts from its declaration to the end of the method, and may be declared again.

use rustc_hash::FxHashMap;

use super::expressions::is_within;
use super::program::{Compiled, sort};
use super::syntax::*;
use super::{Dialect, Failure, Text};
use crate::ir::{self, BlockId, Builder, Callee, Exit, FieldId, Function, InputKind, Register};
use crate::term::Sort;

/// A state holds all of a method's variables, and is copied at each branch.
const MOST_VARIABLES: usize = 5000;

pub type Typed = (ir::Expr, Type);

pub struct Lowering<'a> {
    compiled: &'a mut Compiled,
    unit: &'a Unit,
    text: &'a Text,
    pub dialect: Dialect,
    method: &'a Method,
    pub code: Builder,
    pub variables: FxHashMap<String, (Register, Type)>,
    /// The variables to clear on entry, since a declaration may be skipped.
    locals: Vec<(Register, Sort)>,
    result: Register,
    epilogue: BlockId,
}

impl<'a> Lowering<'a> {
    pub fn new(
        compiled: &'a mut Compiled,
        unit: &'a Unit,
        text: &'a Text,
        dialect: Dialect,
        method: &'a Method,
    ) -> Self {
        let this =
            (method.kind != MethodKind::Static).then(|| ("this".into(), Type::Class(method.class.clone())));
        let parameters = this
            .into_iter()
            .chain(method.parameters.iter().map(|(type_, name)| (name.text.clone(), type_.clone())));
        let variables =
            parameters.enumerate().map(|(register, (name, type_))| (name, (register, type_))).collect();
        let mut code = Builder::new(method.parameters.len() + 1);
        let (result, epilogue) = (code.register(), code.block());
        Self {
            compiled,
            unit,
            text,
            dialect,
            method,
            code,
            variables,
            locals: vec![(result, sort(&method.result))],
            result,
            epilogue,
        }
    }

    /// The function that calls this method on inputs.
    pub fn entry(mut self) -> Function {
        let input = |(type_, _): &(Type, Name)| {
            let kind = InputKind::Of(self.compiled.lower(type_));
            self.code.define(|to| ir::Statement::Input { to, kind, tag: 0 })
        };
        let inputs = self.method.parameters.iter().map(input).collect();
        self.code.call(Callee::Direct(Compiled::function_of(self.compiled.main, true)), inputs);
        self.code.exit(Exit::Return(ir::Expr::NOTHING));
        self.code.finish("entry".into(), None)
    }

    pub fn method(mut self, assumes_precondition: bool) -> Result<Function, Fault> {
        let (method, start) = (self.method, self.code.block());
        let (prologue, parameters) = (self.code.enter(start), self.variables.clone());
        let (assumed, asserted) = if self.dialect == Dialect::Jip {
            (&method.ensures[..], &[][..])
        } else {
            (&[][..], &method.ensures[..])
        };
        self.contract(&method.requires, (!assumes_precondition).then_some(Failure::Precondition))?;
        self.contract(assumed, None)?;
        method.body.iter().try_for_each(|statement| self.statement(statement))?;
        self.code.join(self.epilogue);
        self.variables = parameters;
        if method.kind == MethodKind::Constructor {
            self.code.assign(self.result, ir::Expr::Register(0));
        }
        if method.result != Type::Void {
            self.variables.insert("retval".into(), (self.result, method.result.clone()));
        }
        self.contract(asserted, Some(Failure::Postcondition))?;
        self.code.exit_to(Exit::Return(ir::Expr::Register(self.result)), prologue);
        self.locals
            .iter()
            .for_each(|&(register, sort)| self.code.assign(register, ir::Expr::Value(sort.zero())));
        self.code.exit(Exit::Goto(start));
        Ok(self
            .code
            .finish(format!("{}.{}", method.class, method.name.text).into(), Some(self.text.file.clone())))
    }

    fn contract(&mut self, claims: &[Claim], failure: Option<Failure>) -> Result<(), Fault> {
        claims.iter().try_for_each(|claim| {
            self.step(claim.body.at, |lowering| lowering.hold(&claim.quantifiers, &claim.body, failure))
        })
    }

    /// Jip finds a fault only when it runs into one, so in its dialect a fault just ends the path.
    fn step(&mut self, at: usize, lower: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        self.code.forget_results();
        self.code.push(ir::Statement::Line(self.text.line(at)));
        match lower(self) {
            Err(fault) if self.dialect == Dialect::Jip => {
                self.code.exit(Exit::Unsupported(fault.message.into()))
            }
            lowered => lowered?,
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Fault> {
        match &statement.kind {
            StatementKind::Block(statements) => statements.iter().try_for_each(|inner| self.statement(inner)),
            StatementKind::While(..) => {
                let head = self.code.block();
                self.code.join(head);
                self.step(statement.at, |lowering| lowering.action(statement, head))
            }
            _ => self.step(statement.at, |lowering| lowering.action(statement, 0)),
        }
    }

    fn action(&mut self, statement: &Statement, loop_head: BlockId) -> Result<(), Fault> {
        match &statement.kind {
            StatementKind::Declare(declared, name, source) => {
                self.compiled.check(declared, statement.at)?;
                let (value, found) = match source {
                    Some(source) => self.source(source, statement.at)?,
                    None => (ir::Expr::Value(sort(declared).zero()), declared.clone()),
                };
                // Jip ignores declared types, and its benchmarks have some that are wrong.
                let is_overruled = self.dialect == Dialect::Jip && !matches!(found, Type::Null | Type::Void);
                let type_ = if is_overruled { &found } else { declared };
                require(type_, &found, name.at)?;
                let register = self.declare(name, type_)?;
                self.code.assign(register, value);
            }
            StatementKind::Assign(place, source) => {
                let value = self.source(source, statement.at)?;
                self.write(place, value, statement.at)?;
            }
            StatementKind::Call(call) => _ = self.call(call)?,
            StatementKind::Block(_) => {}
            StatementKind::Return(value) => {
                let wanted = if self.method.kind == MethodKind::Constructor {
                    &Type::Void
                } else {
                    &self.method.result
                };
                if let Some(value) = value {
                    let value = self.expect(value, wanted)?;
                    self.code.assign(self.result, value);
                } else if self.dialect == Dialect::Standard {
                    require(wanted, &Type::Void, statement.at)?;
                }
                self.code.exit(Exit::Goto(self.epilogue));
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.expect(condition, &Type::Bool)?;
                let (skipped, after) = (self.code.when(condition), self.code.block());
                self.statement(then)?;
                self.code.exit_to(Exit::Goto(after), skipped);
                otherwise.iter().try_for_each(|otherwise| self.statement(otherwise))?;
                self.code.join(after);
            }
            StatementKind::While(condition, body) => {
                let condition = self.expect(condition, &Type::Bool)?;
                let after = self.code.when(condition);
                self.statement(body)?;
                self.code.exit_to(Exit::Goto(loop_head), after);
            }
            StatementKind::Assert(claim) => {
                self.hold(&claim.quantifiers, &claim.body, Some(Failure::Assertion))?
            }
            StatementKind::Assume(claim) => self.hold(&claim.quantifiers, &claim.body, None)?,
        }
        Ok(())
    }

    fn declare(&mut self, name: &Name, type_: &Type) -> Result<Register, Fault> {
        Ok(match self.variables.get(&name.text) {
            _ if name.text == "this" => return fault(name.at, "`this` cannot be assigned"),
            Some((register, known)) if known == type_ => *register,
            _ if self.locals.len() > MOST_VARIABLES => {
                return fault(name.at, format!("more than {MOST_VARIABLES} variables in one method"));
            }
            _ => {
                let register = self.code.register();
                self.locals.push((register, sort(type_)));
                self.variables.insert(name.text.clone(), (register, type_.clone()));
                register
            }
        })
    }

    fn write(&mut self, place: &Place, (value, found): Typed, at: usize) -> Result<(), Fault> {
        match place {
            Place::Variable(name) => {
                let is_implicit = self.dialect == Dialect::Jip && !self.variables.contains_key(&name.text);
                let type_ =
                    if is_implicit && found != Type::Void { found.clone() } else { self.variable(name)?.1 };
                require(&type_, &found, at)?;
                let register = self.declare(name, &type_)?;
                self.code.assign(register, value);
            }
            Place::Field(object, name) => {
                let (object, field, type_) = self.field(object, name)?;
                require(&type_, &found, at)?;
                self.code.put(Some(object), field, value);
            }
            Place::Element(array, index) => {
                let (array, index, type_) = self.element(array, index)?;
                require(&type_, &found, at)?;
                self.code.push(ir::Statement::Store { array, index, value, sort: sort(&type_) });
            }
        }
        Ok(())
    }

    fn field(&mut self, object: &Name, name: &Name) -> Result<(ir::Expr, FieldId, Type), Fault> {
        let (object, class) = self.variable(object)?;
        let Some((index, _, type_)) = self.compiled.fields.get_full(&(class.to_string(), name.text.clone()))
        else {
            return fault(name.at, format!("`{class}` has no field `{}`", name.text));
        };
        let type_ = type_.clone();
        self.fail_if(object.is_null(), Failure::Null);
        Ok((object, FieldId(index), type_))
    }

    fn element(&mut self, array: &Name, index: &Expr) -> Result<(ir::Expr, ir::Expr, Type), Fault> {
        let index = self.expect(index, &Type::Int)?;
        let (array, length, element) = self.array(array, ir::Expr::truth(true))?;
        self.fail_if(is_within(index.clone(), length).negated(), Failure::Index);
        Ok((array, index, element))
    }

    fn source(&mut self, source: &Source, at: usize) -> Result<Typed, Fault> {
        match source {
            Source::Value(value) => self.expr(value, &ir::Expr::truth(true)),
            Source::Read(Place::Variable(name)) => self.variable(name),
            Source::Read(Place::Field(object, name)) => {
                let (object, field, type_) = self.field(object, name)?;
                Ok((self.code.get(Some(object), field), type_))
            }
            Source::Read(Place::Element(array, index)) => {
                let (array, index, type_) = self.element(array, index)?;
                Ok((self.code.load(array, index, sort(&type_)), type_))
            }
            Source::Call(call) => self.call(call),
            Source::New(call) => {
                let class = Type::Class(call.target.text.clone());
                self.compiled.check(&class, call.target.at)?;
                let object = self.allocate(&class);
                match self.compiled.resolve(self.unit, &call.target.text, call, true) {
                    Some(constructor) => self.invoke(constructor, Some(object), call),
                    None if call.arguments.is_empty() => Ok((object, class)),
                    None => fault(call.target.at, format!("`{class}` has no constructor")),
                }
            }
            Source::NewArray(element, length) => self.new_array(element, length, at),
        }
    }

    fn allocate(&mut self, class: &Type) -> ir::Expr {
        let class = self.compiled.class_of(class);
        self.code.define(|to| ir::Statement::New(to, class))
    }

    fn new_array(&mut self, element: &Type, length: &Expr, at: usize) -> Result<Typed, Fault> {
        let type_ = Type::Array(element.clone().into());
        self.compiled.check(&type_, at)?;
        let (class, length) = (self.compiled.class_of(&type_), self.expect(length, &Type::Int)?);
        self.fail_if(length.clone().below(ir::Expr::Value(Sort::Int.zero())), Failure::Length);
        let array = self.code.define(|to| ir::Statement::NewArray { to, class, length: length.clone() });
        if let Type::Class(_) = element {
            let filling = self.code.count(Sort::Int, length);
            let value = self.allocate(element);
            self.code.push(ir::Statement::Store {
                array: array.clone(),
                index: filling.index(),
                value,
                sort: Sort::Ref,
            });
            self.code.repeat(filling);
        }
        Ok((array, type_))
    }

    fn call(&mut self, call: &Call) -> Result<Typed, Fault> {
        let (receiver, class) = match self.variable(&call.target) {
            Ok((receiver, class)) => (Some(receiver), class),
            Err(_) => (None, Type::Class(call.target.text.clone())),
        };
        if receiver.is_none() && !self.compiled.classes.contains(&class) {
            return fault(call.target.at, format!("there is no variable or class `{class}`"));
        }
        let Some(method) = self.compiled.resolve(self.unit, &class.to_string(), call, false) else {
            return fault(call.method.at, format!("`{class}` has no method `{}`", call.method.text));
        };
        match (self.unit.methods[method].kind, receiver) {
            (MethodKind::Static, _) => self.invoke(method, None, call),
            (_, None) => fault(call.method.at, format!("`{}` is not static", call.method.text)),
            (_, receiver) => self.invoke(method, receiver, call),
        }
    }

    fn invoke(&mut self, index: usize, receiver: Option<ir::Expr>, call: &Call) -> Result<Typed, Fault> {
        let callee = &self.unit.methods[index];
        let (wanted, given) = (callee.parameters.len(), call.arguments.len());
        if wanted != given {
            return fault(
                call.method.at,
                format!("`{}` takes {wanted} arguments, not {given}", call.method.text),
            );
        }
        let mut arguments = Vec::from_iter(receiver);
        for (argument, (type_, _)) in call.arguments.iter().zip(&callee.parameters) {
            arguments.push(self.expect(argument, type_)?);
        }
        let is_trusted = !callee.requires.is_empty()
            && self.dialect.trusts(self.method, &self.unit.methods[self.compiled.main]);
        Ok((
            self.code.call(Callee::Direct(Compiled::function_of(index, is_trusted)), arguments),
            callee.result.clone(),
        ))
    }
}

pub fn require(wanted: &Type, found: &Type, at: usize) -> Result<(), Fault> {
    if wanted.accepts(found) { Ok(()) } else { fault(at, format!("expected `{wanted}`, found `{found}`")) }
}
