//! What is remembered about cells and frames, and for how long.

use std::io::Read;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::nearby::NearbyMap;
use super::rows::{self, Cell, Object, Row};
use crate::Location;
use crate::contexts::Context;

/// Ids are given out in order, so neighbours tend to die together.
const IDS_PER_PAGE: Object = 128;

/// A location in an activation: a full context that has not been looked up yet.
pub type Spot = (Context, Location);

#[derive(Clone, Copy)]
pub struct Write {
    /// The serial number of the latest activation that is credited with a write. The cell is an input of the
    /// activations that began after that one, and of no others.
    pub writer: u64,
    pub spot: Spot,
    /// Whether a nest wants to hear of the next writes.
    pub is_watched: bool,
}

#[derive(Default)]
pub struct Memory {
    pub writes: NearbyMap<Cell, Write>,
    /// The objects that hold variables: a function's frames, and global ones.
    pub roots: NearbyMap<Object, Option<Location>>,
}

/// The last line that mentions each page of ids.
pub struct LastUses(FxHashMap<Object, u64>);

impl LastUses {
    pub fn read(trace: impl Read) -> Result<LastUses> {
        let mut lines = FxHashMap::default();
        rows::read(trace, drop, |line, row| {
            if let Row::Access(access) = row {
                for object in access.receiver.into_iter().chain([access.cell.object]) {
                    lines.insert(object / IDS_PER_PAGE, line);
                }
            }
            Ok(())
        })?;
        Ok(LastUses(lines))
    }

    pub fn is_used_after(&self, object: Object, line: u64) -> bool {
        self.0.get(&(object / IDS_PER_PAGE)).is_some_and(|&last| last > line)
    }
}
