//! Tools for loops that may spend only a few cycles on each event.
//!
//! The kinds in a real stream are too irregular for the processor to predict, so such loops do not branch on
//! them. They take a [`Stretch`] at a time, set [`Marks`] on the events that they want, and pick those out.
//!
//! Lists are handled a [`GROUP`] at a time, so they live in buffers with room after their last item.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub mod kernels;
mod marks;
mod portable;
mod stretch;

use std::ops::{Deref, DerefMut};

pub use marks::{GROUP, Marks};
pub use stretch::{Columns, Places, STRETCH, Stretch};

/// A buffer that starts a cache line, so that no vector of it spans two.
#[repr(align(64))]
pub struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Calls `apply` with each item's rank and what `load` made of it, running `load` a few items ahead.
///
/// Many virtual machines forbid a load to overtake a store whose address is not known yet. There, a loop that
/// loads an address and stores to it takes its turns one by one, unless the loads come first.
#[inline(always)]
pub fn load_ahead<I, L>(items: &[I], load: impl Fn(&I) -> L, mut apply: impl FnMut(usize, L)) {
    let mut rank = 0;
    while let Some([a, b, c, d]) = items[rank..].first_chunk() {
        let (a, b, c, d) = (load(a), load(b), load(c), load(d));
        apply(rank, a);
        apply(rank + 1, b);
        apply(rank + 2, c);
        apply(rank + 3, d);
        rank += 4;
    }
    (rank..items.len()).for_each(|rank| apply(rank, load(&items[rank])));
}
