//! The rewrites that keep terms small. Each holds for all values of its operands.

use smallvec::SmallVec;

use super::{Node, Op, Operands, Sort, Term, Terms};

impl Terms {
    /// The simplest known form of `op` applied to `operands`.
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        if let Some(folded) = self.fold(op, operands) {
            return folded;
        }
        if op == Op::Select {
            return self.select(operands[0], operands[1]);
        }
        let mut operands = Operands::from_slice(operands);
        if op.is_commutative() {
            operands.sort_unstable_by_key(|&operand| (self.value(operand).is_some(), operand));
        }
        self.rewrite(op, &operands).unwrap_or_else(|| self.verbatim(op, operands))
    }

    pub(super) fn verbatim(&mut self, op: Op, operands: Operands) -> Term {
        let sort = op.sort(|index| self.sort(operands[index]));
        self.intern(Node::Apply(op, operands), sort)
    }

    fn fold(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let value = {
            let values: Option<SmallVec<[_; 4]>> = operands.iter().map(|&term| self.value(term)).collect();
            op.evaluate(&values?)?
        };
        Some(self.constant(value))
    }

    /// The operands of `term`, if it applies `op`.
    pub fn operands_of<const N: usize>(&self, op: Op, term: Term) -> Option<[Term; N]> {
        self.application(term).filter(|&(found, _)| found == op)?.1.try_into().ok()
    }

    /// `term` as something plus a constant.
    pub fn offset(&self, term: Term) -> Option<[Term; 2]> {
        self.operands_of(Op::Add, term).filter(|&[_, constant]| self.value(constant).is_some())
    }

    fn rewrite(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::Not, &[a]) => self.operands_of(Op::Not, a).map(|[inner]| inner),
            (Op::And, &[a, b]) => self.connective(op, a, b, Term::TRUE, Term::FALSE),
            (Op::Or, &[a, b]) => self.connective(op, a, b, Term::FALSE, Term::TRUE),
            (Op::Ite | Op::Choose, &[condition, a, b]) if condition == Term::TRUE || a == b => Some(a),
            (Op::Ite | Op::Choose, &[Term::FALSE, _, b]) => Some(b),
            (Op::Ite, &[condition, a, b]) => self.choice(condition, a, b),
            (Op::Eq, &[a, b]) if a == b => Some(Term::TRUE),
            (Op::Lt, &[a, b]) if a == b => Some(Term::FALSE),
            (Op::Eq, &[a, Term::TRUE]) => Some(a),
            (Op::Eq, &[a, Term::FALSE]) => Some(self.not(a)),
            (Op::Eq | Op::Lt, &[a, b]) => {
                self.through_choice(op, operands).or_else(|| self.comparison(op, a, b))
            }
            (Op::Convert(sort), &[a]) => self.conversion(sort, a),
            (_, &[a, b]) if self.sort(a).is_integer() => self.arithmetic(op, a, b),
            _ => None,
        }
    }

    fn are_opposite(&self, a: Term, b: Term) -> bool {
        self.operands_of(Op::Not, a.max(b)) == Some([a.min(b)])
    }

    fn connective(&mut self, op: Op, a: Term, b: Term, neutral: Term, absorbing: Term) -> Option<Term> {
        if b == neutral || a == b {
            return Some(a);
        }
        if b == absorbing || self.are_opposite(a, b) {
            return Some(absorbing);
        }
        let dual = if op == Op::Or { Op::And } else { Op::Or };
        // The two exits of a short-circuit test: (not p) or (p and q).
        for (outer, inner) in [(a, b), (b, a)] {
            match self.operands_of(dual, inner) {
                Some([p, q] | [q, p]) if self.are_opposite(outer, p) => {
                    return Some(self.apply(op, &[outer, q]));
                }
                _ => {}
            }
        }
        // Both sides of a branch, met again: (p and q) or (p and not q).
        let ([p, q], [r, s]) = (self.operands_of(dual, a)?, self.operands_of(dual, b)?);
        let pairings = [(p, r, q, s), (p, s, q, r), (q, r, p, s), (q, s, p, r)];
        pairings.into_iter().find(|&(x, y, u, v)| x == y && self.are_opposite(u, v)).map(|pairing| pairing.0)
    }

    fn choice(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        if let Some([inner]) = self.operands_of(Op::Not, condition) {
            return Some(self.ite(inner, b, a));
        }
        let same_test = |arm| self.operands_of::<3>(Op::Ite, arm).filter(|inner| inner[0] == condition);
        Some(match (a, b, same_test(a), same_test(b)) {
            (_, _, Some([_, a, _]), _) => self.ite(condition, a, b),
            (_, _, _, Some([_, _, b])) => self.ite(condition, a, b),
            (Term::TRUE, ..) => self.or(condition, b),
            (_, Term::FALSE, ..) => self.and(condition, a),
            (_, Term::TRUE, ..) => self.implies(condition, a),
            (Term::FALSE, ..) => {
                let unless = self.not(condition);
                self.and(unless, b)
            }
            _ => return None,
        })
    }

    /// Compares a constant with a short chain of choices among constants, arm by arm. This undoes the
    /// JVM's encoding of booleans and of `lcmp`.
    fn through_choice(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let side = usize::from(self.value(operands[0]).is_some());
        self.value(operands[1 - side])?;
        let [condition, a, b] = self.operands_of(Op::Ite, operands[side])?;
        if !self.is_short_chain(operands[side], 8) {
            return None;
        }
        let [a, b] = [a, b].map(|arm| {
            let mut operands = [operands[0], operands[1]];
            operands[side] = arm;
            self.apply(op, &operands)
        });
        Some(self.ite(condition, a, b))
    }

    fn is_short_chain(&self, term: Term, links: u32) -> bool {
        match self.operands_of(Op::Ite, term) {
            None => true,
            Some([_, a, b]) if links > 0 && self.value(a).is_some() => self.is_short_chain(b, links - 1),
            Some([_, a, b]) => links > 0 && self.value(b).is_some() && self.is_short_chain(a, links - 1),
        }
    }

    /// Moves constants to one side. Words wrap, so for them this is sound only in an equation.
    fn comparison(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let sort = self.sort(a);
        if !(sort == Sort::Int || sort.is_integer() && op == Op::Eq) {
            return None;
        }
        let zero = self.number(sort, 0);
        let split = |term| match self.value(term) {
            Some(_) => [zero, term],
            None => self.offset(term).unwrap_or([term, zero]),
        };
        let ([x, m], [y, n]) = (split(a), split(b));
        let operands = match () {
            () if x == y => [m, n],
            () if y == zero && m != zero => [x, self.sub(n, m)],
            () if x == zero && n != zero => [self.sub(m, n), y],
            () => return None,
        };
        Some(self.apply(op, &operands))
    }

    fn conversion(&mut self, sort: Sort, a: Term) -> Option<Term> {
        if self.sort(a) == sort {
            return Some(a);
        }
        match (self.application(a)?, sort, self.sort(a)) {
            ((Op::Convert(_) | Op::ZeroExtend(_), &[inner]), Sort::Bits(narrow), Sort::Bits(wide)) => {
                (narrow < wide && self.sort(inner) == sort).then_some(inner)
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        use Op::*;
        match (op, self.as_number(b)) {
            (Add | Sub | BitOr | BitXor | Shl | Shr | Ushr, Some(0)) | (Mul | Div, Some(1)) => {
                return Some(a);
            }
            (BitAnd, Some(-1)) => return Some(a),
            (Mul | BitAnd, Some(0)) => return Some(b),
            (BitAnd | BitOr, _) if a == b => return Some(a),
            (Sub | BitXor, _) if a == b => return Some(self.number(self.sort(a), 0)),
            _ => {}
        }
        let is_constant = self.value(b).is_some();
        match (op, self.offset(a), self.offset(b)) {
            (Sub, ..) if is_constant => {
                let negated = self.apply(Neg, &[b]);
                Some(self.add(a, negated))
            }
            (Add, Some([x, m]), _) if is_constant => {
                let sum = self.add(m, b);
                Some(self.add(x, sum))
            }
            (Add | Sub, Some([x, m]), _) => {
                let rest = self.apply(op, &[x, b]);
                Some(self.add(rest, m))
            }
            (Add | Sub, _, Some([y, n])) => {
                let rest = self.apply(op, &[a, y]);
                Some(self.apply(op, &[rest, n]))
            }
            (Sub, ..) => match self.operands_of(Add, a)? {
                [x, y] | [y, x] if y == b => Some(x),
                _ => None,
            },
            _ => None,
        }
    }
}
