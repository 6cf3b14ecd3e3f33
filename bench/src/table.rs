//! Prints the report for people: a table for each configuration.

use std::collections::BTreeSet;

use crate::figures::{Figure, Figures, Report, Summary};

const LABEL_WIDTH: usize = 16;
const COLUMN_WIDTH: usize = 10;

pub fn print(report: &Report) {
    let cores = if report.pinned { "pinned to one core" } else { "not pinned" };
    println!("JDK {}, size {}, best of {}, {cores}", report.jdk, report.size, report.runs);
    for summary in &report.configurations {
        println!();
        print_summary(summary);
    }
}

fn print_summary(summary: &Summary) {
    let rows = summary.workloads.values().chain(summary.scenarios.values());
    let columns: BTreeSet<Figure> = rows.flat_map(Figures::keys).copied().collect();
    print_row(&summary.name, columns.iter().map(|&figure| layout(figure).0.to_owned()));
    let print_figures = |name: &str, figures: &Figures| {
        let cell = |figure: &Figure| match figures.get(figure) {
            Some(value) => format!("{value:.*}", layout(*figure).1),
            None => "-".to_owned(),
        };
        print_row(&format!("  {name}"), columns.iter().map(cell));
    };
    summary.workloads.iter().for_each(|(name, figures)| print_figures(name, figures));
    if !summary.workloads.is_empty() {
        print_figures("geometric mean", &summary.geometric_means);
    }
    summary.scenarios.iter().for_each(|(name, figures)| print_figures(name, figures));
    if let Some(added) = summary.hello_ms_added {
        print_row("  hello", [format!("{added:+.1} ms")].into_iter());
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
        Figure::Seconds => ("traced s", 2),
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
