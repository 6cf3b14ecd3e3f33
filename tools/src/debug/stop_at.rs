//! The moments that `--stop-at` can name.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use wiretap_history::{History, Position};

/// Where a replay stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopAt {
    /// At this preemption point.
    Point(u64),
    /// At the event that `parse` prints with this position.
    Event(Position),
    /// After this percentage of the run's points.
    Share(f64),
    /// Where the exception that fails the run is first thrown.
    Failure,
}

impl FromStr for StopAt {
    type Err = Error;

    fn from_str(text: &str) -> Result<StopAt> {
        let parsed = match (text.strip_suffix('%'), text.split_once('.')) {
            _ if text == "failure" => Some(StopAt::Failure),
            (Some(share), _) => {
                share.parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(StopAt::Share)
            }
            (None, Some((point, ordinal))) => (point.parse().ok().zip(ordinal.parse().ok()))
                .map(|(point, ordinal)| StopAt::Event(Position { point, ordinal })),
            (None, None) => text.parse().ok().map(StopAt::Point),
        };
        parsed.context("expected a position such as 120.3, a point such as 120, 0% to 100%, or 'failure'")
    }
}

impl StopAt {
    /// This stop as a word of the agent's option `debug`. `find_failure` supplies the word for a failure.
    pub fn for_agent(
        self,
        history: &History,
        find_failure: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        Ok(match self.locate(history)? {
            None => find_failure()?,
            // No thread passes point 0, which is the start.
            Some((0, None)) => "event:0.0".into(),
            Some((point, None)) => format!("point:{point}"),
            Some((point, Some(ordinal))) => format!("event:{point}.{ordinal}"),
        })
    }

    /// The point, and the ordinal if there is one. `None` for the failure, which only a replay can find.
    pub fn locate(self, history: &History) -> Result<Option<(u64, Option<u64>)>> {
        let last = history.schedule().try_fold(0, |_, hand_over| hand_over.map(|entry| entry.point))?;
        let (point, ordinal) = match self {
            StopAt::Failure => return Ok(None),
            StopAt::Point(point) => (point, None),
            StopAt::Event(Position { point, ordinal }) => (point, Some(ordinal)),
            StopAt::Share(share) => (((last as f64 * share / 100.0) as u64).min(last), None),
        };
        // A cut run went on for a while after its last hand-over.
        ensure!(
            point <= last || history.ending().is_none(),
            "cannot stop at point {point}: the run ends at point {last}"
        );
        Ok(Some((point, ordinal)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read() {
        for (text, stop) in [
            ("12", StopAt::Point(12)),
            ("12.30", StopAt::Event(Position { point: 12, ordinal: 30 })),
            ("12.5%", StopAt::Share(12.5)),
            ("failure", StopAt::Failure),
        ] {
            assert_eq!(text.parse::<StopAt>().unwrap(), stop);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["", "-1", "1.", ".1", "1.2.3", "101%", "-1%", "NaN%", "%", "fail", "18446744073709551616"]
        {
            assert!(text.parse::<StopAt>().is_err(), "{text}");
        }
    }
}
