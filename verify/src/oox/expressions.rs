//! Checks the types of expressions and quantified claims, and lowers them.

use super::lower::{Lowering, Typed, require};
use super::program::sort;
use super::syntax::*;
use super::{Dialect, Failure};
use crate::ir::{self, Exit, Statement};
use crate::term::{Op, Sort, Value};

const ALWAYS: ir::Expr = ir::Expr::truth(true);

pub fn is_within(index: ir::Expr, length: ir::Expr) -> ir::Expr {
    index.clone().below(ir::Expr::Value(Sort::Int.zero())).negated().and(index.below(length))
}

impl Lowering<'_> {
    pub fn fail_if(&mut self, condition: ir::Expr, failure: Failure) {
        self.code.exit_if(condition, Exit::Fail(failure.description().into()));
    }

    pub fn variable(&self, name: &Name) -> Result<Typed, Fault> {
        match self.variables.get(&name.text) {
            Some((register, type_)) => Ok((ir::Expr::Register(*register), type_.clone())),
            None => fault(name.at, format!("there is no variable `{}`", name.text)),
        }
    }

    /// An array that is used if `is_used`, its length, and the type of its elements.
    pub fn array(&mut self, name: &Name, is_used: ir::Expr) -> Result<(ir::Expr, ir::Expr, Type), Fault> {
        match self.variable(name)? {
            (array, Type::Array(element)) => {
                self.fail_if(is_used.and(array.is_null()), Failure::Null);
                Ok((array.clone(), self.code.length(array), *element))
            }
            (_, other) => fault(name.at, format!("expected an array, found `{other}`")),
        }
    }

    pub fn expect(&mut self, expr: &Expr, wanted: &Type) -> Result<ir::Expr, Fault> {
        self.operand(expr, wanted, &ALWAYS)
    }

    fn operand(&mut self, expr: &Expr, wanted: &Type, is_used: &ir::Expr) -> Result<ir::Expr, Fault> {
        let (value, found) = self.expr(expr, is_used)?;
        require(wanted, &found, expr.at).map(|()| value)
    }

    /// `is_used` is false where `&&`, `||` or `==>` would skip the expression, which then cannot fail.
    pub fn expr(&mut self, expr: &Expr, is_used: &ir::Expr) -> Result<Typed, Fault> {
        Ok(match &expr.kind {
            ExprKind::Variable(name) => self.variable(name)?,
            ExprKind::Length(name) => (self.array(name, is_used.clone())?.1, Type::Int),
            ExprKind::Int(number) => (ir::Expr::Value(Value::Int(number.clone())), Type::Int),
            ExprKind::Bool(truth) => (ir::Expr::truth(*truth), Type::Bool),
            ExprKind::Null => (ir::Expr::NULL, Type::Null),
            ExprKind::Not(inner) => (self.operand(inner, &Type::Bool, is_used)?.negated(), Type::Bool),
            ExprKind::Negate(inner) => (self.operand(inner, &Type::Int, is_used)?.unary(Op::Neg), Type::Int),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, is_used)?,
        })
    }

    fn save(&mut self, value: ir::Expr) -> ir::Expr {
        self.code.define(|to| Statement::Assign(to, value))
    }

    fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &[Expr; 2],
        is_used: &ir::Expr,
    ) -> Result<Typed, Fault> {
        use Operator::*;
        if let Implies | Or | And = operator {
            let left = self.operand(left, &Type::Bool, is_used)?;
            let left = self.save(if operator == Implies { left.negated() } else { left });
            let goes_on = if operator == And { left.clone() } else { left.clone().negated() };
            let is_used = self.save(is_used.clone().and(goes_on));
            let right = self.operand(right, &Type::Bool, &is_used)?;
            return Ok((if operator == And { left.and(right) } else { left.or(right) }, Type::Bool));
        }
        if let Equal | Unequal = operator {
            let ((a, first), (b, second)) = (self.expr(left, is_used)?, self.expr(right, is_used)?);
            if self.dialect == Dialect::Jip && sort(&first) != sort(&second) {
                return Ok((ir::Expr::truth(operator == Unequal), Type::Bool));
            }
            require(&first, &second, right.at)
                .or_else(|fault| require(&second, &first, 0).map_err(|_| fault))?;
            return Ok((if operator == Equal { a.equals(b) } else { a.equals(b).negated() }, Type::Bool));
        }
        let (a, b) = (self.operand(left, &Type::Int, is_used)?, self.operand(right, &Type::Int, is_used)?);
        Ok(match operator {
            Less => (a.below(b), Type::Bool),
            Greater => (b.below(a), Type::Bool),
            AtMost => (b.below(a).negated(), Type::Bool),
            AtLeast => (a.below(b).negated(), Type::Bool),
            Add => (a.binary(Op::Add, b), Type::Int),
            Subtract => (a.binary(Op::Sub, b), Type::Int),
            Multiply => (a.binary(Op::Mul, b), Type::Int),
            _ => {
                let b = self.save(b);
                self.fail_if(
                    is_used.clone().and(b.clone().equals(ir::Expr::Value(Sort::Int.zero()))),
                    Failure::Division,
                );
                (a.binary(if operator == Divide { Op::Div } else { Op::Rem }, b), Type::Int)
            }
        })
    }

    /// Asserts a claim, or without a `failure`, assumes it. To assert something of all elements, or assume it
    /// of some, needs no loop: one arbitrary index stands for all.
    pub fn hold(
        &mut self,
        quantifiers: &[Quantifier],
        body: &Expr,
        failure: Option<Failure>,
    ) -> Result<(), Fault> {
        if let [first, rest @ ..] = quantifiers
            && first.is_universal == failure.is_some()
        {
            let (array, length, element) = self.array(&first.array, ALWAYS)?;
            let index = self.code.define(|to| Statement::Arbitrary(to, Sort::Int));
            let outside = self.code.when(is_within(index.clone(), length));
            let held = self.bind(first, array, index, element, |lowering| lowering.hold(rest, body, failure));
            let after = self.code.block();
            // The paths on which the index is outside already cover every input.
            self.code.exit_to(
                if failure.is_some() && held.is_ok() { Exit::Halt } else { Exit::Goto(after) },
                outside,
            );
            self.code.exit_to(if failure.is_some() { Exit::Goto(after) } else { Exit::Halt }, after);
            return held;
        }
        let truth = self.truth(quantifiers, body)?;
        match failure {
            Some(failure) => self.fail_if(truth.negated(), failure),
            None => self.code.push(Statement::Assume(truth)),
        }
        Ok(())
    }

    fn truth(&mut self, quantifiers: &[Quantifier], body: &Expr) -> Result<ir::Expr, Fault> {
        let [first, rest @ ..] = quantifiers else { return self.expect(body, &Type::Bool) };
        let (array, length, element) = self.array(&first.array, ALWAYS)?;
        let so_far = self.code.register();
        self.code.assign(so_far, ir::Expr::truth(first.is_universal));
        let scan = self.code.count(Sort::Int, length);
        let next = self.bind(first, array, scan.index(), element, |lowering| lowering.truth(rest, body))?;
        self.code.assign(
            so_far,
            ir::Expr::Register(so_far).binary(if first.is_universal { Op::And } else { Op::Or }, next),
        );
        self.code.repeat(scan);
        Ok(ir::Expr::Register(so_far))
    }

    /// Runs `lower` with the quantifier's two names in scope.
    fn bind<T>(
        &mut self,
        names: &Quantifier,
        array: ir::Expr,
        index: ir::Expr,
        element: Type,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let value = self.code.load(array, index.clone(), sort(&element));
        let outer = self.variables.clone();
        for (name, value, type_) in [(&names.index, index, Type::Int), (&names.element, value, element)] {
            let register = self.code.register();
            self.code.assign(register, value);
            self.variables.insert(name.text.clone(), (register, type_));
        }
        let lowered = lower(self);
        self.variables = outer;
        lowered
    }
}
