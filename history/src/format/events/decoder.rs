//! Turns a block's payload back into events.

use super::Differences;
use super::changes::Changes;
use super::operands::{Holders, Operands};
use super::path::Path;
use crate::bulk::kernels::accelerated;
use crate::bulk::{Aligned, Columns, Marks, Places, STRETCH};
use crate::error::Flaw;
use crate::format::wire::Cursor;
use crate::{Batch, Event};

/// Reads the stretches of one block after another.
pub struct Decoder {
    path: Box<Path>,
    operands: Operands,
    changes: Box<Changes>,
    columns: Columns,
    marks: Marks,
    differences: Box<Aligned<Differences>>,
    holders: [Places; 2],
    places: Places,
}

impl Decoder {
    pub fn new() -> Decoder {
        Decoder {
            path: Box::new(Path::new()),
            operands: Operands::new(),
            changes: Box::new(Changes::new()),
            columns: Columns::default(),
            marks: Marks::default(),
            differences: Box::new(Aligned([0; 3 * STRETCH])),
            holders: Default::default(),
            places: Places::default(),
        }
    }

    /// Starts a new block.
    pub fn clear(&mut self) {
        self.path.forget();
        self.operands.forget();
        self.changes.forget();
    }

    /// Reads the block's next stretch into the start of `room`.
    pub fn read<'a>(&mut self, from: &mut Cursor, room: &'a mut [Event; STRETCH]) -> Result<Batch<'a>, Flaw> {
        let Decoder { path, operands, changes, columns, marks, differences, holders, places } = self;
        let (thread, len): (_, usize) = (from.number()?, from.number()?);
        let events = room
            .get_mut(..len)
            .filter(|_| len > 0)
            .ok_or(Flaw::Damaged("a stretch's length is impossible"))?;
        path.decode(from, events, columns, places)?;
        let holders = Holders::find(&columns.codes, len, marks, holders);
        accelerated(|| changes.decode(from, differences, holders.differences(), places))?;
        operands.add(&holders, differences, events);
        Ok(Batch { thread, events })
    }
}
