//! What one run found, or several together.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use wiretap_recorders::rows::{ClassSource, Edge, Fact, Lookup, Row};

use crate::member::Method;
use crate::output::Output;
use crate::text::{self, cannot_read};

const REACHABLE: &str = "reachable.txt";
const FILES: [&str; 5] = [REACHABLE, Edge::FILE, Lookup::FILE, Fact::FILE, ClassSource::FILE];

/// The tables of an output folder. One that was not recorded is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The methods that ran, which include those at the ends of the edges.
    pub methods: Option<BTreeSet<String>>,
    /// The call edges.
    pub calls: Option<BTreeSet<Edge>>,
    /// The classes that were looked up by name.
    pub lookups: Option<BTreeSet<Lookup>>,
    /// The points-to facts.
    pub facts: Option<BTreeSet<Fact>>,
    /// Where the classes came from.
    pub sources: Option<BTreeSet<ClassSource>>,
}

impl Run {
    /// The folders at or under `path` in which a JVM left tables.
    pub fn folders(path: &Path) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(path).with_context(|| cannot_read(path))? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if FILES.contains(&&*name) {
                folders.push(path.to_owned());
            } else if (name.starts_with("jvm-") || name.starts_with("record-")) && entry.file_type()?.is_dir()
            {
                folders.extend(Run::folders(&entry.path())?);
            }
        }
        folders.sort();
        folders.dedup();
        Ok(folders)
    }

    /// Reads an output folder, with those of the JVMs inside it.
    pub fn read(path: &Path) -> Result<Run> {
        let mut all = Run::default();
        for folder in Run::folders(path)? {
            let method = |_, line: &str| match Method::parse(line) {
                Some(_) => Ok(Some(line.to_owned())),
                None => Err(format!("{line:.80} is not a method, spelled as in a/B.<init>:(I)V")),
            };
            let mut run = Run {
                methods: read_lines(&folder.join(REACHABLE), method)?,
                calls: read_table(&folder)?,
                lookups: read_table(&folder)?,
                facts: read_table(&folder)?,
                sources: read_table(&folder)?,
            };
            if let Some(calls) = &run.calls {
                let ends = calls.iter().flat_map(|edge| [&edge.caller, &edge.callee]);
                run.methods.get_or_insert_default().extend(ends.filter(|end| !end.is_empty()).cloned());
            }
            all.unite(run);
        }
        Ok(all)
    }

    /// Adds the rows of `other`. An edge's count is the sum, and is unknown if either is.
    pub fn unite(&mut self, other: Run) {
        unite(&mut self.methods, other.methods);
        unite(&mut self.lookups, other.lookups);
        unite(&mut self.facts, other.facts);
        unite(&mut self.sources, other.sources);
        self.calls = match (self.calls.take(), other.calls) {
            (Some(ours), Some(theirs)) => Some(summed(ours.into_iter().chain(theirs))),
            (ours, theirs) => ours.or(theirs),
        };
    }

    /// Writes the tables as the agent would have.
    pub fn write(&self, path: &Path) -> Result<()> {
        let output = Output::claim(path, &FILES)?;
        if let Some(methods) = &self.methods {
            output.write(REACHABLE, |out| methods.iter().try_for_each(|method| writeln!(out, "{method}")))?;
        }
        write_table(&output, &self.calls)?;
        write_table(&output, &self.lookups)?;
        write_table(&output, &self.facts)?;
        write_table(&output, &self.sources)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.calls.iter().flatten()
    }
}

fn unite<T: Ord>(ours: &mut Option<BTreeSet<T>>, theirs: Option<BTreeSet<T>>) {
    if let Some(mut theirs) = theirs {
        ours.get_or_insert_default().append(&mut theirs);
    }
}

fn summed(edges: impl Iterator<Item = Edge>) -> BTreeSet<Edge> {
    let mut counts = BTreeMap::new();
    for mut edge in edges {
        let count = edge.count.take();
        let sum = counts.entry(edge).or_insert(Some(0u64));
        *sum = sum.zip(count).map(|(sum, count)| sum.saturating_add(count));
    }
    counts.into_iter().map(|(edge, count)| Edge { count, ..edge }).collect()
}

