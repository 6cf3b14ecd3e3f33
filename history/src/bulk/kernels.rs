//! The loops that are worth writing twice: plainly in `portable`, and with vector instructions in `avx2`.

#![cfg_attr(
    target_arch = "x86_64",
    expect(unsafe_code, reason = "calls code that not every processor can run")
)]

#[cfg(target_arch = "x86_64")]
use super::avx2;
use super::{Columns, Marks, portable};
use crate::Event;

macro_rules! kernels {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $(<$generic:ident>)? ($($argument:ident: $type:ty),*) $(-> $result:ty)?;
    )*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name $(<$generic>)? ($($argument: $type),*) $(-> $result)? {
            #[cfg(target_arch = "x86_64")]
            if avx2::is_supported() {
                // SAFETY: the processor has every feature that the module's functions enable.
                return unsafe { avx2::$name($($argument),*) };
            }
            portable::$name($($argument),*)
        }
    )*};
}

kernels! {
    /// Runs `work`, compiled for the best instructions that the processor has. That covers only what is inlined.
    fn accelerated<R>(work: impl FnOnce() -> R) -> R;

    /// Copies parts of `events` to the start of `columns`.
    fn split(events: &[Event], columns: &mut Columns);

    /// Marks those of the first `len` codes, each below 64, whose bit is in `set`.
    fn mark_codes(codes: &[u8], len: usize, set: u64, marks: &mut Marks);

    /// Marks those of the first `len` items that are not 0.
    fn mark_u32(items: &[u32], len: usize, marks: &mut Marks);

    /// As [`mark_u32`].
    fn mark_u64(items: &[u64], len: usize, marks: &mut Marks);

    /// Marks the first `len` tags, but for some of those that open a frame and close it with nothing open between.
    /// They must be tags of the six kinds that a stack follows, and be followed by a 0.
    fn mark_unpaired(tags: &[u32], len: usize, marks: &mut Marks);

    /// Copies the marked items to the start of `picked`, which needs a group to spare, and counts them.
    fn pick_u32(items: &[u32], marks: &Marks, picked: &mut [u32]) -> usize;

    /// As [`pick_u32`].
    fn pick_u64(items: &[u64], marks: &Marks, picked: &mut [u64]) -> usize;

    /// As [`pick_u32`], for a list whose items are their own places.
    fn list_places(marks: &Marks, places: &mut [u16]) -> usize;

    /// Looks for each of the `len` items after the first eight among the eight before it. Its code is 0 if it is not
    /// there, and otherwise from 8 for the farthest to 15 for the nearest.
    fn find_repeats(items: &[u64], len: usize, codes: &mut [u8]);
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::bulk::{GROUP, STRETCH, kernels};

    /// What a set of kernels makes of the first `len` of `numbers`.
    macro_rules! results {
        ($kernels:ident, $numbers:expr, $len:expr) => {{
            let (numbers, len): (&[u64], usize) = ($numbers, $len);
            let (mut columns, mut marks, mut all_marks) = (Columns::default(), Marks::default(), Vec::new());
            let event = |&n: &u64| Event { tag: (n >> 32) as u32 ^ n as u32, index: 1, object: !0, value: n };
            $kernels::split(&Vec::from_iter(numbers[..len].iter().map(event)), &mut columns);

            $kernels::mark_codes(&columns.codes, len, 0x9e37_79b9_7f4a_7c15, &mut marks);
            all_marks.extend(marks.groups());
            let tags = Vec::from_iter(numbers.iter().map(|&n| ((n % 6 + 1) << 26 | n >> 63) as u32));
            $kernels::mark_unpaired(&[&tags[..len], &[0; 2 * GROUP]].concat(), len, &mut marks);
            all_marks.extend(marks.groups());

            let (mut short, mut long) = (vec![0; len + GROUP], vec![0; len + GROUP]);
            $kernels::mark_u32(&columns.values, len, &mut marks);
            let count = $kernels::pick_u32(&columns.tags, &marks, &mut short);
            short.truncate(count);
            $kernels::mark_u64(numbers, len, &mut marks);
            let count = $kernels::pick_u64(numbers, &marks, &mut long);
            long.truncate(count);

            let mut places = vec![0; len + GROUP];
            let count = $kernels::list_places(&marks, &mut places);
            places.truncate(count);

            let mut repeats = vec![0; STRETCH];
            $kernels::find_repeats(numbers, len, &mut repeats);
            repeats.truncate(len);
            (columns.tags, columns.values, columns.codes, all_marks, short, long, places, repeats)
        }};
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(200))]

        #[test]
        fn both_forms_agree(
            numbers in vec(prop_oneof![4 => 0..6u64, 1 => Just(1 << 63), 1 => any::<u64>()], 400),
            len in 0..300usize,
        ) {
            prop_assert_eq!(results!(kernels, &numbers, len), results!(portable, &numbers, len));
        }
    }
}
