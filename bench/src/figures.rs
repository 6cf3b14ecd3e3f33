//! Turns measurements into the figures that are reported.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::configuration::Configuration;
use crate::measure::Measurement;
use crate::subject::Subject;

const MILLION: f64 = 1e6;

/// A column of the report. In JSON its name is its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    PlainSeconds,
    Seconds,
    CpuSeconds,
    Ratio,
    CpuRatio,
    MsAdded,
    PeakMb,
    Status,
    RssMbAdded,
    MbWritten,
    ReplayRatio,
    GrowthBytesPerCpuMinute,
    GrowthWithoutInputs,
    MillionRecords,
    NsPerRecord,
    MillionEvents,
    NsPerEvent,
    BytesPerEvent,
    CheckMillionEventsPerSecond,
}

pub type Figures = BTreeMap<Figure, f64>;

/// What the figures of a table have in common.
#[derive(Serialize)]
pub struct Setting {
    pub jdk: u32,
    pub size: String,
    pub is_pinned: bool,
}

pub struct Table {
    pub title: String,
    pub rows: Vec<(String, Figures)>,
}

/// One configuration against the plain run.
pub struct Summary {
    name: String,
    by_group: BTreeMap<Option<&'static str>, Vec<(String, Figures)>>,
}

impl Summary {
    pub fn new(configuration: &Configuration) -> Self {
        Self { name: configuration.to_string(), by_group: BTreeMap::new() }
    }

    pub fn add(&mut self, subject: &Subject, plain: &Measurement, traced: &Measurement) {
        let mut figures = compare(plain, traced);
        if subject.is_start_up() {
            let added = figures[&Figure::Seconds] - figures[&Figure::PlainSeconds];
            figures = Figures::from([(Figure::MsAdded, added * 1e3)]);
        }
        self.by_group.entry(subject.group()).or_default().push((subject.name(), figures));
    }

    pub fn into_table(self) -> Table {
        let mut rows = Vec::new();
        for (group, members) in self.by_group {
            let means = geometric_means(members.iter().map(|(_, figures)| figures));
            rows.extend(members);
            rows.extend(group.map(|group| (format!("geometric mean, {group}"), means)));
        }
        Table { title: self.name, rows }
    }
}

fn compare(plain: &Measurement, traced: &Measurement) -> Figures {
    let (plain_seconds, seconds) = (plain.best_time.as_secs_f64(), traced.best_time.as_secs_f64());
    let ns_added = (seconds - plain_seconds) * 1e9;
    let mut figures = Figures::from([
        (Figure::PlainSeconds, plain_seconds),
        (Figure::Seconds, seconds),
        (Figure::CpuRatio, traced.best_cpu_time.div_duration_f64(plain.best_cpu_time)),
        (Figure::Ratio, seconds / plain_seconds),
        (Figure::RssMbAdded, (traced.peak_rss as f64 - plain.peak_rss as f64) / MILLION),
        (Figure::MbWritten, traced.output.bytes as f64 / MILLION),
    ]);
    if let Some(replay_time) = traced.best_replay_time {
        figures.insert(Figure::ReplayRatio, replay_time.as_secs_f64() / seconds);
    }
    if let Some(growth) = &traced.output.growth {
        let rates = growth.bytes.map(|bytes| bytes * 60.0 / growth.cpu_time.as_secs_f64());
        figures.extend([Figure::GrowthBytesPerCpuMinute, Figure::GrowthWithoutInputs].into_iter().zip(rates));
    }
    if let Some(records) = traced.output.call_records {
        let records = records as f64;
        figures
            .extend([(Figure::MillionRecords, records / MILLION), (Figure::NsPerRecord, ns_added / records)]);
    }
    if let Some(history) = &traced.output.history {
        let events = history.events as f64;
        figures.extend([
            (Figure::MillionEvents, events / MILLION),
            (Figure::NsPerEvent, ns_added / events),
            (Figure::BytesPerEvent, history.bytes as f64 / events),
            (Figure::CheckMillionEventsPerSecond, events / MILLION / history.check_time.as_secs_f64()),
        ]);
    }
    figures
}

/// A column has no geometric mean if one of its values is not positive, as a small difference may be.
fn geometric_means<'a>(rows: impl Iterator<Item = &'a Figures>) -> Figures {
    let mut logarithms = BTreeMap::<Figure, Vec<f64>>::new();
    for (&figure, value) in rows.flatten() {
        logarithms.entry(figure).or_default().push(value.ln());
    }
    logarithms
        .into_iter()
        .filter(|(_, column)| column.iter().all(|logarithm| logarithm.is_finite()))
        .map(|(figure, column)| (figure, (column.iter().sum::<f64>() / column.len() as f64).exp()))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::measure::{History, Output};

    #[test]
    fn costs_are_spread_over_the_events() {
        let run = |seconds, history| Measurement {
            best_time: Duration::from_secs(seconds),
            best_cpu_time: Duration::ZERO,
            best_replay_time: None,
            peak_rss: 0,
            output: Output { history, ..Output::default() },
        };
        let history = History { bytes: 50_000_000, events: 100_000_000, check_time: Duration::from_secs(2) };
        let figures = compare(&run(2, None), &run(3, Some(history)));
        assert_eq!(figures[&Figure::Ratio], 1.5);
        assert_eq!(figures[&Figure::NsPerEvent], 10.0);
        assert_eq!(figures[&Figure::BytesPerEvent], 0.5);
        assert_eq!(figures[&Figure::CheckMillionEventsPerSecond], 50.0);
    }

    #[test]
    fn only_positive_columns_have_a_geometric_mean() {
        let rows = [(2.0, 5.0), (8.0, -1.0)]
            .map(|(ratio, rss)| Figures::from([(Figure::Ratio, ratio), (Figure::RssMbAdded, rss)]));
        let means = geometric_means(rows.iter());
        assert!((means[&Figure::Ratio] - 4.0).abs() < 1e-9);
        assert!(!means.contains_key(&Figure::RssMbAdded));
    }
}