pub(crate) fn read_table<R: Row + Ord>(folder: &Path) -> Result<Option<BTreeSet<R>>> {
    read_lines(&folder.join(R::FILE), |is_first, line| match is_first {
        true if line.starts_with(R::heading().trim_end()) => Ok(None),
        true => Err(format!("expected the columns {}", R::COLUMNS.join(", "))),
        false => R::from_line(line).map(Some),
    })
}

/// `parse` is told whether a line is the first. A last line without its break was torn by a kill, and is dropped.
fn read_lines<T: Ord>(
    path: &Path,
    parse: impl Fn(bool, &str) -> Result<Option<T>, String>,
) -> Result<Option<BTreeSet<T>>> {
    if matches!(path.metadata(), Err(error) if error.kind() == ErrorKind::NotFound) {
        return Ok(None);
    }
    let mut file = text::open(path)?;
    let (mut rows, mut bytes, mut is_first) = (BTreeSet::new(), Vec::new(), true);
    for number in 1.. {
        bytes.clear();
        file.read_until(b'\n', &mut bytes).with_context(|| cannot_read(path))?;
        let Some(line) = bytes.strip_suffix(b"\n") else { break };
        let line = String::from_utf8_lossy(line);
        if !line.trim().is_empty() {
            let row = parse(is_first, line.trim_end_matches('\r'));
            rows.extend(row.map_err(|fault| anyhow!("{}:{number}: {fault}", path.display()))?);
            is_first = false;
        }
    }
    Ok(Some(rows))
}

fn write_table<R: Row>(output: &Output, rows: &Option<BTreeSet<R>>) -> Result<()> {
    let Some(rows) = rows else { return Ok(()) };
    output.write(R::FILE, |out| {
        out.write_all(R::heading().as_bytes())?;
        rows.iter().try_for_each(|row| out.write_all(row.to_line().as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn calling(counts: &[(&str, Option<u64>)]) -> Run {
        let edge = |&(name, count)| Edge { callee: format!("é/A.{name}:()V"), count, ..Edge::default() };
        Run { calls: Some(counts.iter().map(edge).collect()), ..Run::default() }
    }

    #[test]
    fn the_jvms_of_a_folder_are_united() {
        let top = tempfile::tempdir().unwrap();
        calling(&[("f", Some(1)), ("g", Some(2))]).write(top.path()).unwrap();
        calling(&[("f", Some(1))]).write(&top.path().join("jvm-1")).unwrap();
        calling(&[("g", None), ("h", None)]).write(&top.path().join("record-2/jvm-3")).unwrap();
        calling(&[("other", None)]).write(&top.path().join("mine")).unwrap();
        let run = Run::read(top.path()).unwrap();
        assert_eq!(run.calls, calling(&[("f", Some(2)), ("g", None), ("h", None)]).calls);
        assert_eq!(run.methods.unwrap().len(), 3);
    }

    #[test]
    fn a_damaged_row_is_reported_with_its_line() {
        let top = tempfile::tempdir().unwrap();
        fs::write(top.path().join(Lookup::FILE), Lookup::heading() + "\nA.f:()V\tx\t1\tB\n").unwrap();
        let error = Run::read(top.path()).unwrap_err().to_string();
        assert!(error.ends_with("lookups.tsv:3: \"x\" is no value for the column 'offset'"), "{error}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_table_that_is_cut_anywhere_gives_its_whole_rows(length in 0..160usize) {
            let (top, run) = (tempfile::tempdir()?, calling(&[("f", Some(123)), ("g", Some(456)), ("h", None)]));
            run.write(top.path()).unwrap();
            let mut bytes = fs::read(top.path().join(Edge::FILE))?;
            bytes.truncate(length);
            fs::write(top.path().join(Edge::FILE), &bytes)?;
            let rows = bytes.iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
            prop_assert!(Run::read(top.path()).unwrap().edges().eq(run.edges().take(rows)));
        }
    }
}
