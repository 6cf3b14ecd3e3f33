//! The tables of a dataset, and how a run's rows are spread over them.

use std::collections::BTreeSet;

use anyhow::{Error, Result};
use wiretap_recorders::rows::{ClassSource, Edge, Fact, Lookup, Row};

use super::Provenance;
use crate::Run;

/// A row as text, without its program. What is absent is empty.
pub type Cells = Vec<String>;

/// A table of a dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is named after its file")]
pub enum Table {
    Methods,
    Calls,
    Lookups,
    Facts,
    Sources,
    /// The last to be put in place, as it marks a dataset.
    Runs,
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Text,
    Integer,
    Real,
    /// Milliseconds since 1970.
    Instant,
}

impl Type {
    /// A name has the same type in every table.
    pub fn of(column: &str) -> Type {
        match column {
            "offset" | "line" | "count" | "index" | "exit_code" | "signal" | "memory" => Type::Integer,
            "seconds" | "timeout" => Type::Real,
            "started" => Type::Instant,
            _ => Type::Text,
        }
    }
}

impl Table {
    pub(crate) const ALL: [Table; 6] =
        [Table::Methods, Table::Calls, Table::Lookups, Table::Facts, Table::Sources, Table::Runs];

    /// The name of its file, without the extension.
    pub fn name(self) -> &'static str {
        match self {
            Table::Methods => "methods",
            Table::Calls => "calls",
            Table::Lookups => "lookups",
            Table::Facts => "facts",
            Table::Sources => "sources",
            Table::Runs => "runs",
        }
    }

    pub(super) fn file(self) -> String {
        format!("{}.parquet", self.name())
    }

    /// The columns after `program`.
    pub(crate) fn columns(self) -> &'static [&'static str] {
        match self {
            Table::Methods => &["method"],
            Table::Calls => Edge::COLUMNS,
            Table::Lookups => Lookup::COLUMNS,
            Table::Facts => Fact::COLUMNS,
            Table::Sources => ClassSource::COLUMNS,
            Table::Runs => Provenance::COLUMNS,
        }
    }

    /// The rows that `run` has for this table, if it was recorded.
    pub(crate) fn rows(self, run: &Run) -> Option<Box<dyn Iterator<Item = Cells> + '_>> {
        fn cells<R: Row>(rows: &Option<BTreeSet<R>>) -> Option<Box<dyn Iterator<Item = Cells> + '_>> {
            Some(Box::new(rows.as_ref()?.iter().map(R::cells)))
        }
        match self {
            Table::Methods => Some(Box::new(run.methods.as_ref()?.iter().map(|method| vec![method.clone()]))),
            Table::Calls => cells(&run.calls),
            Table::Lookups => cells(&run.lookups),
            Table::Facts => cells(&run.facts),
            Table::Sources => cells(&run.sources),
            Table::Runs => None,
        }
    }

    /// The reverse of [`rows`](Self::rows).
    pub(super) fn set_rows(self, run: &mut Run, rows: Vec<Cells>) -> Result<()> {
        fn parsed<R: Row + Ord>(rows: Vec<Cells>) -> Result<Option<BTreeSet<R>>> {
            let row = |cells: Cells| R::from_cells(&cells.iter().map(String::as_str).collect::<Vec<_>>());
            rows.into_iter().map(row).collect::<Result<_, _>>().map(Some).map_err(Error::msg)
        }
        match self {
            Table::Methods => run.methods = Some(rows.into_iter().flatten().collect()),
            Table::Calls => run.calls = parsed(rows)?,
            Table::Lookups => run.lookups = parsed(rows)?,
            Table::Facts => run.facts = parsed(rows)?,
            Table::Sources => run.sources = parsed(rows)?,
            Table::Runs => {}
        }
        Ok(())
    }
}
