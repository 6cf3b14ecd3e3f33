//! Tables in native memory that are far larger than the part in use.
#![allow(unsafe_code)]

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Zeroed memory for the rest of the run, of which only the pages in use become resident.
///
/// # Safety
/// A `T` of all zeros is valid.
pub unsafe fn zeroed<T>(count: usize) -> &'static [T] {
    // SAFETY: the caller's promise is the same.
    unsafe { try_zeroed(count) }.expect("room for a table")
}

/// As [`zeroed`], or `None` if the process may have no more. The allocator would touch the pages of a small table.
///
/// # Safety
/// A `T` of all zeros is valid.
pub unsafe fn try_zeroed<T>(count: usize) -> Option<&'static [T]> {
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
    // SAFETY: the mapping is new and never removed, a page is aligned for any `T`, and the caller vouches for zeros.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), count * size_of::<T>(), access, flags, -1, 0);
        (start != libc::MAP_FAILED).then(|| std::slice::from_raw_parts(start.cast(), count))
    }
}

/// Gives back the memory of a table's entries whose threads have all ended. Thread ids only rise, so it is seldom
/// needed again.
pub struct Tenants {
    /// The addresses of the entries.
    table: Range<usize>,
    entry_bytes: usize,
    /// How many live threads have an entry in each block, by its address.
    by_block: FxHashMap<usize, usize>,
}

impl Tenants {
    /// A multiple of every page size.
    const BLOCK_BYTES: usize = 1 << 16;
    /// The entries of threads that may have started before the agent.
    const UNCOUNTED: usize = 1 << 11;

    /// # Safety
    /// The table is from [`zeroed`], and an entry that has no tenant may turn into zeros at any moment.
    pub unsafe fn of<T>(table: &'static [T]) -> Tenants {
        let Range { start, end } = table.as_ptr_range();
        Tenants {
            table: start as usize..end as usize,
            entry_bytes: size_of::<T>(),
            by_block: FxHashMap::default(),
        }
    }

    fn block_of(&self, index: usize) -> Option<usize> {
        let address = |index| self.table.start + index * self.entry_bytes;
        let block = address(index) & !(Self::BLOCK_BYTES - 1);
        (address(Self::UNCOUNTED) <= block && block + Self::BLOCK_BYTES <= self.table.end).then_some(block)
    }

    pub fn arrive(&mut self, index: usize) {
        let Some(block) = self.block_of(index) else { return };
        if !self.by_block.contains_key(&block) {
            for (vacant, _) in self.by_block.extract_if(|_, threads| *threads == 0) {
                // SAFETY: the block lies within the table, and no live thread has an entry there.
                unsafe { libc::madvise(vacant as *mut _, Self::BLOCK_BYTES, libc::MADV_DONTNEED) };
            }
        }
        *self.by_block.entry(block).or_default() += 1;
    }

    pub fn leave(&mut self, index: usize) {
        if let Some(threads) = self.block_of(index).and_then(|block| self.by_block.get_mut(&block)) {
            *threads = threads.saturating_sub(1);
        }
    }
}
