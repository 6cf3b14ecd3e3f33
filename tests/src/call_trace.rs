//! PointsTo's call trace, read the way the original Wiretap's users read it.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::Sandbox;

/// Requires a thread's records in `folder`: `>` and `<` with an instruction before and after a call, or an entered
/// method. `expected` has one on each line, indented at will.
pub fn require(sandbox: &Sandbox, folder: &str, thread: u32, expected: &str) -> Result<()> {
    let methods = sandbox.lines(format!("{folder}/methods.txt"))?;
    let instructions = sandbox.lines(format!("{folder}/instructions.txt"))?;
    let bytes = fs::read(sandbox.path(format!("{folder}/pointsto/{thread}.bin")))?;
    let (records, rest) = bytes.as_chunks::<5>();
    ensure!(rest.is_empty(), "the trace ends inside a record");
    let describe = |&[tag, id @ ..]: &[u8; 5]| {
        let (mark, names) = match tag {
            0 => ("> ", &instructions),
            1 => ("< ", &instructions),
            2 => ("", &methods),
            _ => bail!("unknown tag {tag}"),
        };
        let id = u32::from_be_bytes(id);
        Ok(format!("{mark}{}", names.get(id as usize).with_context(|| format!("no name for {mark}{id}"))?))
    };
    let found = records.iter().map(describe).collect::<Result<Vec<_>>>()?;
    let expected = expected.trim().lines().map(str::trim);
    ensure!(found.iter().eq(expected), "thread {thread} has the trace\n{}", found.join("\n"));
    Ok(())
}
