//! The [`kernels`](super::kernels) for any processor.

use super::{Columns, GROUP, Marks};
use crate::{Event, Kind};

pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub fn split(events: &[Event], columns: &mut Columns) {
    split_from(0, events, columns);
}

pub fn split_from(first: usize, events: &[Event], columns: &mut Columns) {
    for (place, event) in events.iter().enumerate().skip(first) {
        columns.tags[place] = event.tag;
        columns.values[place] = event.value as u32;
        columns.codes[place] = event.code();
    }
}

/// A bit for each place in a group that passes `test`.
#[inline(always)]
fn bits(test: impl Fn(usize) -> bool) -> u64 {
    let flags: [u8; GROUP] = std::array::from_fn(|place| test(place).into());
    // The product gathers the lowest bit of each byte in its highest byte.
    let gather = |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}

#[inline(always)]
fn mark<T: Copy>(items: &[T], len: usize, marks: &mut Marks, test: impl Fn(T) -> bool) {
    marks.fill(len, |first| {
        let group = &items[first..][..GROUP];
        bits(|place| test(group[place]))
    });
}

pub fn mark_codes(codes: &[u8], len: usize, set: u64, marks: &mut Marks) {
    mark(codes, len, marks, |code| set >> (code % 64) & 1 != 0);
}

pub fn mark_u32(items: &[u32], len: usize, marks: &mut Marks) {
    mark(items, len, marks, |item| item != 0);
}

pub fn mark_u64(items: &[u64], len: usize, marks: &mut Marks) {
    mark(items, len, marks, |item| item != 0);
}

/// The bits in which the tags that open and close a frame differ.
pub const TO_CLOSING: u32 = Event::tag(Kind::Enter, 0) ^ Event::tag(Kind::Exit, 0);
const _: () = assert!(TO_CLOSING == Event::tag(Kind::Call, 0) ^ Event::tag(Kind::Return, 0));
/// The bit that `Exit`, `Return` and `Unwind` have, and `Enter` and `Call` lack.
pub const CLOSES: u32 = Event::tag(Kind::Exit, 0);

pub fn mark_unpaired(tags: &[u32], len: usize, marks: &mut Marks) {
    marks.fill(len, |first| {
        let tags = &tags[first..][..GROUP + 3];
        let closed_after = |distance| {
            bits(|place| (tags[place] & CLOSES == 0) & (tags[place] ^ TO_CLOSING == tags[place + distance]))
        };
        unpaired(closed_after(1), closed_after(3))
    });
}

/// The marks of a group, given which of its tags have their closing tag one and three places on.
#[inline(always)]
pub fn unpaired(next: u64, third: u64) -> u64 {
    // A pair must lie within the group. A call to a traced method makes one pair around another.
    let inner = next & u64::MAX >> 1;
    let outer = third & inner >> 1 & u64::MAX >> 3;
    !(inner | inner << 1 | outer | outer << 3)
}

fn pick<T>(item: impl Fn(usize) -> T, marks: &Marks, picked: &mut [T]) -> usize {
    let mut count = 0;
    for (number, mut bits) in marks.groups().enumerate() {
        while bits != 0 {
            picked[count] = item(number * GROUP + bits.trailing_zeros() as usize);
            count += 1;
            bits &= bits - 1;
        }
    }
    count
}

pub fn pick_u32(items: &[u32], marks: &Marks, picked: &mut [u32]) -> usize {
    pick(|place| items[place], marks, picked)
}

pub fn pick_u64(items: &[u64], marks: &Marks, picked: &mut [u64]) -> usize {
    pick(|place| items[place], marks, picked)
}

pub fn list_places(marks: &Marks, places: &mut [u16]) -> usize {
    pick(|place| place as u16, marks, places)
}

pub fn find_repeats(items: &[u64], len: usize, codes: &mut [u8]) {
    for (code, items) in codes[..len].iter_mut().zip(items.windows(9)) {
        let repeat =
            |found, at: usize| std::hint::select_unpredictable(items[at] == items[8], 8 + at as u8, found);
        *code = (0..8).fold(0, repeat);
    }
}
