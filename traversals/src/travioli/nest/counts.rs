//! How many reads each group has in the highest level of a nest.

use super::Sighting;

/// Some reads of a group. Fewer than none are those that a level lacks, of what the one above it had.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub reads: i32,
    pub of_objects: i32,
    pub reached: i32,
}

impl Count {
    pub fn of(sighting: &Sighting, is_reached: bool, reads: i32) -> Count {
        Count {
            reads,
            of_objects: reads * i32::from(!sighting.is_of_variable),
            reached: reads * i32::from(is_reached),
        }
    }

    fn add(&mut self, other: Count) {
        self.reads += other.reads;
        self.of_objects += other.of_objects;
        self.reached += other.reached;
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    here: Count,
    below: Count,
    is_in_use: bool,
}

#[derive(Default)]
pub struct Counts {
    /// What the levels that have ended leave to the open ones, with its groups, in the order of the open ones.
    inherited: Vec<(u32, Count)>,
    /// By group, for the level that is ending.
    sums: Vec<Sum>,
    groups: Vec<u32>,
}

impl Counts {
    /// Where the inheritance of a level that begins now will start.
    pub fn mark(&self) -> u32 {
        self.inherited.len() as u32
    }

    /// Adds to the level that is ending, and unless `is_only_here` to those below.
    #[inline]
    pub fn add(&mut self, group: u32, count: Count, is_only_here: bool) {
        if group as usize >= self.sums.len() {
            self.sums.resize(group as usize + 1, Sum::default());
        }
        let sum = &mut self.sums[group as usize];
        self.groups.extend((!std::mem::replace(&mut sum.is_in_use, true)).then_some(group));
        sum.here.add(count);
        sum.below.add(if is_only_here { Count::default() } else { count });
    }

    /// Ends the level that began at `mark`, and gives `take` each group that has reads in it.
    pub fn end_level(&mut self, mark: u32, mut take: impl FnMut(u32, Count)) {
        for at in mark as usize..self.inherited.len() {
            let (group, count) = self.inherited[at];
            self.add(group, count, false);
        }
        self.inherited.truncate(mark as usize);
        for group in self.groups.drain(..) {
            let Sum { here, below, .. } = std::mem::take(&mut self.sums[group as usize]);
            self.inherited.extend((below.reads > 0).then_some((group, below)));
            if here.reads > 0 {
                take(group, here);
            }
        }
    }

    pub fn clear(&mut self) {
        self.inherited.clear();
    }
}
