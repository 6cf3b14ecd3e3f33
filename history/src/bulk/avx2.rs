//! The [`kernels`](super::kernels) for x86 processors with AVX2. The compiler's own vectors are half as fast.

#![expect(unsafe_code, reason = "vectors are loaded and stored through pointers")]

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::*;
use std::mem::transmute;

use super::portable::{self, CLOSES, TO_CLOSING, unpaired};
use super::{Aligned, Columns, GROUP, Marks};
use crate::Event;

type Vector = __m256i;

#[inline]
pub fn is_supported() -> bool {
    has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
}

/// Types without padding, for which any bits are a value.
trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for Event {}

/// The 32 bytes at this offset, in bytes, of `items`.
#[inline(always)]
fn load<T: Plain>(items: &[T], offset: usize) -> Vector {
    assert!(offset + size_of::<Vector>() <= size_of_val(items));
    // SAFETY: the bytes are within `items`, and all are initialized.
    unsafe { items.as_ptr().byte_add(offset).cast::<Vector>().read_unaligned() }
}

/// Overwrites the first 32 bytes of `items`.
#[inline(always)]
fn store<T: Plain>(items: &mut [T], vector: Vector) {
    assert!(size_of::<Vector>() <= size_of_val(items));
    // SAFETY: the bytes are within `items`, and any bits are a value of its type.
    unsafe { items.as_mut_ptr().cast::<Vector>().write_unaligned(vector) }
}

/// For each set of bits, the permutation of 32-bit lanes that moves the marked items to the front.
const fn permutations<const SETS: usize>() -> [[u32; 8]; SETS] {
    let lanes_per_item = 8 / SETS.ilog2() as usize;
    let (mut table, mut entry) = ([[0; 8]; SETS], 0);
    while entry < SETS * 8 {
        let (set, lane) = (entry / 8, entry % 8);
        let marked_before = (set % (1 << (lane / lanes_per_item))).count_ones() as usize;
        table[set][marked_before * lanes_per_item + lane % lanes_per_item] = lane as u32;
        entry += 1;
    }
    table
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// The array of `$item` for each number. Unlike `array::from_fn`, this is sure to be inlined with AVX2 enabled.
macro_rules! each {
    ($name:ident in [$($number:literal),*] => $item:expr) => {
        [$({ let $name: usize = $number; $item }),*]
    };
}

/// The 32 lanes of four vectors, each narrowed to a signed byte.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn narrow([a, b, c, d]: [Vector; 4]) -> Vector {
    let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))
}

/// The low halves of the 64-bit lanes of two vectors.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn low_halves(first: Vector, second: Vector) -> Vector {
    let mixed = _mm256_shuffle_ps::<0b10_00_10_00>(_mm256_castsi256_ps(first), _mm256_castsi256_ps(second));
    _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_castps_si256(mixed))
}

/// The signs of the 64 bytes of two vectors.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn signs([low, high]: [Vector; 2]) -> u64 {
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}

