//! The handlers that run [`Splice::on_throw`](super::Splice::on_throw) code.
//!
//! A handler's frame says whether `this` is initialised, so a constructor needs a handler for each answer.
//! None may cover the `super()` call itself, which the verifier checks against both.

use std::ops::Range;

use super::layout::{Layout, check_length};
use crate::flow::construction::This;
use crate::{ClassFile, Code, Construction, Handler, Member, Result, op};

/// The handlers that follow a method's own code.
#[derive(Default)]
pub(super) struct CatchAll {
    /// The new rows of the exception table.
    pub rows: Vec<Handler>,
    /// Where each handler starts, and the state of `this` there.
    pub entries: Vec<(u16, This)>,
}

impl CatchAll {
    /// Plans handlers that run `on_throw`: none if that is empty.
    pub fn plan(
        class: &ClassFile,
        method: &Member,
        code: &Code,
        layout: &Layout,
        on_throw: &[u8],
    ) -> Result<Self> {
        let mut plan = Self::default();
        if on_throw.is_empty() {
            return Ok(plan);
        }
        if !class.starts_unborn(method) {
            plan.cover(layout.start..layout.end, This::Born, layout, on_throw)?;
            return Ok(plan);
        }
        let construction = Construction::analyse(class, method, code, layout.instructions)?;
        for (index, (this, gives_birth)) in construction.phases().enumerate() {
            if let Some(this @ (This::Unborn | This::Born)) = this {
                let placement = layout.placements[index];
                let end = if gives_birth { placement.start } else { placement.end };
                plan.cover(layout.boundary_before(index)..end, this, layout, on_throw)?;
            }
        }
        Ok(plan)
    }

    fn cover(&mut self, range: Range<u32>, this: This, layout: &Layout, on_throw: &[u8]) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let handler = match self.entries.iter().find(|entry| entry.1 == this) {
            Some(&(start, _)) => start,
            None => {
                let start = check_length(layout.end as usize + self.length(on_throw))?;
                self.entries.push((start, this));
                start
            }
        };
        let (start, end) = (range.start as u16, range.end as u16);
        match self.rows.last_mut() {
            Some(last) if last.end == start && last.handler == handler => last.end = end,
            _ => self.rows.push(Handler { start, end, handler, catch_type: 0 }),
        }
        Ok(())
    }

    /// How many bytes [`write`](Self::write) writes.
    pub fn length(&self, on_throw: &[u8]) -> usize {
        self.entries.len() * (on_throw.len() + 1)
    }

    pub fn write(&self, on_throw: &[u8], out: &mut Vec<u8>) {
        for _ in &self.entries {
            out.extend_from_slice(on_throw);
            out.push(op::ATHROW);
        }
    }
}
