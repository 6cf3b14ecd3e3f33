//! Runs over the elements of an array.

use super::Object;
use super::heap::Record;
use super::watch::{Inquiry, Moment, Relation, Run, Watch};

/// Some arrays hold keys and values in turn.
const WIDEST_STRIDE: u32 = 2;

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
    /// For a series: the lowest and highest index of its runs, and where the first of them began.
    covered: (u32, u32),
    anchor: u32,
}

impl ArrayRun {
    /// `length` elements from `first` on. `value` is the first one, if that is an object.
    #[inline]
    pub fn new(array: Object, record: &Record, first: u32, length: u32, value: Object) -> ArrayRun {
        let last = first.saturating_add(length - 1);
        ArrayRun {
            array,
            contents: (record.inner.or(record.named).map_or(0, |edge| edge.holder), value),
            writes: record.writes,
            first,
            last,
            stride: i32::from(length > 1),
            length,
            covered: (first, last),
            anchor: first,
        }
    }

    /// Whether the same collection has the same first element in a new array, as after it has grown.
    fn is_continued_in(&self, next: &ArrayRun) -> bool {
        self.contents == next.contents && self.contents.0 != 0 && self.contents.1 != 0
    }
}

impl Watch<ArrayRun> {
    /// Takes the read of an element. If it is no step, the result is `Err`, and a new run has to begin.
    #[inline]
    pub fn try_step(&mut self, array: Object, index: u32, moment: Moment) -> Result<Option<Inquiry>, ()> {
        let run = &mut self.run;
        let stride = index.wrapping_sub(run.last) as i32;
        if array != run.array || stride.unsigned_abs() > WIDEST_STRIDE {
            return Err(());
        }
        if stride == 0 {
            self.last_read = moment.now;
            return Ok(None);
        }
        if run.length > 1 && stride != run.stride {
            return Err(());
        }
        (run.last, run.stride, run.length) = (index, stride, run.length + 1);
        run.covered = (index.min(run.first), index.max(run.first));
        Ok(self.step(moment))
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
        let is_rewritten = writes > 1 && writes > self.length / 2;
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
