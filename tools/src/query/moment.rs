//! A moment between two events.

use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::{Serialize, Serializer};
use wiretap_history::{Checkpoint, EventReader, History, Kind, Position};

use crate::debug::StopAt;

/// Where a question looks. The first two are where `replay --stop-at` stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// At this preemption point, before its instruction.
    Point(u64),
    /// At this event, which has happened.
    At(Position),
    /// Just before this event.
    Before(Position),
    /// After the last event.
    End,
}

impl Moment {
    /// The moment that `stop` names in `events`. `find_failure` gives the agent's word for the failure.
    pub fn of(
        stop: StopAt,
        events: &History,
        find_failure: impl FnOnce() -> Result<String>,
    ) -> Result<Moment> {
        Ok(match stop.locate(events)? {
            Some((point, None)) => Moment::Point(point),
            Some((point, Some(ordinal))) => Moment::At(Position { point, ordinal }),
            None => {
                let word = find_failure()?;
                match word.trim_start_matches("throw:").parse() {
                    Ok(StopAt::Event(Position { point, ordinal })) => {
                        Moment::of_throw(events, point, ordinal)?
                    }
                    _ => {
                        anyhow::bail!("the agent named the failure {word:?}, which this release cannot read")
                    }
                }
            }
        })
    }

    /// A throw has no event, but the unwind or catch that follows it has. The agent also counts the throws inside
    /// the JDK, so the last exception of the point stands in for one whose number is too high.
    fn of_throw(events: &History, point: u64, throws_before: u64) -> Result<Moment> {
        let (Checkpoint { mut position, .. }, mut batches) = events_before_point(events, point)?;
        let (mut throws, mut is_in_flight) = (Vec::new(), false);
        while position.point <= point
            && let Some(batch) = batches.next()?
        {
            for event in batch.events {
                let kind = event.kind();
                if position.point == point && matches!(kind, Kind::Unwind | Kind::Catch) && !is_in_flight {
                    throws.push(position);
                }
                is_in_flight = kind == Kind::Unwind || is_in_flight && kind == Kind::Release;
                position.advance(event);
            }
        }
        let throw = throws.get(throws_before as usize).or(throws.last());
        throw.copied().map(Moment::Before).context("the failure's exception passed through no traced method")
    }

    /// The position of the first event that has not happened yet.
    pub fn horizon(self) -> Position {
        match self {
            Moment::Point(point) => Position { point, ordinal: 0 },
            Moment::At(position) => Position { ordinal: position.ordinal.saturating_add(1), ..position },
            Moment::Before(position) => position,
            Moment::End => Position { point: u64::MAX, ordinal: u64::MAX },
        }
    }

    /// Fails if this names an event or point that `events` lacks.
    pub fn require_in(self, events: &History) -> Result<()> {
        let horizon = self.horizon();
        let (Checkpoint { mut position, .. }, mut batches) = events_before_point(events, horizon.point)?;
        let mut reached = position;
        while reached < horizon
            && position.point <= horizon.point
            && let Some(batch) = batches.next()?
        {
            for event in batch.events {
                position.advance(event);
                reached = if position.point <= horizon.point { position } else { reached };
            }
        }
        let Position { point, ordinal: count } = reached;
        ensure!(
            self == Moment::End || point == horizon.point,
            "the run ends at point {point}, before {self}"
        );
        ensure!(
            self == Moment::End || reached >= horizon,
            "there is no {self}: point {point} has {count} events"
        );
        Ok(())
    }
}

/// A checkpoint from before `point` was passed, and the events after it.
pub(super) fn events_before_point(events: &History, point: u64) -> Result<(Checkpoint, EventReader)> {
    Ok(match point.checked_sub(1) {
        Some(point) => events.events_from(Position { point, ordinal: u64::MAX })?,
        None => (Checkpoint::default(), events.events()),
    })
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Moment::Point(point) => write!(f, "point {point}"),
            Moment::At(position) | Moment::Before(position) => write!(f, "position {position}"),
            Moment::End => f.write_str("the end of the run"),
        }
    }
}

/// As `--at` takes it; `null` for the end.
impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Moment::Point(point) => serializer.collect_str(point),
            Moment::At(position) | Moment::Before(position) => serializer.collect_str(position),
            Moment::End => serializer.serialize_none(),
        }
    }
}
