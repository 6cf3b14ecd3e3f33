//! What `parse`, `why` and `stack` have in common: they name moments as `replay --stop-at` does.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use wiretap_history::{History, Kinds, Position, Threads};
use wiretap_tools::debug::{self, StopAt};
use wiretap_tools::launch::Changes;
use wiretap_tools::query::Moment;

use crate::expansion::{Expander, NotRecorded, Request};
use crate::{console, source};

/// A recording and its events.
pub struct Question {
    pub recording: History,
    pub events: History,
    pub expander: Expander,
}

impl Question {
    /// Gets every kind of event that counts towards a position. A cut is told first, as it may be why the question fails.
    pub fn about(recording: History, expander: Expander) -> Result<Question> {
        require_positions(&recording)?;
        source::warn_if_cut(&recording);
        Ok(Question {
            events: expander.events(&recording, &Request::of(Kinds::HISTORY))?,
            recording,
            expander,
        })
    }

    /// The moment that `stop` names, which the run may lack.
    fn locate(&self, stop: StopAt) -> Result<Moment> {
        require_positions(&self.recording)?;
        Moment::of(stop, &self.events, || {
            self.expander.permit(&self.recording, "the places of its throws")?;
            debug::find_failure(debug::prepare_search(&self.recording, Changes::default())?, |text| {
                console::tell(text)
            })
        })
    }

    /// The events that `--from` and `--to` include.
    pub fn range(&self, from: Option<StopAt>, to: Option<StopAt>) -> Result<Range<Position>> {
        let start = match from.map(|from| self.locate(from)).transpose()? {
            Some(Moment::At(position)) => position,
            moment => moment.map(Moment::horizon).unwrap_or_default(),
        };
        // An end beyond the run's is no mistake, so only what has to be looked up is.
        let end = match to {
            None => Moment::End,
            Some(StopAt::Event(position)) => Moment::At(position),
            Some(StopAt::Point(point)) => Moment::Point(point),
            Some(to) => self.locate(to)?,
        };
        let end = match end {
            Moment::Point(point) => Position { point, ordinal: u64::MAX },
            moment => moment.horizon(),
        };
        if to.is_some() {
            require_positions(&self.events)?;
        }
        ensure!(start < end || from.is_none(), "--from lies after --to");
        Ok(start..end)
    }

    /// The moment that `--at` names, or else the end.
    pub fn moment(&self, at: Option<StopAt>) -> Result<Moment> {
        let Some(stop) = at else { return Ok(Moment::End) };
        let moment = self.locate(stop)?;
        moment.require_in(&self.events).map(|()| moment)
    }
}

fn require_positions(history: &History) -> Result<()> {
    if history.header().threads == Threads::Parallel {
        let path = history.path().display();
        bail!(NotRecorded(format!(
            "{path} has threads=parallel, so its events have no positions or common order"
        )));
    }
    Ok(())
}