/// The signs of the 64 lanes of eight vectors.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn lane_signs([a, b, c, d, e, f, g, h]: [Vector; 8]) -> u64 {
    signs([narrow([a, b, c, d]), narrow([e, f, g, h])])
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn split(events: &[Event], columns: &mut Columns) {
    let (groups, rest) = events.as_chunks::<32>();
    let tags = columns.tags.as_chunks_mut::<32>().0.iter_mut();
    let rooms = tags.zip(columns.values.as_chunks_mut::<32>().0).zip(columns.codes.as_chunks_mut::<32>().0);
    for (events, ((tags, values), codes)) in groups.iter().zip(rooms) {
        // Loaded from an event's start, the halves of a vector begin with its tag and its value.
        let event = |place: usize| match place {
            // The last event is loaded from earlier on, so as to stay within the group.
            31 => _mm256_srli_si256::<8>(load(events, place * size_of::<Event>() - 8)),
            _ => load(events, place * size_of::<Event>()),
        };
        let two = |first| _mm256_unpacklo_epi32(event(first), event(first + 1));
        let four = |first| _mm256_unpacklo_epi64(two(first), two(first + 2));
        let eights = each!(number in [0, 1, 2, 3] => {
            let (low, high) = (four(8 * number), four(8 * number + 4));
            let eight_tags = _mm256_permute2x128_si256::<0x20>(low, high);
            store(&mut tags[8 * number..], eight_tags);
            store(&mut values[8 * number..], _mm256_permute2x128_si256::<0x31>(low, high));
            _mm256_srli_epi32::<{ Event::SUBJECT_BITS as i32 }>(eight_tags)
        });
        store(codes, narrow(eights));
    }
    portable::split_from(events.len() - rest.len(), events, columns);
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn mark_codes(codes: &[u8], len: usize, set: u64, marks: &mut Marks) {
    let (set, bits) = (_mm256_set1_epi64x(set as i64), _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
    marks.fill(len, |first| {
        let group = &codes[first..][..GROUP];
        signs(each!(half in [0, 1] => {
            let codes = load(group, 32 * half);
            let byte = _mm256_shuffle_epi8(set, _mm256_and_si256(_mm256_srli_epi16::<3>(codes), _mm256_set1_epi8(7)));
            let bit = _mm256_shuffle_epi8(bits, codes);
            _mm256_cmpeq_epi8(_mm256_and_si256(byte, bit), bit)
        }))
    });
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn mark_u32(items: &[u32], len: usize, marks: &mut Marks) {
    marks.fill(len, |first| {
        let group = &items[first..][..GROUP];
        let is_zero = |number: usize| _mm256_cmpeq_epi32(load(group, 32 * number), _mm256_setzero_si256());
        !lane_signs(each!(number in [0, 1, 2, 3, 4, 5, 6, 7] => is_zero(number)))
    });
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn mark_u64(items: &[u64], len: usize, marks: &mut Marks) {
    marks.fill(len, |first| {
        let group = &items[first..][..GROUP];
        let is_zero = |number: usize| _mm256_cmpeq_epi64(load(group, 32 * number), _mm256_setzero_si256());
        !lane_signs(
            each!(number in [0, 2, 4, 6, 8, 10, 12, 14] => low_halves(is_zero(number), is_zero(number + 1))),
        )
    });
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn mark_unpaired(tags: &[u32], len: usize, marks: &mut Marks) {
    marks.fill(len, |first| {
        let tags = &tags[first..][..GROUP + 3];
        let closer = |number: usize| {
            let tags = load(tags, 32 * number);
            // A tag that does not open a frame gets a bit that no tag in the list has.
            let closes = _mm256_slli_epi32::<4>(_mm256_and_si256(tags, _mm256_set1_epi32(CLOSES as i32)));
            _mm256_or_si256(_mm256_xor_si256(tags, _mm256_set1_epi32(TO_CLOSING as i32)), closes)
        };
        let [next, third] = each!(distance in [1, 3] => {
            let is_closed = |number| _mm256_cmpeq_epi32(closer(number), load(tags, 32 * number + 4 * distance));
            lane_signs(each!(number in [0, 1, 2, 3, 4, 5, 6, 7] => is_closed(number)))
        });
        unpaired(next, third)
    });
}

/// Picks from vectors of `N` items, with the `permutations` for each set of `N` marks.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn pick<T: Plain, const N: usize, const SETS: usize>(
    items: &[T],
    marks: &Marks,
    picked: &mut [T],
    permutations: &[[u32; 8]; SETS],
) -> usize {
    let mut count = 0;
    for (bits, group) in marks.groups().zip(items.as_chunks::<GROUP>().0) {
        let (room, mut used) = (&mut picked[count..][..GROUP], 0);
        for number in 0..GROUP / N {
            // A whole vector is stored, and the next overwrites what was not marked.
            let set = (bits >> (number * N)) as usize % SETS;
            let front = _mm256_permutevar8x32_epi32(load(group, 32 * number), load(&permutations[set], 0));
            store(&mut room[used..], front);
            used += set.count_ones() as usize;
        }
        count += used;
    }
    count
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn pick_u32(items: &[u32], marks: &Marks, picked: &mut [u32]) -> usize {
    static PERMUTATIONS: Aligned<[[u32; 8]; 256]> = Aligned(permutations());
    pick::<_, 8, 256>(items, marks, picked, &PERMUTATIONS)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn pick_u64(items: &[u64], marks: &Marks, picked: &mut [u64]) -> usize {
    static PERMUTATIONS: Aligned<[[u32; 8]; 16]> = Aligned(permutations());
    pick::<_, 4, 16>(items, marks, picked, &PERMUTATIONS)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn list_places(marks: &Marks, places: &mut [u16]) -> usize {
    /// For each byte, where its bits are set.
    static SET_BITS: Aligned<[[u16; 8]; 256]> = {
        let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
        while entry < 256 * 8 {
            let (byte, bit) = (entry / 8, entry % 8);
            table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u16;
            entry += 1;
        }
        Aligned(table)
    };
    let (mut count, mut first) = (0, _mm_setzero_si128());
    for bits in marks.groups() {
        let (room, mut used) = (&mut places[count..][..GROUP], 0);
        for byte in bits.to_le_bytes() {
            // SAFETY: both types are 16 bytes, and any bits are a value of either.
            let eight: [u16; 8] = unsafe {
                transmute(_mm_add_epi16(first, transmute::<[u16; 8], __m128i>(SET_BITS[usize::from(byte)])))
            };
            room[used..][..8].copy_from_slice(&eight);
            used += byte.count_ones() as usize;
            first = _mm_add_epi16(first, _mm_set1_epi16(8));
        }
        count += used;
    }
    count
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn find_repeats(items: &[u64], len: usize, codes: &mut [u8]) {
    for (number, codes) in codes.as_chunks_mut::<32>().0[..len.div_ceil(32)].iter_mut().enumerate() {
        let items = &items[32 * number..][..8 + 32];
        let four = |first: usize| {
            let (wanted, mut found) = (load(items, 8 * (first + 8)), _mm256_setzero_si256());
            for at in 0..8 {
                let is_same = _mm256_cmpeq_epi64(wanted, load(items, 8 * (first + at)));
                found = _mm256_blendv_epi8(found, _mm256_set1_epi64x(8 + at as i64), is_same);
            }
            found
        };
        let mut eights = [_mm256_setzero_si256(); 4];
        for (number, eight) in eights.iter_mut().enumerate() {
            *eight = low_halves(four(8 * number), four(8 * number + 4));
        }
        store(codes, narrow(eights));
    }
}
