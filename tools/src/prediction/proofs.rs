//! Writes the witnesses of a report, for `--proof`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use wiretap_predict::report::Report;
use wiretap_tools::printable;

const FILE_NAME: &str = "wiretap-witnesses.jsonl";

pub fn write(folder: &Path, report: &Report) -> Result<()> {
    let path = folder.join(FILE_NAME);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut out =
            BufWriter::new(File::options().write(true).create(true).truncate(true).mode(0o600).open(&path)?);
        for finding in report.findings().filter(|finding| finding.witness.is_some()) {
            writeln!(out, "{}", printable::json(&json!({"finding": finding, "witness": finding.witness})))?;
        }
        out.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
