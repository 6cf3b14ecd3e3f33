//! The code that a caller wants inserted into a method.

use std::ops::Range;

/// Code to insert into one method. Reuse it, with [`clear`](Self::clear), to keep its buffers.
///
/// Inserted code must be straight-line, and leave the stack and the locals as it found them. Calls of
/// [`before`](Self::before) and [`after`](Self::after) come in ascending order of offset, and in that order
/// for one offset. Repeated calls for one place append.
#[derive(Clone, Debug, Default)]
pub struct Splice {
    /// The most stack slots that any of the inserted code adds.
    pub extra_stack: u16,
    /// How many `int` locals to add after the method's own. The [`entry`](Self::entry) code must set them all.
    pub added_locals: u16,
    /// Lets the [`on_throw`](Self::on_throw) code load local 0, as an `Object`. For instance methods other than
    /// constructors that never store into that local.
    pub on_throw_reads_this: bool,
    pub(super) shortcut: Vec<u8>,
    pub(super) latched: Vec<u8>,
    pub(super) entry: Vec<u8>,
    pub(super) on_throw: Vec<u8>,
    pub(super) insertions: Vec<Insertion>,
    /// The code of all the insertions.
    pub(super) inserted: Vec<u8>,
}

/// The code around one instruction, as ranges of [`Splice::inserted`].
#[derive(Clone, Debug)]
pub(super) struct Insertion {
    pub offset: u32,
    pub before: Range<usize>,
    pub after: Range<usize>,
}

impl Splice {
    /// Forgets all the code, and resets the public fields.
    pub fn clear(&mut self) {
        self.extra_stack = 0;
        self.added_locals = 0;
        self.on_throw_reads_this = false;
        self.shortcut.clear();
        self.latched.clear();
        self.entry.clear();
        self.on_throw.clear();
        self.insertions.clear();
        self.inserted.clear();
    }

    /// Whether there is nothing to insert.
    pub fn is_empty(&self) -> bool {
        self.shortcut.is_empty()
            && self.latched.is_empty()
            && self.entry.is_empty()
            && self.on_throw.is_empty()
            && self.inserted.is_empty()
    }

    /// Runs first of all, in a method that returns a `Class`. The code pushes a `Class`, which the method
    /// then returns at once, or null to carry on.
    pub fn shortcut(&mut self, bytes: &[u8]) {
        self.shortcut.extend_from_slice(bytes);
    }

    /// Runs before the [`entry`](Self::entry) code, and like it, but behind a [`latch`](crate::latch).
    pub fn latched(&mut self, bytes: &[u8]) {
        self.latched.extend_from_slice(bytes);
    }

    /// Runs once on entry: jumps to offset 0 skip it. No handler covers it, and it has the line of offset 0.
    pub fn entry(&mut self, bytes: &[u8]) {
        self.entry.extend_from_slice(bytes);
    }

    /// Runs before the instruction at `offset`, however that is reached, with its line and its handlers.
    pub fn before(&mut self, offset: u32, bytes: &[u8]) {
        if self.insertions.last().is_none_or(|last| last.offset != offset || !last.after.is_empty()) {
            self.open(offset);
        }
        if let Some(last) = self.append(bytes) {
            last.before.end = last.after.end;
            last.after.start = last.after.end;
        }
    }

    /// Runs when the instruction at `offset` falls through, and is dropped if it never can.
    ///
    /// It has that instruction's line but the next one's handlers. So code after `monitorenter` is inside the
    /// range that releases the monitor, and code after `monitorexit` outside it, as the JIT compilers demand.
    pub fn after(&mut self, offset: u32, bytes: &[u8]) {
        if self.insertions.last().is_none_or(|last| last.offset != offset) {
            self.open(offset);
        }
        self.append(bytes);
    }

    /// Runs when an exception is about to leave the method. The exception is on the stack, and is rethrown
    /// afterwards. The code may read only the added locals, but see `on_throw_reads_this`.
    ///
    /// The entry code is not covered. Nor, in a constructor, is what the verifier lets no one handler cover:
    /// the `super()` or `this()` call, dead code, and code before that call which has moved `this` to
    /// another local.
    pub fn on_throw(&mut self, bytes: &[u8]) {
        self.on_throw.extend_from_slice(bytes);
    }

    fn open(&mut self, offset: u32) {
        let end = self.inserted.len();
        self.insertions.push(Insertion { offset, before: end..end, after: end..end });
    }

    /// Extends the latest insertion, and returns it.
    fn append(&mut self, bytes: &[u8]) -> Option<&mut Insertion> {
        self.inserted.extend_from_slice(bytes);
        let last = self.insertions.last_mut()?;
        last.after.end = self.inserted.len();
        Some(last)
    }
}
