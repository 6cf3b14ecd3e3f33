//! Reads `trace.csv`. No field is ever quoted, so a row is split at its commas.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use crate::Location;

const CHUNK: u64 = 1 << 18;
const LONGEST_ROW: usize = 1 << 20;

/// The id of an object or a frame. As a value, 0 is anything that is no object.
pub type Object = u32;
/// An array index, or a string counted back from -1.
pub type Name = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub object: Object,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    /// Gives a parameter its value.
    Bind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub action: Action,
    pub location: Location,
    pub cell: Cell,
    /// The object that was asked, which may have inherited the cell; `None` for a variable.
    pub receiver: Option<Object>,
    pub value: Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Access(Access),
    Call { site: Location, function: Location, frame: Object },
    End,
}

/// Gives `visit` each row and its line number, and `progress` the count of bytes so far.
pub fn read(
    file: impl Read,
    mut progress: impl FnMut(u64),
    mut visit: impl FnMut(u64, Row) -> Result<()>,
) -> Result<()> {
    let mut file = wiretap_text::decode(file);
    let (mut buffer, mut number, mut bytes) = (Vec::new(), 0, 0);
    let (mut has_rows, mut first_other) = (false, None);
    loop {
        let fresh = file.by_ref().take(CHUNK).read_to_end(&mut buffer)?;
        if fresh == 0 {
            buffer.push(b'\n');
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer) {
            number += 1;
            let line = buffer[start..end].trim_ascii();
            if let [letter @ (b'R' | b'W' | b'D' | b'G' | b'P' | b'C' | b'E'), b',', fields @ ..] = line {
                if !has_rows {
                    ensure!(
                        !line.contains(&b'\r'),
                        "line {number} ends in a lone CR; lines must end in LF or CRLF"
                    );
                    has_rows = true;
                }
                let Some(row) = Fields(fields).row(*letter) else {
                    bail!("line {number}: a field is missing, or is no 32-bit number");
                };
                if let Err(error) = visit(number, row) {
                    bail!("line {number}: {error:#}");
                }
            } else {
                ensure!(!line.contains(&0), "line {number} is not UTF-8 text");
                first_other =
                    first_other.or((!matches!(line, [] | [b'A'..=b'Z', b',', ..])).then_some(number));
            }
            start = end + 1;
        }
        if fresh == 0 {
            let Some(number) = first_other.filter(|_| !has_rows) else { return Ok(()) };
            bail!(
                "line {number} is no row such as R,1,9,3,-1,5,O, with commas and no quotes, nor is any other"
            );
        }
        buffer.drain(..start);
        ensure!(buffer.len() <= LONGEST_ROW, "line {} is longer than {LONGEST_ROW} bytes", number + 1);
        bytes += fresh as u64;
        progress(bytes);
    }
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    #[inline]
    fn row(mut self, letter: u8) -> Option<Row> {
        let location = self.location()?;
        let (action, receiver) = match letter {
            b'R' => (Action::Read, None),
            b'W' => (Action::Write, None),
            b'D' => (Action::Bind, None),
            b'G' => (Action::Read, Some(self.number()?)),
            b'P' => (Action::Write, Some(self.number()?)),
            b'C' => {
                let (function, _closure, frame) = (self.location()?, self.number::<i64>()?, self.number()?);
                return Some(Row::Call { site: location, function, frame });
            }
            _ => return Some(Row::End),
        };
        let cell = Cell { object: self.number()?, name: self.number()? };
        let value = match self.0 {
            [.., b',', b'O'] => self.number()?,
            [.., b',', _] => 0,
            _ => return None,
        };
        Some(Row::Access(Access { action, location, cell, receiver, value }))
    }

    #[inline(always)]
    fn location(&mut self) -> Option<Location> {
        Some(Location(self.number()?, self.number()?))
    }

    #[inline(always)]
    fn number<T: TryFrom<i64>>(&mut self) -> Option<T> {
        const MOST_DIGITS: usize = 18;
        let (sign, text) = if let [b'-', digits @ ..] = self.0 { (-1, digits) } else { (1, self.0) };
        let (mut value, mut length) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = text.get(length)
            && length < MOST_DIGITS
        {
            value = value * 10 + i64::from(digit - b'0');
            length += 1;
        }
        self.0 = match &text[length..] {
            [b',', rest @ ..] | rest @ [] if length > 0 => rest,
            _ => return None,
        };
        T::try_from(sign * value).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<Row>, String> {
        let mut rows = Vec::new();
        let outcome = read(text.as_bytes(), drop, |_, row| {
            rows.push(row);
            Ok(())
        });
        outcome.map(|()| rows).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn line_ends_blanks_and_other_letters_change_nothing() {
        let plain = rows("C,-1,-1,1,9,3,5\nG,1,17,7,9,-2,11,O\nE,1,25,1.5,P\n").unwrap();
        let cell = Cell { object: 9, name: -2 };
        let access =
            Access { action: Action::Read, location: Location(1, 17), cell, receiver: Some(7), value: 11 };
        assert_eq!(plain[1..], [Row::Access(access), Row::End]);
        assert_eq!(
            rows("\u{feff}C,-1,-1,1,9,3,5 \r\n\r\nX,1\nG,1,17,7,9,-2,11,O\r\nE,1,25,1.5,P"),
            Ok(plain)
        );
    }

    #[test]
    fn a_table_in_another_form_is_not_taken_for_an_empty_one() {
        for text in ["\nE;1;25;1.5;P\n", "\nE\t1\t25\t1.5\tP\n", "\n\"E\",\"1\",\"25\",\"1.5\",\"P\"\n"] {
            assert!(rows(text).unwrap_err().starts_with("line 2 is no row such as"), "{text}");
        }
        let error = rows("C,-1,-1,1,9,3,5,\rE,1,25,1.5,P\r").unwrap_err();
        assert_eq!(error, "line 1 ends in a lone CR; lines must end in LF or CRLF");
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        for bad in ["R,1,2,3,4", "R,1,2,3,4,5", "R,1,x,3,4,5,P", "R,1,2,-3,4,5,P", "W,1,2,99999999999,4,5,P"]
        {
            assert_eq!(
                rows(&format!("\n{bad}\n")).unwrap_err(),
                "line 2: a field is missing, or is no 32-bit number"
            );
        }
        assert_eq!(rows(&"R".repeat(2 * LONGEST_ROW)).unwrap_err(), "line 1 is longer than 1048576 bytes");
    }
}
