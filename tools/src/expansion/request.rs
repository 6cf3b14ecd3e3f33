//! Which events a command needs.

use std::collections::BTreeMap;

use wiretap_history::{History, Kinds};
use wiretap_tools::census::event_kinds;

/// The agent's options that only add kinds of event, and only take some away.
const DETAIL: &str = "detail";
const WIRETAPPERS: &str = "wiretappers";
/// Only takes values away.
const VALUES: &str = "values";

/// Kinds of event, and the agent's options under which a replay gives them.
#[derive(Clone, Debug)]
pub struct Request {
    /// `None` is content with whatever was recorded.
    kinds: Option<Kinds>,
    options: BTreeMap<String, String>,
}

impl Request {
    /// The events that a history has, or else all the plain ones.
    pub fn as_recorded() -> Request {
        Request { kinds: None, options: BTreeMap::new() }
    }

    /// These kinds, for the whole run. The answer may hold others too.
    pub fn of(kinds: Kinds) -> Request {
        Request { kinds: Some(event_kinds(kinds)), options: BTreeMap::new() }
    }

    /// Adds an option for the agent. With `detail`, list the kinds that it adds in [`of`](Self::of): only then
    /// can a history that was made for another request be seen to serve this one.
    pub fn with(mut self, key: &str, value: &str) -> Request {
        self.options.insert(key.into(), value.into());
        self
    }

    pub(super) fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Whether the replay gives every plain event, so that its header says all there is to know about it.
    pub(super) fn leaves_nothing_out(&self) -> bool {
        self.options.keys().all(|key| key == DETAIL)
    }

    /// Whether a given history has all that is needed. A recording that was cut has lost its last events.
    pub(super) fn is_met_by(&self, history: &History) -> bool {
        let is_whole =
            !history.has_first_events_only() && (history.ending().is_some() || history.header().replayed);
        match self.kinds {
            Some(_) => is_whole && self.has_its_kinds_in(history),
            None => event_kinds(history.header().kinds) != Kinds::NONE,
        }
    }

    /// Whether the header of `history` shows that it was recorded with all that this asks for.
    pub(super) fn has_its_kinds_in(&self, history: &History) -> bool {
        let Some(kinds) = self.kinds else { return false };
        let shows_in_kinds = |key: &String| {
            key == WIRETAPPERS
                || key == VALUES
                || key == DETAIL && kinds.without(Kinds::HISTORY) != Kinds::NONE
        };
        kinds.without(history.header().kinds) == Kinds::NONE && self.options.keys().all(shows_in_kinds)
    }
}
