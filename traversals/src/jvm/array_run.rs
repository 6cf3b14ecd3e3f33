//! Runs over the elements of an array.

use super::Object;
use super::heap::Heap;
use super::watch::{Inquiry, Moment, Relation, Run, Watch};

/// Some arrays hold keys and values in turn.
const WIDEST_STRIDE: u32 = 2;
/// The lengths at which a run notes what it has read so far.
const CHECKPOINTS: [u32; 3] = [2, 8, 32];

#[derive(Clone, Copy, Default)]
pub struct ArrayRun {
    array: Object,
    /// The collection that holds the array, and the first object that was read. Either is 0 if there is none.
    contents: (Object, Object),
    /// How often the array had been written when the run began.
    writes: u32,
    first: u32,
    last: u32,
    stride: i32,
    length: u32,
    /// A hash of the values, and what it was at each checkpoint.
    digest: u32,
    checkpoints: [Option<u32>; CHECKPOINTS.len()],
    /// For a series: the lowest and highest index of its runs, and where the first of them began.
    covered: (u32, u32),
    anchor: u32,
}

/// A read of one element, or a copy of several.
pub struct ArrayRead {
    pub array: Object,
    pub index: u32,
    pub count: u32,
    /// The bits of the one element, and the object that they stand for, if any.
    pub value: (u64, Object),
}

impl ArrayRun {
    #[inline]
    fn begin(
        &ArrayRead { array, index, count, value: (bits, object) }: &ArrayRead,
        heap: &mut Heap,
        moment: Moment,
    ) -> ArrayRun {
        let (record, last) = (heap.touch(array, moment.now), index.saturating_add(count - 1));
        ArrayRun {
            array,
            contents: (record.inner.or(record.named).map_or(0, |edge| edge.holder), object),
            writes: record.writes,
            first: index,
            last,
            stride: i32::from(count > 1),
            length: count,
            digest: digest(0, bits),
            checkpoints: Default::default(),
            covered: (index, last),
            anchor: index,
        }
    }

    /// Whether `next` has read other values from the same cells.
    fn disagrees_with(&self, next: &ArrayRun) -> bool {
        let mut checkpoints = self.checkpoints.iter().zip(next.checkpoints);
        self.first == next.first
            && (self.last == next.last && self.digest != next.digest
                || checkpoints
                    .any(|(ours, theirs)| ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs)))
    }

    /// Whether the same collection has the same first element in a new array, as after it has grown.
    fn is_continued_in(&self, next: &ArrayRun) -> bool {
        self.contents == next.contents && self.contents.0 != 0 && self.contents.1 != 0
    }
}

#[inline]
fn digest(so_far: u32, bits: u64) -> u32 {
    (so_far.rotate_left(5) ^ bits as u32 ^ (bits >> 32) as u32).wrapping_mul(0x9e37_79b9)
}

impl Watch<ArrayRun> {
    #[inline]
    pub fn read(&mut self, read: &ArrayRead, heap: &mut Heap, moment: Moment) -> Option<Inquiry> {
        let (run, &ArrayRead { array, index, count, value: (bits, _) }) = (&mut self.run, read);
        let stride = index.wrapping_sub(run.last) as i32;
        let is_near = array == run.array && count == 1 && stride.unsigned_abs() <= WIDEST_STRIDE;
        if is_near && stride == 0 {
            self.last_read = moment.now;
            return None;
        }
        if !is_near || run.length > 1 && stride != run.stride {
            return self.restart(ArrayRun::begin(read, heap, moment), moment);
        }
        (run.last, run.stride, run.length) = (index, stride, run.length.saturating_add(1));
        run.covered = (index.min(run.first), index.max(run.first));
        run.digest = digest(run.digest, bits);
        if let Some(checkpoint) = CHECKPOINTS.iter().position(|&length| length == run.length) {
            run.checkpoints[checkpoint] = Some(run.digest);
        }
        self.step(moment)
    }
}

impl Run for ArrayRun {
    fn length(&self) -> u32 {
        self.length
    }

    fn start(&self) -> Object {
        self.array
    }

    fn may_repeat(&self, next: &ArrayRun) -> bool {
        self.array == next.array || self.is_continued_in(next)
    }

    /// Runs belong together if they share their start, as searches do, or their end, as in `for j in i..n`. A
    /// sliding window shares neither.
    #[inline]
    fn absorb(&mut self, next: &ArrayRun) -> Relation {
        if !self.may_repeat(next) {
            // One call of the JDK may run an outer and an inner loop through the same instruction.
            return if next.length == 1 && self.length > 1 { Relation::Aside } else { Relation::Unrelated };
        }
        let ((low, high), (next_low, next_high)) = (self.covered, next.covered);
        let is_replaced = self.array != next.array;
        let writes = if is_replaced { 0 } else { next.writes.wrapping_sub(self.writes) };
        // Native code and most of the JDK fill a buffer without an event.
        let is_refilled = writes == 0 && self.disagrees_with(next);
        let is_rewritten = is_refilled || writes > 1 && writes > self.length / 2;
        // A table that doubles and is copied each time costs linear time.
        let is_outgrown = is_replaced && next.length > self.length + self.length / 4 + 1;
        if is_rewritten || is_outgrown || next_high < low || next_low > high {
            return Relation::Unrelated;
        }
        if ![self.anchor, self.first].contains(&next.first) && next.last != self.last {
            let is_inside = low <= next_low && next_high <= high && next.length < self.length;
            return if is_inside { Relation::Aside } else { Relation::Unrelated };
        }
        let overlap = (high.min(next_high) - low.max(next_low)) / next.stride.unsigned_abs().max(1) + 1;
        let (length, covered) = (self.length.max(next.length), (low.min(next_low), high.max(next_high)));
        *self = ArrayRun { length, covered, anchor: self.anchor, ..*next };
        Relation::Repeats(overlap.saturating_sub(writes))
    }
}
