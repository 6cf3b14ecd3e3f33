//! Writes the witnesses of a report, for `--proof`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use wiretap_predict::report::Report;
use wiretap_tools::printable;

use crate::destination::{self, Readers};

const FILE_NAME: &str = "wiretap-witnesses.jsonl";

pub fn write(folder: &Path, report: &Report) -> Result<()> {
    let lines = report.findings().filter(|finding| finding.witness.is_some());
    let mut lines =
        lines.map(|finding| printable::json(&json!({"finding": finding, "witness": finding.witness})));
    destination::write(&folder.join(FILE_NAME), Readers::Owner, |out| {
        lines.try_for_each(|line| writeln!(out, "{line}"))
    })
    .map(drop)
}
