//! The guesses that encoder and decoder share. Any change here changes the format.

use std::hint::select_unpredictable;

const CONTEXTS: usize = 1 << 16;
const SLOTS: usize = 1 << 15;

/// An event's index, object and value.
pub type Parts = [u64; 3];

/// What the events so far in a block suggest. Entries that collide only cost bytes.
pub struct Model {
    /// The tag that last followed each context.
    successors: Box<[u32; CONTEXTS]>,
    /// The last parts of each tag, bare events aside.
    latest: Box<[Parts; SLOTS]>,
}

impl Model {
    pub fn new() -> Model {
        Model { successors: zeroed(), latest: zeroed() }
    }

    #[inline]
    pub fn successor(&mut self, context: Context) -> &mut u32 {
        &mut self.successors[usize::from(context.0)]
    }

    #[inline]
    pub fn latest(&mut self, tag: u32) -> &mut Parts {
        &mut self.latest[fold(tag) as usize % SLOTS]
    }
}

/// Where in its code the program is.
#[derive(Clone, Copy, Default)]
pub struct Context(u16);

impl Context {
    /// The context after an event. A branch that is `taken` leads elsewhere than one that is not, and all
    /// `Point`s have the tag 0, so they are told apart by what came before.
    #[inline]
    pub fn after(self, tag: u32, taken: bool) -> Context {
        let after_point = self.0.wrapping_add(0x9e37);
        Context(select_unpredictable(tag == 0, after_point, (fold(tag) << 1 | u32::from(taken)) as u16))
    }
}

/// Mixes a tag's kind into its low bits, and leaves neighbouring sites on the same cache lines.
#[inline]
fn fold(tag: u32) -> u32 {
    tag ^ tag >> 15
}

/// An array made on the heap, since it could overflow a small stack.
fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("the length is N"))
}
