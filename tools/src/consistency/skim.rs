//! The first pass over a stretch of events, which finds those that the second must follow.

use wiretap_history::{Batch, Kind, Kinds};

use super::digest::Digest;
use crate::census::KIND_CODES;
use crate::subject::UnknownSubject;

/// The most events in a stretch. They stay in the first-level cache, and a byte can count them.
pub const STRETCH: usize = u8::MAX as usize;

// Three counts share a word, a byte each, so that one addition advances the right one.
const ORDERED: u32 = 0;
const ELEMENTS: u32 = 8;
const POINTS: u32 = 16;

/// What the latest stretch holds, and where.
pub struct Skim {
    /// By a kind's code, what it adds to `counts`.
    steps: [u32; KIND_CODES],
    counts: u32,
    ordered: [u8; STRETCH + 1],
    elements: [u8; STRETCH + 1],
}

impl Skim {
    /// Prepares to find the events of the `followed` kinds.
    pub fn new(followed: Kinds) -> Skim {
        let steps = std::array::from_fn(|code| match Kind::from_code(code as u8) {
            Some(Kind::Point) => 1 << POINTS,
            Some(kind @ (Kind::ReadElement | Kind::WriteElement)) if followed.contains(kind) => 1 << ELEMENTS,
            Some(kind) if followed.contains(kind) => 1 << ORDERED,
            _ => 0,
        });
        Skim { steps, counts: 0, ordered: [0; STRETCH + 1], elements: [0; STRETCH + 1] }
    }

    /// Moves on to `stretch`, and adds its events to `digest`.
    #[inline(never)]
    pub fn read(&mut self, stretch: Batch, digest: &mut Digest) -> Result<(), UnknownSubject> {
        let (mut counts, mut at) = (0, 0u8);
        digest.add(stretch, |event| {
            // Every event is written to both lists, and stays only where the count then moves past it.
            self.ordered[count(counts, ORDERED)] = at;
            self.elements[count(counts, ELEMENTS)] = at;
            counts += self.steps[usize::from(event.code())];
            at += 1;
        })?;
        self.counts = counts;
        Ok(())
    }

    /// The indices of the events that can break a rule, which are reported in order.
    pub fn ordered(&self) -> impl Iterator<Item = usize> {
        self.ordered[..count(self.counts, ORDERED)].iter().map(|&at| at.into())
    }

    /// The indices of the array accesses, which are only counted.
    pub fn elements(&self) -> impl Iterator<Item = usize> {
        self.elements[..count(self.counts, ELEMENTS)].iter().map(|&at| at.into())
    }

    pub fn points(&self) -> u64 {
        count(self.counts, POINTS) as u64
    }
}

#[inline]
fn count(counts: u32, which: u32) -> usize {
    usize::from((counts >> which) as u8)
}
