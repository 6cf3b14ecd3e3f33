//! Moving the tables that tie code to its source: lines and local variables (JVMS 4.7.12 to 4.7.14).

use super::relocation::Relocation;
use crate::bytes::{Put, Reader, column, table_size};
use crate::{Code, Instruction, Result};

/// Writes a `LineNumberTable`, followed by the `extra` rows.
pub(super) fn write_lines(
    mut table: Reader,
    extra: &[[u16; 2]],
    relocation: &impl Relocation,
    out: &mut Vec<u8>,
) -> Result<()> {
    let rows = table.rows::<4>()?;
    out.put_u16(table_size(rows.len() + extra.len(), "line numbers")?);
    let start = out.len();
    out.extend_from_slice(rows.as_flattened());
    for row in out[start..].as_chunks_mut::<4>().0 {
        let moved = relocation.source(column(row, 0));
        row[..2].copy_from_slice(&moved.to_be_bytes());
    }
    out.extend(extra.as_flattened().iter().flat_map(|value| value.to_be_bytes()));
    table.expect_end()
}

/// The rows to append so that stack traces stay the same where several rows start at one offset.
///
/// HotSpot gives the first such row to an exact match and the last to the offsets after it. An instruction
/// with code in front no longer matches exactly, so the first row is repeated, and the last moved along.
pub(super) fn tie_breaking_lines(code: &Code, relocation: &impl Relocation) -> Vec<[u16; 2]> {
    let mut extra = Vec::new();
    if code.line_rows().map(|row| column(row, 0)).is_sorted_by(|a, b| a < b) {
        return extra;
    }
    let lines = code.lines();
    for tied in lines.rows.chunk_by(|a, b| a.start == b.start) {
        let [first, .., last] = tied else { continue };
        let Ok(instruction) = Instruction::decode(code.bytes, first.start) else { continue };
        let next = instruction.end();
        let (start, end) = (relocation.source(first.start as u16), relocation.source(next as u16));
        if first.line != last.line && u32::from(end.saturating_sub(start)) != instruction.len() {
            extra.push([start, first.line]);
            let next_has_row = lines.rows.binary_search_by_key(&next, |row| row.start).is_ok();
            if !next_has_row && (next as usize) < code.bytes.len() {
                extra.push([end, last.line]);
            }
        }
    }
    extra
}

/// Writes a `LocalVariableTable` or a `LocalVariableTypeTable`.
pub(super) fn write_variables(
    mut table: Reader,
    relocation: &impl Relocation,
    out: &mut Vec<u8>,
) -> Result<()> {
    let rows = table.rows::<10>()?;
    out.put_u16(rows.len() as u16);
    let start = out.len();
    out.extend_from_slice(rows.as_flattened());
    out[start..].as_chunks_mut::<10>().0.iter_mut().for_each(|row| move_scope(row, relocation));
    table.expect_end()
}

/// Moves the start and the length with which `row` begins.
pub(super) fn move_scope<const N: usize>(row: &mut [u8; N], relocation: &impl Relocation) {
    let end = relocation.source(column(row, 0).saturating_add(column(row, 1)));
    let start = relocation.source(column(row, 0));
    row[..2].copy_from_slice(&start.to_be_bytes());
    row[2..4].copy_from_slice(&(end - start).to_be_bytes());
}
