//! Codes the path that a program takes: its events' tags, and which branches were taken.
//!
//! Each event becomes a *symbol*, and the guess is the symbol that last followed the same eight.
//!
//! The decoder needs each symbol to look up the next, and would spend its time waiting for the cache. So a stretch
//! is cut into four *lanes*, which take turns.

use super::{sparse, table};
use crate::bulk::kernels::{self, accelerated};
use crate::bulk::{Columns, GROUP, Marks, Places, STRETCH, Stretch};
use crate::error::Flaw;
use crate::format::wire::Cursor;
use crate::{Event, Kind};

/// Turns the tag of a `Branch` into one with the code 63, which stands for a taken branch.
const TAKEN: u32 = (63 ^ Kind::Branch as u32) << Event::SUBJECT_BITS;

const SCRAMBLE: u32 = 0x9e37_79b1;
const UNSCRAMBLE: u32 = 0x0e8b_2f51;
const _: () = assert!(SCRAMBLE.wrapping_mul(UNSCRAMBLE) == 1);

/// A symbol's low half is a hash of all of it. So a context needs no more than a shift and an addition.
#[inline(always)]
fn symbol(tag: u32, value: u32) -> u32 {
    let is_taken = (tag >> Event::SUBJECT_BITS == Kind::Branch as u32) & (value != 0);
    (tag ^ if is_taken { TAKEN } else { 0 }).wrapping_mul(SCRAMBLE).rotate_left(16)
}

/// Undoes [`symbol`].
#[inline(always)]
fn event(symbol: u32) -> Event {
    let tag = symbol.rotate_right(16).wrapping_mul(UNSCRAMBLE);
    let is_taken = tag >> Event::SUBJECT_BITS == 63;
    let tag = std::hint::select_unpredictable(is_taken, tag ^ TAKEN, tag);
    Event { tag, index: 0, object: 0, value: is_taken.into() }
}

/// The context after `symbol`. After eight more, it has been shifted out.
#[inline(always)]
fn follow(context: u32, symbol: u32) -> u32 {
    (context << 2).wrapping_add(symbol)
}

const LANES: usize = 4;
/// How many symbols a context depends on.
const ORDER: usize = 8;

/// What both sides have learnt of the path.
#[repr(C, align(64))]
pub struct Path {
    symbols: [u32; STRETCH],
    /// The bits in which each symbol differs from its guess.
    errors: [u32; STRETCH],
    /// The errors that are not 0.
    stored_errors: [u32; STRETCH + GROUP],
    misses: Marks,
    /// By the low half of a context.
    guesses: Box<[u32; 1 << 16]>,
    /// Where the last lane of the previous stretch ended.
    context: u32,
}

impl Path {
    pub fn new() -> Path {
        let (symbols, errors, stored_errors) = ([0; STRETCH], [0; STRETCH], [0; STRETCH + GROUP]);
        Path { symbols, errors, stored_errors, misses: Marks::default(), guesses: table(), context: 0 }
    }

    pub fn forget(&mut self) {
        self.guesses.fill(0);
        self.context = 0;
    }

    pub fn encode(&mut self, Stretch { events, columns }: Stretch, out: &mut Vec<u8>) {
        let len = events.len().next_multiple_of(LANES);
        let symbols = &mut self.symbols[..len];
        accelerated(|| {
            for ((slot, &tag), &value) in symbols.iter_mut().zip(&columns.tags).zip(&columns.values) {
                *slot = symbol(tag, value);
            }
        });
        symbols[events.len()..].fill(0);

        let mut contexts = [self.context; LANES];
        for (lane, context) in contexts.iter_mut().enumerate().skip(1) {
            let start = lane * len / LANES;
            *context = symbols[start.saturating_sub(ORDER)..start].iter().copied().fold(0, follow);
            out.extend((*context as u16).to_le_bytes());
        }
        self.context =
            walk(&mut self.guesses, contexts, len, &self.symbols, &mut self.errors, |guess, symbol| {
                (symbol, guess ^ symbol)
            });

        kernels::mark_u32(&self.errors, len, &mut self.misses);
        sparse::put(self.misses.bytes(), out);
        let count = kernels::pick_u32(&self.errors, &self.misses, &mut self.stored_errors);
        out.extend(self.stored_errors[..count].iter().flat_map(|error| error.to_le_bytes()));
    }

