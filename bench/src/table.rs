//! Prints a table, for people or as JSON.

use std::collections::BTreeSet;

use serde_json::json;

use crate::figures::{Figure, Setting, Table};

const LABEL_WIDTH: usize = 30;
const COLUMN_WIDTH: usize = 10;

pub fn print(setting: &Setting, table: &Table, is_json: bool) {
    if table.rows.is_empty() {
        return;
    }
    if is_json {
        println!("{}", json!({"setting": setting, "title": table.title, "rows": table.rows}));
        return;
    }
    let cores = if setting.is_pinned { ", one core" } else { "" };
    println!("\n{} (JDK {}, {}{cores})", table.title, setting.jdk, setting.size);
    let columns: BTreeSet<Figure> =
        table.rows.iter().flat_map(|(_, figures)| figures.keys()).copied().collect();
    print_row("", columns.iter().map(|&figure| layout(figure).0.to_owned()));
    for (name, figures) in &table.rows {
        let cell = |figure: &Figure| match figures.get(figure) {
            Some(value) => format!("{value:.*}", layout(*figure).1),
            None => "-".to_owned(),
        };
        print_row(name, columns.iter().map(cell));
    }
}

fn print_row(label: &str, cells: impl Iterator<Item = String>) {
    let cells: String = cells.map(|cell| format!(" {cell:>COLUMN_WIDTH$}")).collect();
    println!("{label:LABEL_WIDTH$}{cells}");
}

/// A figure's heading and its number of decimals.
fn layout(figure: Figure) -> (&'static str, usize) {
    match figure {
        Figure::PlainSeconds => ("plain s", 2),
        Figure::Seconds => ("seconds", 2),
        Figure::CpuSeconds => ("CPU s", 2),
        Figure::CpuRatio => ("CPU ratio", 2),
        Figure::MsAdded => ("+ms", 1),
        Figure::PeakMb => ("peak MB", 0),
        Figure::Status => ("status", 0),
        Figure::Ratio => ("ratio", 3),
        Figure::RssMbAdded => ("RSS +MB", 0),
        Figure::MbWritten => ("wrote MB", 2),
        Figure::ReplayRatio => ("replay/rec", 3),
        Figure::GrowthBytesPerCpuMinute => ("B/CPU min", 0),
        Figure::GrowthWithoutInputs => ("no inputs", 0),
        Figure::MillionRecords => ("M records", 1),
        Figure::NsPerRecord => ("ns/record", 1),
        Figure::MillionEvents => ("M events", 1),
        Figure::NsPerEvent => ("ns/event", 1),
        Figure::BytesPerEvent => ("B/event", 2),
        Figure::CheckMillionEventsPerSecond => ("check M/s", 0),
    }
}
