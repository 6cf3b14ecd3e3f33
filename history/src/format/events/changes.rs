//! Codes differences. Most are 0, and take a bit. The others, the *changes*, take four bits more.
//!
//! When a program moves on to another object or value, the next few sites tend to move by as much. So most changes
//! repeat a recent one, and only the rest are written out.

use std::hint::select_unpredictable;

use super::{Differences, table};
use crate::bulk::kernels::{self, accelerated};
use crate::bulk::{GROUP, Marks, Places, STRETCH, load_ahead};
use crate::error::Flaw;
use crate::format::wire::{Cursor, step, take_step};

/// How far back a repeat can reach.
const WINDOW: usize = 8;
/// A code below this is a literal's size in bytes, less 1. The others pick from the window, oldest first.
const FIRST_REPEAT: u8 = 8;
const MOST: usize = 3 * STRETCH;
const WORD: usize = size_of::<u64>();

/// The latest changes, and room for those of a stretch.
#[repr(C, align(64))]
pub struct Changes {
    /// The window as it was before the stretch, then the stretch's changes.
    list: [u64; WINDOW + MOST + GROUP],
    codes: [u8; MOST],
    /// With a word to spare, since whole words are written and read whatever a literal's size.
    literals: Box<[u8; MOST * WORD + WORD]>,
    marks: Marks,
}

impl Changes {
    pub fn new() -> Changes {
        Changes {
            list: [0; WINDOW + MOST + GROUP],
            codes: [0; MOST],
            literals: table(),
            marks: Marks::default(),
        }
    }

    pub fn forget(&mut self) {
        self.list[..WINDOW].fill(0);
    }

    /// Appends the first `len` of `differences`.
    pub fn encode(&mut self, differences: &Differences, len: usize, places: &mut Places, out: &mut Vec<u8>) {
        kernels::mark_u64(differences, len, &mut self.marks);
        out.extend_from_slice(self.marks.bytes());
        let count = kernels::pick_u64(differences, &self.marks, &mut self.list[WINDOW..]);

        kernels::find_repeats(&self.list, count, &mut self.codes);
        kernels::mark_codes(&self.codes, count, 1 << 0, &mut self.marks);
        let literals = places.list(&self.marks);
        let size = accelerated(|| self.spell_literals(literals));

        if count % 2 == 1 {
            self.codes[count] = 0;
        }
        let pairs = &self.codes.as_chunks::<2>().0[..count.div_ceil(2)];
        let start = out.len();
        out.resize(start + pairs.len(), 0);
        accelerated(|| pack(pairs, &mut out[start..]));
        out.extend_from_slice(&self.literals[..size]);
        self.slide(count);
    }

    /// Writes out the changes with these ranks, and returns how many bytes they take.
    #[inline(always)]
    fn spell_literals(&mut self, ranks: &[u16]) -> usize {
        let (Changes { list, codes, literals, .. }, mut size) = (self, 0);
        let literal = |&rank: &u16| (usize::from(rank), step(0, list[WINDOW + usize::from(rank)]));
        load_ahead(ranks, literal, |_, (rank, literal)| {
            let code = (literal | 1).ilog2() / 8;
            codes[rank] = code as u8;
            literals[size..][..WORD].copy_from_slice(&literal.to_le_bytes());
            size += code as usize + 1;
        });
        size
    }

    /// Fills the first `len` of `differences`.
    #[inline(always)]
    pub fn decode(
        &mut self,
        from: &mut Cursor,
        differences: &mut Differences,
        len: usize,
        places: &mut Places,
    ) -> Result<(), Flaw> {
        self.marks.fill_from(len, from.take(len.div_ceil(8))?);
        let changed = places.list(&self.marks);
        let count = changed.len();
        for (pair, &byte) in self.codes.as_chunks_mut().0.iter_mut().zip(from.take(count.div_ceil(2))?) {
            *pair = [byte & 15, byte >> 4];
        }
        let codes = &self.codes[..count];
        let size = |code: u8| select_unpredictable(code < FIRST_REPEAT, code + 1, 0);
        let literals = from.take(codes.iter().map(|&code| u16::from(size(code))).sum::<u16>().into())?;
        self.literals[..literals.len()].copy_from_slice(literals);

        let mut at = 0;
        for (rank, &code) in codes.iter().enumerate() {
            let word = u64::from_le_bytes(*self.literals[at..].first_chunk().expect("a word is spare"));
            let literal = take_step(0, word & u64::MAX >> (56 - code % 8 * 8));
            let repeat = self.list[rank + usize::from(code) % WINDOW];
            self.list[WINDOW + rank] = select_unpredictable(code < FIRST_REPEAT, literal, repeat);
            at += usize::from(size(code));
        }
        differences[..len].fill(0);
        let changes = &self.list[WINDOW..][..count];
        load_ahead(changed, |&place| usize::from(place), |rank, place| differences[place] = changes[rank]);
        self.slide(count);
        Ok(())
    }

    /// Moves the window past `count` changes.
    fn slide(&mut self, count: usize) {
        self.list.copy_within(count..count + WINDOW, 0);
    }
}

/// Puts two codes in each byte.
#[inline(always)]
fn pack(pairs: &[[u8; 2]], bytes: &mut [u8]) {
    for (byte, &pair) in bytes.iter_mut().zip(pairs) {
        let pair = u16::from_le_bytes(pair);
        *byte = (pair | pair >> 4) as u8;
    }
}
