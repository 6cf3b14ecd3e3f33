//! Reads the values that a solver prints.

use num_bigint::BigInt;

use crate::term::{Sort, Value};

const DEEPEST: usize = 200;

/// An S-expression.
#[derive(Debug, PartialEq)]
pub enum Reply<'a> {
    Word(&'a str),
    List(Vec<Reply<'a>>),
}

impl<'a> Reply<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut open = vec![Vec::new()];
        for piece in text.split_inclusive(['(', ')']) {
            let words = piece.trim_end_matches(['(', ')']).split_whitespace();
            open.last_mut()?.extend(words.map(Self::Word));
            match piece.chars().next_back() {
                Some('(') if open.len() > DEEPEST => return None,
                Some('(') => open.push(Vec::new()),
                Some(')') => {
                    let list = Self::List(open.pop()?);
                    open.last_mut()?.push(list);
                }
                _ => {}
            }
        }
        let [mut outermost] = <[_; 1]>::try_from(open).ok()?;
        outermost.pop()
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::Word(_) => &[],
            Self::List(items) => items,
        }
    }

    pub fn value(&self, sort: Sort) -> Option<Value> {
        use Reply::Word;
        let word = || i128::try_from(self.integer()?).ok();
        Some(match (sort, self) {
            (Sort::Bool, Word(truth)) => Value::Bool(truth.parse().ok()?),
            (Sort::Bool, _) => return None,
            (Sort::Int, _) => Value::Int(self.integer()?),
            (Sort::Bits(_) | Sort::Ref, _) => sort.value(word()?),
            (Sort::Float, _) => Value::float(f32::from_bits(self.float_bits(8, 23)? as u32)),
            (Sort::Double, _) => Value::double(f64::from_bits(self.float_bits(11, 52)?)),
        })
    }

    fn integer(&self) -> Option<BigInt> {
        use Reply::Word;
        match (self, self.items()) {
            (Word(word), _) => match word.split_at_checked(2) {
                Some(("#x", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16),
                Some(("#b", digits)) => BigInt::parse_bytes(digits.as_bytes(), 2),
                _ => word.parse().ok(),
            },
            (_, [Word("-"), magnitude]) => Some(-magnitude.integer()?),
            (_, [Word("_"), Word(word), _]) => word.strip_prefix("bv")?.parse().ok(),
            _ => None,
        }
    }

    fn float_bits(&self, exponent_width: u32, fraction_width: u32) -> Option<u64> {
        use Reply::Word;
        let field = |reply: &Self| u64::try_from(reply.integer()?).ok();
        let top = (1 << exponent_width) - 1;
        let (sign, exponent, fraction) = match self.items() {
            [Word("fp"), sign, exponent, fraction] => (field(sign)?, field(exponent)?, field(fraction)?),
            [Word("_"), Word("+zero"), ..] => (0, 0, 0),
            [Word("_"), Word("-zero"), ..] => (1, 0, 0),
            [Word("_"), Word("+oo"), ..] => (0, top, 0),
            [Word("_"), Word("-oo"), ..] => (1, top, 0),
            [Word("_"), Word("NaN"), ..] => (0, top, 1),
            _ => return None,
        };
        Some((sign << exponent_width | exponent) << fraction_width | fraction)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_solvers_spelling_is_read() {
        for (text, sort, expected) in [
            ("(- 12)", Sort::Int, "-12"),
            ("#xff", Sort::Bits(8), "-1"),
            ("#b0101", Sort::Bits(4), "5"),
            ("(_ bv4294967294 32)", Sort::Bits(32), "-2"),
            ("(fp #b1 #x7f #b10000000000000000000000)", Sort::Float, "-1.5"),
            ("(_ -oo 11 53)", Sort::Double, "-Infinity"),
            ("(_ NaN 8 24)", Sort::Float, "NaN"),
        ] {
            assert_eq!(Reply::parse(text).unwrap().value(sort).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn unbalanced_and_bottomless_replies_are_refused() {
        for text in ["", "(a", "a)", &("(".repeat(999) + &")".repeat(999))] {
            assert_eq!(Reply::parse(text), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn a_value_that_is_read_has_the_sort_that_was_asked_for(
            text in r"(\((fp|_|-)?)?( ?(#x[0-9a-f]{0,40}|#b[01]{0,70}|(bv|-)?[0-9]{1,45}|[-+](zero|oo)|NaN|true|#?é|\(|\))){0,3}\)?",
        ) {
            for sort in [Sort::Bool, Sort::Int, Sort::Bits(1), Sort::Bits(64), Sort::Ref, Sort::Float, Sort::Double] {
                let value = Reply::parse(&text).and_then(|reply| reply.value(sort));
                prop_assert!(value.is_none_or(|value| value.sort() == sort));
            }
        }
    }
}
