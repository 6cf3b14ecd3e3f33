//! What is known of an `int`.

use std::cmp::Ordering;

use wiretap_bytecode::op::*;

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i32,
    pub high: i32,
}

impl Range {
    pub const ALL: Self = Self { low: i32::MIN, high: i32::MAX };
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };
    pub const NATURAL: Self = Self { low: 0, high: i32::MAX };

    pub fn only(value: i32) -> Self {
        Self { low: value, high: value }
    }

    pub fn constant(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i32) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The part that lies between these bounds, if any does.
    pub fn clamped(self, low: i64, high: i64) -> Option<Self> {
        Self::between(low.max(self.low.into()), high.min(self.high.into()))
    }

    /// Covers both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Covers both. A bound that must move jumps to one of a few values, so that loops soon settle.
    pub fn widened(self, other: Self) -> Self {
        let lower = [1, 0, -1].into_iter().find(|&bound| bound <= other.low).unwrap_or(i32::MIN);
        let higher = [0, 1].into_iter().find(|&bound| bound >= other.high).unwrap_or(i32::MAX);
        Self {
            low: if other.low < self.low { lower } else { self.low },
            high: if other.high > self.high { higher } else { self.high },
        }
    }

    /// What is left of both if this one compares to the other in this way.
    pub fn assuming(self, order: Ordering, other: Self) -> Option<(Self, Self)> {
        match order {
            Ordering::Less => (self.clamped(i64::MIN, i64::from(other.high) - 1))
                .zip(other.clamped(i64::from(self.low) + 1, i64::MAX)),
            Ordering::Equal => self.clamped(other.low.into(), other.high.into()).map(|both| (both, both)),
            Ordering::Greater => other.assuming(Ordering::Less, self).map(|(other, this)| (this, other)),
        }
    }

    /// The result of an instruction on `int`s. One that takes a single operand ignores `other`.
    pub fn apply(self, opcode: u8, other: Self) -> Self {
        if let Some(result) = self.constant().zip(other.constant()).and_then(|(a, b)| compute(opcode, a, b)) {
            return Self::only(result);
        }
        let [a, b, c, d] = [self.low, self.high, other.low, other.high].map(i64::from);
        let result = match opcode {
            IADD => self.sum(other, 1),
            ISUB => self.sum(other, -1),
            IMUL if a >= 0 && c >= 0 => Self::between(a * c, b * d),
            IDIV if a >= 0 && c > 0 => Self::between(a / d, b / c),
            IREM if c > 0 => Self::between(if a >= 0 { 0 } else { 1 - d }, d - 1),
            IAND if c >= 0 => Self::between(0, d),
            IOR | IXOR if a.min(c) >= 0 && b.max(d) <= 1 => Some(Self::BOOLEAN),
            _ => None,
        };
        result.unwrap_or(Self::ALL)
    }

    /// This plus `sign` times `other`, unless that can overflow.
    pub fn sum(self, other: Self, sign: i64) -> Option<Self> {
        let [c, d] = [other.low, other.high].map(|bound| sign * i64::from(bound));
        Self::between(i64::from(self.low) + c.min(d), i64::from(self.high) + c.max(d))
    }

    fn between(low: i64, high: i64) -> Option<Self> {
        (low <= high).then_some(Self { low: low.try_into().ok()?, high: high.try_into().ok()? })
    }
}

fn compute(opcode: u8, a: i32, b: i32) -> Option<i32> {
    Some(match opcode {
        IADD => a.wrapping_add(b),
        ISUB => a.wrapping_sub(b),
        IMUL => a.wrapping_mul(b),
        IDIV if b != 0 => a.wrapping_div(b),
        IREM if b != 0 => a.wrapping_rem(b),
        ISHL => a.wrapping_shl(b as u32),
        ISHR => a.wrapping_shr(b as u32),
        IUSHR => (a as u32).wrapping_shr(b as u32) as i32,
        IAND => a & b,
        IOR => a | b,
        IXOR => a ^ b,
        INEG => a.wrapping_neg(),
        I2B => (a as i8).into(),
        I2C => (a as u16).into(),
        I2S => (a as i16).into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_covers_the_result_of_its_members() {
        let points = [i32::MIN, -3, -1, 0, 1, 2, 7, i32::MAX];
        let ranges = points.iter().flat_map(|&low| points.map(|high| Range { low, high }));
        let members: Vec<_> = ranges
            .flat_map(|range| points.map(|value| (range, value)))
            .filter(|(it, value)| it.contains(*value))
            .collect();
        for (&(left, a), &(right, b)) in members.iter().flat_map(|a| members.iter().map(move |b| (a, b))) {
            for opcode in [IADD, ISUB, IMUL, IDIV, IREM, IAND, IOR, IXOR] {
                assert!(
                    compute(opcode, a, b).is_none_or(|result| left.apply(opcode, right).contains(result))
                );
            }
            let (smaller_left, smaller_right) = left.assuming(a.cmp(&b), right).unwrap();
            assert!(smaller_left.contains(a) && smaller_right.contains(b));
            assert!(left.widened(right).contains(a) && left.widened(right).contains(b));
        }
    }
}
