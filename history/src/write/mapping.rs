//! A journal's payload, mapped so that what is stored there outlives the process.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering, compiler_fence};

use memmap2::{MmapMut, MmapOptions};

use crate::format::journal::State;

/// A state word, then room for the body.
pub struct Mapping(MmapMut);

impl Mapping {
    /// Maps `len` bytes that exist in `file`, and that nothing else will write.
    pub fn new(file: &File, offset: u64, len: usize) -> io::Result<Mapping> {
        assert!(
            offset.is_multiple_of(State::SIZE as u64) && len >= State::SIZE,
            "a journal's state must be an aligned word"
        );
        // SAFETY: this process has just created the file, for its owner alone. It never shortens the file, and
        // writes these bytes only through this mapping.
        unsafe { MmapOptions::new().offset(offset).len(len).map_mut(file) }.map(Mapping)
    }

    #[inline]
    pub fn body(&mut self) -> &mut [u8] {
        &mut self.0[State::SIZE..]
    }

    /// Stores `state` in one piece, after all earlier stores and before all later ones.
    #[inline]
    pub fn commit(&mut self, state: State) {
        // SAFETY: `new` checked that the mapping starts with an aligned word, and `&mut self` excludes any
        // other access to it.
        let word = unsafe { AtomicU64::from_ptr(self.0.as_mut_ptr().cast()) };
        word.store(u64::from_ne_bytes(state.encode()), Ordering::Release);
        // A kill interrupts the thread as a signal does, so only the compiler could reorder what it leaves.
        compiler_fence(Ordering::SeqCst);
    }
}
