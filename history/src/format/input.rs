//! Inputs, each stored against the last from its source.
//!
//! Programs read one clock over and over, so such a reading is a single number: the step from the last.

use super::wire::{Cursor, Put, step, take_step};
use crate::error::Flaw;
use crate::{Input, Source};

/// The record names its source. Otherwise it has the previous record's, and no bytes.
const IS_FULL: u64 = 1;
const HAS_BYTES: u64 = 2;
const SOURCE_SHIFT: u32 = 2;

/// What the previous inputs of a block left.
pub struct InputCodec {
    source: Source,
    values: [u64; Source::ALL.len()],
}

impl Default for InputCodec {
    fn default() -> InputCodec {
        InputCodec { source: Source::NanoTime, values: [0; Source::ALL.len()] }
    }
}

impl InputCodec {
    #[inline]
    pub fn encode(&mut self, input: &Input, out: &mut impl Put) {
        let last = &mut self.values[input.source as usize];
        let step = step(*last, input.value as u64);
        *last = input.value as u64;
        let has_bytes = !input.bytes.is_empty();
        if input.source == self.source && !has_bytes && step.leading_zeros() > 0 {
            return out.put_number(step << 1);
        }
        self.source = input.source;
        out.put_number(((input.source as u64) << SOURCE_SHIFT) + u64::from(has_bytes) * HAS_BYTES + IS_FULL);
        out.put_number(step);
        if has_bytes {
            out.put_bytes(input.bytes);
        }
    }

    #[inline]
    pub fn decode<'a>(&mut self, from: &mut Cursor<'a>) -> Result<Input<'a>, Flaw> {
        let lead: u64 = from.number()?;
        let (step, bytes) = if lead & IS_FULL == 0 {
            (lead >> 1, &[][..])
        } else {
            let source = Source::ALL.iter().find(|&&source| source as u64 == lead >> SOURCE_SHIFT);
            self.source = *source.ok_or(Flaw::Unknown("source of input"))?;
            (from.number()?, if lead & HAS_BYTES != 0 { from.bytes()? } else { &[] })
        };
        let value = &mut self.values[self.source as usize];
        *value = take_step(*value, step);
        Ok(Input { source: self.source, value: *value as i64, bytes })
    }
}
