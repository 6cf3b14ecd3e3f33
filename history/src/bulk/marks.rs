//! A bit for each item of a list.

/// How many items are marked or picked at a time.
pub const GROUP: usize = u64::BITS as usize;

const MOST_GROUPS: usize = 64;

/// Says which items of a list, of at most 4,096, are wanted.
pub struct Marks {
    /// Little-endian, with no bit set beyond the last item's.
    groups: [[u8; GROUP / 8]; MOST_GROUPS],
    items: usize,
}

impl Default for Marks {
    fn default() -> Marks {
        Marks { groups: [[0; GROUP / 8]; MOST_GROUPS], items: 0 }
    }
}

impl Marks {
    /// Marks a list of this many `items`, with the bits that `mark` gives for the group that starts at each place.
    #[inline(always)]
    pub fn fill(&mut self, items: usize, mut mark: impl FnMut(usize) -> u64) {
        for (number, group) in self.groups[..items.div_ceil(GROUP)].iter_mut().enumerate() {
            let surplus = ((number + 1) * GROUP).saturating_sub(items);
            *group = (mark(number * GROUP) & u64::MAX >> surplus).to_le_bytes();
        }
        self.items = items;
    }

    /// Undoes [`bytes`](Self::bytes), for this many `items`.
    pub fn fill_from(&mut self, items: usize, bytes: &[u8]) {
        self.groups.as_flattened_mut()[..bytes.len()].copy_from_slice(bytes);
        if let Some(last) = self.groups.get_mut(items / GROUP) {
            *last = (u64::from_le_bytes(*last) & !(u64::MAX << (items % GROUP))).to_le_bytes();
        }
        self.items = items;
    }

    /// The bits, lowest first.
    pub fn bytes(&self) -> &[u8] {
        &self.groups.as_flattened()[..self.items.div_ceil(8)]
    }

    /// The bits of each group.
    #[inline(always)]
    pub fn groups(&self) -> impl Iterator<Item = u64> {
        self.groups[..self.items.div_ceil(GROUP)].iter().map(|&group| u64::from_le_bytes(group))
    }

    /// How many items are marked.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.groups().map(|bits| bits.count_ones() as usize).sum()
    }

    /// The place of the last marked item.
    pub fn last(&self) -> Option<usize> {
        let number = self.groups[..self.items.div_ceil(GROUP)].iter().rposition(|&group| group != [0; 8])?;
        Some(number * GROUP + u64::from_le_bytes(self.groups[number]).ilog2() as usize)
    }
}
