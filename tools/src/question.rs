//! What `parse`, `why` and `stack` have in common: they name moments as `replay --stop-at` does.

use anyhow::{Result, bail};
use wiretap_history::{History, Kinds, Threads};
use wiretap_tools::debug::{self, StopAt};
use wiretap_tools::launch::{Agent, Changes, Replay, find_library};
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
    pub fn locate(&self, stop: StopAt) -> Result<Moment> {
        require_positions(&self.recording)?;
        Moment::of(stop, &self.events, || {
            self.expander.permit(&self.recording, "the places of its throws")?;
            let mut agent = Agent::new(&find_library()?)?;
            agent.set("debug", debug::SEARCH);
            let mut search = Replay::prepare(&self.recording, agent, Changes::default())?;
            console::tell("replaying once, quietly, to find the failure");
            debug::find_failure(&mut search.command)
        })
    }

    /// The moment that `--at` names, or else the end.
    pub fn moment(&self, at: Option<StopAt>) -> Result<Moment> {
        let Some(stop) = at else { return Ok(Moment::End) };
        let moment = self.locate(stop)?;
        moment.require_in(&self.events).map(|()| moment)
    }
}

pub fn require_positions(history: &History) -> Result<()> {
    if history.header().threads == Threads::Parallel {
        let path = history.path().display();
        bail!(NotRecorded(format!(
            "{path} has threads=parallel, so its events have no positions or common order"
        )));
    }
    Ok(())
}
