//! Moving the type annotations inside a method (JVMS 4.7.20).

use super::relocation::Relocation;
use super::source_tables::move_scope;
use crate::bytes::{Put, Reader};
use crate::{Error, Result};

const LOCAL_VARIABLE: u8 = 0x40;
const RESOURCE_VARIABLE: u8 = 0x41;
const EXCEPTION_PARAMETER: u8 = 0x42;
const INSTANCEOF: u8 = 0x43;
const CAST: u8 = 0x47;
const METHOD_REFERENCE_TYPE_ARGUMENT: u8 = 0x4b;

/// Bounds the recursion over values within values.
const MAX_NESTING: u32 = 64;

/// Writes a `RuntimeVisibleTypeAnnotations` or `RuntimeInvisibleTypeAnnotations` attribute.
///
/// The JVM never reads these, and compilers have got them wrong, so what makes no sense is kept as it is.
pub(super) fn write_type_annotations(table: Reader, relocation: &impl Relocation, out: &mut Vec<u8>) {
    let start = out.len();
    if write_moved(table, relocation, out).is_err() {
        out.truncate(start);
        out.extend_from_slice(table.rest());
    }
}

fn write_moved(mut table: Reader, relocation: &impl Relocation, out: &mut Vec<u8>) -> Result<()> {
    let count = table.u16()?;
    out.put_u16(count);
    for _ in 0..count {
        let position = table.position();
        let target = table.u8()?;
        out.push(target);
        match target {
            LOCAL_VARIABLE | RESOURCE_VARIABLE => {
                let scopes = table.rows::<6>()?;
                out.put_u16(scopes.len() as u16);
                for mut scope in scopes.iter().copied() {
                    move_scope(&mut scope, relocation);
                    out.extend_from_slice(&scope);
                }
            }
            // New handlers come last, so an index into the exception table stays right.
            EXCEPTION_PARAMETER => out.put_u16(table.u16()?),
            INSTANCEOF..=METHOD_REFERENCE_TYPE_ARGUMENT => {
                let offset = table.u16()?;
                out.put_u16(relocation.instruction(offset).unwrap_or(offset));
            }
            _ => return Err(Error::BadAnnotation { position }),
        }
        let unchanged = table;
        if target >= CAST {
            let _type_argument = table.u8()?;
        }
        let path_length = table.u8()?;
        table.take(2 * usize::from(path_length))?;
        skip_annotation(&mut table, 0)?;
        out.extend_from_slice(table.since(unchanged).rest());
    }
    table.expect_end()
}

fn skip_annotation(reader: &mut Reader, depth: u32) -> Result<()> {
    let _type = reader.u16()?;
    (0..reader.u16()?).try_for_each(|_| {
        let _element_name = reader.u16()?;
        skip_value(reader, depth)
    })
}

fn skip_value(reader: &mut Reader, depth: u32) -> Result<()> {
    let position = reader.position();
    match reader.u8()? {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => reader.take(2).map(drop),
        b'e' => reader.take(4).map(drop),
        b'@' if depth < MAX_NESTING => skip_annotation(reader, depth + 1),
        b'[' if depth < MAX_NESTING => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        _ => Err(Error::BadAnnotation { position }),
    }
}

#[cfg(test)]
mod tests {
    use super::super::relocation::Shift;
    use super::*;

    fn shifted(table: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        write_type_annotations(Reader::new(table), &Shift(10), &mut out);
        out
    }

    #[test]
    fn offsets_move_and_nothing_else_does() {
        #[rustfmt::skip]
        let table = |cast: u8, scope: u8| [
            0, 3,
            CAST, 0, cast, 1, /* path */ 1, 3, 0, /* type */ 0, 9, 0, 1,
                0, 8, b'[', 0, 2, b'e', 0, 1, 0, 2, b'@', 0, 9, 0, 0,
            EXCEPTION_PARAMETER, 0, 4, /* path */ 0, /* type */ 0, 9, 0, 0,
            LOCAL_VARIABLE, 0, 1, 0, scope, 0, 5, 0, 1, /* path */ 0, /* type */ 0, 9, 0, 0,
        ];
        assert_eq!(shifted(&table(2, 3)), table(12, 13));
    }

    #[test]
    fn nonsense_is_kept() {
        let table = [0, 2, INSTANCEOF, 0, 1, 0, 0, 9, 0, 0, 0x99];
        assert_eq!(shifted(&table), table);
    }
}
