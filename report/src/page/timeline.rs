//! The threads' spans, the monitors that pass between them, and the marks of trouble.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use wiretap_history::{Error, History, Note, SiteId, ThreadId};

use super::{Budget, clipped, name, summary};
use crate::survey::Passage;
use crate::timeline::{Span, Timeline};
use crate::trouble::Trouble;
use crate::{Survey, ThreadNames, frames};

const MOST_LANES: usize = 1000;
const LONGEST_LANE_NAME: usize = 60;
const MOST_SPANS: usize = 50_000;
const MOST_PASSAGES: usize = 8000;
const PLACES: usize = 300_000;
const MARKS: usize = 200_000;

/// The texts of sites, each stored once.
struct Places<'a> {
    survey: Option<&'a Survey>,
    numbers: FxHashMap<SiteId, Option<usize>>,
    texts: Vec<String>,
    budget: Budget,
}

impl Places<'_> {
    fn number(&mut self, site: Option<SiteId>) -> Option<usize> {
        *self.numbers.entry(site?).or_insert_with_key(|&site| {
            let frame = frames::of_site(site, &self.survey?.names)?;
            self.texts.push(self.budget.admit(|| name(&frame.to_string()))?);
            Some(self.texts.len() - 1)
        })
    }
}

pub fn data(history: &History, survey: Option<&Survey>, notes: &[Note]) -> Result<Value, Error> {
    let names = ThreadNames::among(notes);
    let troubles: Vec<_> = notes.iter().filter_map(|note| Trouble::of(note, &names)).collect();
    let mut shown = BTreeSet::from([0]);
    for thread in
        troubles.iter().flat_map(|trouble| trouble.threads).copied().chain(0..MOST_LANES as ThreadId)
    {
        if shown.len() < MOST_LANES {
            shown.insert(thread);
        }
    }
    let timeline = Timeline::of(history, |thread| shown.contains(&thread), MOST_SPANS)?;
    let rows: FxHashMap<ThreadId, usize> = timeline.lanes.keys().copied().zip(0..).collect();
    let mut places =
        Places { survey, numbers: FxHashMap::default(), texts: Vec::new(), budget: Budget(PLACES) };

    let mut lanes = Vec::new();
    for (&thread, lane) in &timeline.lanes {
        let spans = lane.spans.iter().map(|span| {
            let stopped_at = survey.and_then(|survey| survey.place_of(span));
            json!([
                span.start,
                span.main_state() as u8,
                span.point,
                places.number(stopped_at),
                running_share(span)
            ])
        });
        let (spans, end): (Vec<_>, _) = (spans.collect(), lane.spans.last().map_or(0, Span::end));
        let parent = survey.and_then(|survey| rows.get(survey.monitors.parents.get(&thread)?));
        lanes.push(json!({ "thread": thread, "name": clipped(&names.label(thread), LONGEST_LANE_NAME), "spans": spans, "end": end, "parent": parent }));
    }

    let passages = survey.map(|survey| {
        let all = &survey.monitors.passages;
        let some = all.iter().step_by(all.len().div_ceil(MOST_PASSAGES).max(1));
        let items = some.filter_map(|&Passage { object, from, to, site }| {
            let [left, entered] = [from.1, to.1].map(|index| survey.clock.nanos(index) / 1000);
            Some(json!([rows.get(&from.0)?, left, rows.get(&to.0)?, entered, object, places.number(site)]))
        });
        json!({ "total": survey.monitors.passage_count, "items": items.collect::<Vec<_>>() })
    });

    let mut budget = Budget(MARKS);
    let strikes =
        troubles.iter().flat_map(|trouble| trouble.times(&timeline).map(move |time| (trouble, time)));
    let marks = strikes.map_while(|(trouble, (thread, time))| {
        budget.admit(|| json!({ "lane": rows[&thread], "time": time, "trouble": summary::trouble(trouble) }))
    });
    Ok(json!({
        "isAbridged": lanes.len() == MOST_LANES,
        "lanes": lanes,
        "passages": passages,
        "marks": marks.collect::<Vec<_>>(),
        "places": places.texts,
        "gaps": timeline.gaps,
        "last": timeline.last,
        "end": timeline.end,
        "handOvers": timeline.hand_overs,
        "grain": timeline.grain,
    }))
}

/// For merged spans, the percentage of the time in which the thread ran.
fn running_share(span: &Span) -> Option<u64> {
    span.state.is_none().then(|| (span.time[0] as f64 * 100.0 / span.length().max(1) as f64).ceil() as u64)
}
