//! Finds the lowest activation of a function on a stack, which is what takes the cycles out of a context.

const BUCKETS: usize = 512;
const NONE: u32 = u32::MAX;

struct Lowest {
    function: u32,
    depth: u32,
    next_in_bucket: u32,
}

/// A hash table whose entries leave in the reverse order of their coming, so that both take a few instructions.
pub struct Recursion {
    buckets: Box<[u32; BUCKETS]>,
    entries: Vec<Lowest>,
}

impl Default for Recursion {
    fn default() -> Recursion {
        Recursion { buckets: Box::new([NONE; BUCKETS]), entries: Vec::new() }
    }
}

impl Recursion {
    /// Notes an activation at `depth`. If `function` already runs at `floor` or above, returns at which depth.
    #[inline]
    pub fn enter(&mut self, function: u32, depth: usize, floor: usize) -> Option<usize> {
        let bucket = &mut self.buckets[function as usize % BUCKETS];
        let mut next = *bucket;
        while let Some(entry) = self.entries.get(next as usize)
            && entry.depth as usize >= floor
        {
            if entry.function == function {
                return Some(entry.depth as usize);
            }
            next = entry.next_in_bucket;
        }
        self.entries.push(Lowest { function, depth: depth as u32, next_in_bucket: *bucket });
        *bucket = self.entries.len() as u32 - 1;
        None
    }

    /// Notes the end of the top activation, which is at `depth`.
    #[inline]
    pub fn leave(&mut self, depth: usize) {
        if let Some(entry) = self.entries.pop_if(|entry| entry.depth as usize == depth) {
            self.buckets[entry.function as usize % BUCKETS] = entry.next_in_bucket;
        }
    }
}
