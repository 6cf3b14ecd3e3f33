//! Source lines (JVMS 4.7.12), looked up as HotSpot does for a stack trace.

use crate::bytes::column;

/// The map from a method's offsets to source lines.
///
/// Where several rows start at one offset, the instruction there has the first row's line, and those that
/// follow have the last row's.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    /// Sorted by `start`, and otherwise in file order.
    pub(crate) rows: Vec<LineRow>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LineRow {
    pub start: u32,
    pub line: u16,
}

impl Lines {
    pub(crate) fn new<'a>(rows: impl Iterator<Item = &'a [u8; 4]>) -> Self {
        let mut rows: Vec<_> =
            rows.map(|row| LineRow { start: column(row, 0).into(), line: column(row, 1) }).collect();
        rows.sort_by_key(|row| row.start);
        Self { rows }
    }

    /// The line of the instruction at `offset`, or 0 if it is unknown.
    pub fn at(&self, offset: u32) -> u16 {
        let (earlier, rest) = self.rows.split_at(self.rows.partition_point(|row| row.start < offset));
        rest.first().filter(|row| row.start == offset).or(earlier.last()).map_or(0, |row| row.line)
    }

    /// The line of the first instruction that has one, or 0 if none has.
    pub fn first(&self) -> u16 {
        self.rows.first().map_or(0, |row| row.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_may_come_in_any_order() {
        let lines = Lines::new([[0, 8, 0, 30], [0, 2, 0, 40]].iter());
        assert_eq!([0, 2, 7, 8, 99].map(|offset| lines.at(offset)), [0, 40, 40, 30, 30]);
        assert_eq!(lines.first(), 40);
    }

    #[test]
    fn an_exact_match_takes_the_first_row_and_later_offsets_the_last() {
        let lines = Lines::new([[0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 3]].iter());
        assert_eq!([lines.at(0), lines.at(1)], [1, 3]);
    }
}
