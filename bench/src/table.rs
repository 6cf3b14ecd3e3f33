//! Prints the report for people: a table for each configuration.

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
    let columns: Vec<Figure> = summary.workloads.values().take(1).flat_map(Figures::keys).copied().collect();
    print_row(&summary.name, columns.iter().map(|&figure| layout(figure).0.to_owned()));
    if !summary.workloads.is_empty() {
        let rows = summary.workloads.iter().map(|(name, figures)| (name.as_str(), figures));
        for (name, figures) in rows.chain([("geometric mean", &summary.geometric_means)]) {
            let cell = |figure: &Figure| match figures.get(figure) {
                Some(value) => format!("{value:.*}", layout(*figure).1),
                None => "-".to_owned(),
            };
            print_row(&format!("  {name}"), columns.iter().map(cell));
        }
    }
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
        Figure::MillionRecords => ("M records", 1),
        Figure::NsPerRecord => ("ns/record", 1),
        Figure::MillionEvents => ("M events", 1),
        Figure::NsPerEvent => ("ns/event", 1),
        Figure::BytesPerEvent => ("B/event", 2),
        Figure::CheckMillionEventsPerSecond => ("check M/s", 0),
    }
}
