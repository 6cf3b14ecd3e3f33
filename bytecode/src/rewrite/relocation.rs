//! From old offsets to new ones.
//!
//! Inserted code gives an old offset three images, and each table needs the right one:
//!
//! ```text
//! previous instruction | its `after` code | `before` code | instruction
//!                      ^ boundary         ^ label         ^ instruction
//! ```

use crate::{Error, Result};

/// Where the offsets of a method have moved to.
pub(super) trait Relocation {
    /// For the start or the end of a handler's range.
    fn boundary(&self, offset: u16) -> Result<u16>;

    /// For a jump, a frame or the start of a handler.
    fn label(&self, offset: u16) -> Result<u16>;

    /// For something that names the instruction itself.
    fn instruction(&self, offset: u16) -> Result<u16>;

    /// For a source line or a variable's scope. This is the label, except that the entry code belongs to
    /// offset 0, and that any offset will do: the JVM does not insist on sense in these tables.
    fn source(&self, offset: u16) -> u16;
}

/// The relocation of code that moved as a whole.
pub(super) struct Shift(pub u16);

impl Relocation for Shift {
    fn boundary(&self, offset: u16) -> Result<u16> {
        self.label(offset)
    }

    fn label(&self, offset: u16) -> Result<u16> {
        offset.checked_add(self.0).ok_or(Error::NotAnInstruction { offset: offset.into() })
    }

    fn instruction(&self, offset: u16) -> Result<u16> {
        self.label(offset)
    }

    fn source(&self, offset: u16) -> u16 {
        if offset == 0 { 0 } else { offset.saturating_add(self.0) }
    }
}