    /// Fills `events` but for their operands, and `columns` to match.
    pub fn decode(
        &mut self,
        from: &mut Cursor,
        events: &mut [Event],
        columns: &mut Columns,
        places: &mut Places,
    ) -> Result<(), Flaw> {
        let len = events.len().next_multiple_of(LANES);
        let mut contexts = [self.context; LANES];
        for context in &mut contexts[1..] {
            *context = u16::from_le_bytes(from.array()?).into();
        }
        let bytes = &mut [0; STRETCH / 8][..len.div_ceil(8)];
        sparse::take(from, bytes)?;
        self.misses.fill_from(len, bytes);
        let (misses, errors) = (places.list(&self.misses), &mut self.errors[..len]);
        errors.fill(0);
        for (&place, &error) in misses.iter().zip(from.take(4 * misses.len())?.as_chunks().0) {
            errors[usize::from(place)] = u32::from_le_bytes(error);
        }
        self.context =
            walk(&mut self.guesses, contexts, len, &self.errors, &mut self.symbols, |guess, error| {
                (guess ^ error, guess ^ error)
            });

        // Every other symbol repeats one of these.
        let mut new_symbols = misses.iter().map(|&place| self.symbols[usize::from(place)]);
        if new_symbols.any(|symbol| Kind::from_code(event(symbol).code()).is_none()) {
            return Err(Flaw::Unknown("kind of event"));
        }
        accelerated(|| expand(&self.symbols[..events.len()], columns, events));
        Ok(())
    }
}

/// Turns symbols into events, by way of `columns` so that the arithmetic can use vectors.
#[inline(always)]
fn expand(symbols: &[u32], columns: &mut Columns, events: &mut [Event]) {
    for (place, &symbol) in symbols.iter().enumerate().take(STRETCH) {
        let event = event(symbol);
        (columns.tags[place], columns.values[place], columns.codes[place]) =
            (event.tag, event.value as u32, event.code());
    }
    for ((event, &tag), &value) in events.iter_mut().zip(&columns.tags).zip(&columns.values) {
        *event = Event { tag, index: 0, object: 0, value: value.into() };
    }
}

/// Takes the lanes of the first `len` of `inputs` in turns, and returns the last one's final context.
/// From a guess and an input, `code` makes the symbol and the output.
#[inline(never)]
fn walk(
    guesses: &mut [u32; 1 << 16],
    contexts: [u32; LANES],
    len: usize,
    inputs: &[u32; STRETCH],
    outputs: &mut [u32; STRETCH],
    code: impl Fn(u32, u32) -> (u32, u32),
) -> u32 {
    // With a constant length, the lanes need no registers of their own and no bounds checks.
    match len {
        STRETCH => take_turns(guesses, contexts, STRETCH / LANES, inputs, outputs, code),
        _ => take_turns(guesses, contexts, len / LANES, inputs, outputs, code),
    }
}

#[inline(always)]
fn take_turns(
    guesses: &mut [u32; 1 << 16],
    mut contexts: [u32; LANES],
    turns: usize,
    inputs: &[u32; STRETCH],
    outputs: &mut [u32; STRETCH],
    code: impl Fn(u32, u32) -> (u32, u32),
) -> u32 {
    for turn in 0..turns {
        for (lane, context) in contexts.iter_mut().enumerate() {
            let (place, guess) = (lane * turns + turn, &mut guesses[usize::from(*context as u16)]);
            (*guess, outputs[place]) = code(*guess, inputs[place]);
            *context = follow(*context, *guess);
        }
    }
    contexts[LANES - 1]
}
