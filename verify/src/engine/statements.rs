//! What each statement does to a state.

use super::Executor;
use super::state::{Location, STATICS, State};
use crate::ir::{ClassId, Expr, FunctionId, Statement};
use crate::term::{Operands, Term};

impl Executor<'_> {
    pub(super) fn evaluate(&mut self, state: &State, expr: &Expr) -> Term {
        match expr {
            Expr::Register(register) => {
                self.oracle.pinned(&mut self.terms, &state.path, state.registers[*register])
            }
            Expr::Value(value) => self.terms.constant(value.clone()),
            Expr::Object(constant) => self.constant(state, *constant),
            Expr::Apply(op, operands) => {
                let operands: Operands =
                    operands.iter().map(|operand| self.evaluate(state, operand)).collect();
                self.terms.apply(*op, &operands)
            }
        }
    }

    /// Returns nothing if the state goes no further.
    pub(super) fn execute(
        &mut self,
        state: &mut State,
        function: FunctionId,
        statement: &Statement,
    ) -> Option<()> {
        if !matches!(statement, Statement::Assign(..) | Statement::Line(_)) {
            self.effects += 1;
        }
        let (to, value) = match *statement {
            Statement::Line(line) => return self.reach(state, function, line),
            Statement::Assign(to, ref value) => (to, self.evaluate(state, value)),
            Statement::Input { to, kind, tag } => (to, self.take_input(state, kind, tag)),
            Statement::Arbitrary(to, sort) => (to, self.draw_scalar(state, sort)),
            Statement::Assume(ref condition) => {
                let condition = self.evaluate(state, condition);
                return self.assume(state, condition);
            }
            Statement::Doubt(ref reason) => {
                self.doubt(state, reason);
                return Some(());
            }
            Statement::New(to, class) => (to, self.allocate(state, class, None)),
            Statement::NewArray { to, class, ref length } => {
                let length = self.evaluate(state, length);
                (to, self.allocate(state, class, Some(length)))
            }
            Statement::Get { to, object: None, field } => {
                (to, self.read(state, Location::Field(STATICS, field)))
            }
            Statement::Get { to, object: Some(ref object), field } => {
                let object = self.evaluate(state, object);
                (to, self.get(state, object, field)?)
            }
            Statement::Put { ref object, field, ref value } => {
                let value = self.evaluate(state, value);
                match object.as_ref().map(|object| self.evaluate(state, object)) {
                    Some(object) => self.put(state, object, field, value)?,
                    None => self.write(state, Location::Field(STATICS, field), value),
                }
                return Some(());
            }
            Statement::Length { to, ref array } => {
                let array = self.evaluate(state, array);
                (to, self.length(state, array)?)
            }
            Statement::Load { to, ref array, ref index, sort } => {
                let [array, index] = [array, index].map(|operand| self.evaluate(state, operand));
                (to, self.load(state, array, index, sort)?)
            }
            Statement::Store { ref array, ref index, ref value, sort } => {
                let operands = [array, index, value].map(|operand| self.evaluate(state, operand));
                return self.store(state, operands, sort);
            }
            Statement::Copy(ref operands, sort) => {
                let operands = operands.each_ref().map(|operand| self.evaluate(state, operand));
                return self.copy(state, operands, sort);
            }
            Statement::InstanceOf { to, ref object, class } => {
                let object = self.evaluate(state, object);
                (to, self.is_instance(state, object, class))
            }
        };
        state.registers[to] = value;
        Some(())
    }

    fn is_instance(&mut self, state: &State, object: Term, ancestor: ClassId) -> Term {
        let mut classes = self.classes(state, object);
        classes.retain(|&mut (_, class)| self.program.is_subclass(class, ancestor));
        let fits = classes.iter().fold(Term::FALSE, |any, &(guard, _)| self.terms.or(any, guard));
        let is_null = self.terms.eq(object, Term::NULL);
        self.terms.ite(is_null, Term::FALSE, fits)
    }

    fn reach(&mut self, state: &mut State, function: FunctionId, line: u32) -> Option<()> {
        state.place = Some((function, line));
        if let Some(limit) = self.options.depth.filter(|&limit| state.depth >= limit) {
            self.doubt(state, &format!("the depth limit of {limit} was reached"));
            return None;
        }
        state.depth += 1;
        self.oracle.statistics.depth = self.oracle.statistics.depth.max(state.depth);
        self.covered.insert((function, line));
        if let Some(observe) = self.options.observer.filter(|_| !self.is_proving()) {
            let (position, conditions) = (self.position(state.place), state.path.conditions.len());
            let known = state.registers.iter().enumerate().filter(|(_, term)| **term != Term::FALSE);
            let spell = |(register, &term)| match self.terms.value(term) {
                Some(value) => format!(" r{register}={value}"),
                None => format!(" r{register}=?"),
            };
            let registers: String = known.map(spell).collect();
            observe(&format!("depth {}, {position}, {conditions} conditions:{registers}", state.depth));
        }
        Some(())
    }
}
