//! Every thread's stack and monitors at one moment.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use wiretap_findings::frames::{self, Spot};
use wiretap_findings::{Frame, ThreadNames};
use wiretap_history::{
    self as history, Checkpoint, Event, HandOver, History, Kind, Kinds, Names, ObjectId, Section, ThreadId,
    ThreadState,
};
use wiretap_report::State;

use super::moment::events_before_point;
use super::{Moment, read_each};
use crate::printable::Printable;
use crate::subject::Subject;

/// The live threads at a moment. `docs/questions.md` describes the JSON.
#[derive(Debug, Serialize)]
pub struct Stacks {
    at: Moment,
    threads: Vec<Thread>,
}

#[derive(Debug, Serialize)]
struct Thread {
    thread: ThreadId,
    name: String,
    state: State,
    calling: Option<String>,
    stack: Vec<Frame>,
    locks: Vec<Lock>,
    wants: Option<Wanted>,
    waits_on: Option<ObjectId>,
}

#[derive(Debug, Serialize)]
struct Lock {
    object: ObjectId,
    entered: Option<Frame>,
}

#[derive(Debug, Serialize)]
struct Wanted {
    object: ObjectId,
    owner: Option<ThreadId>,
}

/// Each thread's latest event that says where in the code it is.
type Latest = FxHashMap<ThreadId, Event>;

fn has_place(event: &Event) -> bool {
    Kinds::HISTORY.contains(event.kind()) && Subject::of(event.kind()) != Subject::Absent
}

/// The run at a moment, as far as the events since the last checkpoint tell.
struct Reached {
    now: Checkpoint,
    /// The point at that checkpoint.
    since: u64,
    latest: Latest,
    /// The threads that have had events since the latest point, in order.
    turns: Vec<ThreadId>,
}

impl Reached {
    fn at(moment: Moment, events: &History, names: &Names) -> Result<Reached> {
        let horizon = moment.horizon();
        let (now, mut batches) = events_before_point(events, horizon.point)?;
        let mut reached =
            Reached { since: now.position.point, now, latest: Latest::default(), turns: Vec::new() };
        while let Some(batch) = batches.next()? {
            for event in batch.events {
                if reached.now.position >= horizon {
                    reached.glance_at(moment, batch.thread, event);
                    return Ok(reached);
                }
                // The probe of an exit runs while the frame is still there.
                let leaves = matches!(event.kind(), Kind::Exit | Kind::Unwind | Kind::End);
                reached.pass(
                    batch.thread,
                    event,
                    leaves && moment == Moment::At(reached.now.position),
                    names,
                );
            }
        }
        Ok(reached)
    }

    fn pass(&mut self, thread: ThreadId, event: &Event, stays: bool, names: &Names) {
        self.now.position.advance(event);
        if event.kind() == Kind::Point {
            self.turns.clear();
        }
        if self.turns.last() != Some(&thread) {
            self.turns.push(thread);
        }
        match event.kind() {
            _ if stays => {}
            Kind::End => _ = self.now.threads.remove(&thread),
            _ => self.now.threads.entry(thread).or_default().apply(event, names),
        }
        if !stays && has_place(event) {
            self.latest.insert(thread, *event);
        }
    }

    /// Takes what the first event that has not happened says about the moment.
    fn glance_at(&mut self, moment: Moment, thread: ThreadId, next: &Event) {
        if self.turns.is_empty() || matches!(moment, Moment::Before(_)) {
            self.turns.push(thread);
            self.now.threads.entry(thread).or_default();
        }
        // A point comes before its instruction, whose line is that of the next event.
        let is_next_instruction =
            Subject::of(next.kind()) == Subject::Site && self.turns.last() == Some(&thread);
        if matches!(moment, Moment::Point(_)) && is_next_instruction {
            self.latest.insert(thread, Event::new(Kind::Branch, next.subject()));
        }
    }
}

impl Stacks {
    /// Reads `events` from the checkpoint before `moment`.
    pub fn at(moment: Moment, events: &History, names: &Names) -> Result<Stacks> {
        let Reached { now, since, mut latest, turns } = Reached::at(moment, events, names)?;

        let mut stops: FxHashMap<ThreadId, HandOver> = FxHashMap::default();
        let mut note_stop = |hand_over: HandOver| {
            stops.extend(hand_over.thread.map(|thread| (thread, hand_over)));
            hand_over.next.map(|next| stops.remove(&next));
        };
        let mut schedule = events.turns();
        for &thread in &turns {
            schedule.reach(thread, now.position.point, &mut note_stop)?;
        }
        if moment == Moment::End {
            schedule.finish(&mut note_stop)?;
        }

        let is_in_own_code =
            |state: &ThreadState| matches!(state.stack.frames.last(), Some(history::Frame::Method(_)));
        let unplaced = now
            .threads
            .iter()
            .filter(|(thread, state)| is_in_own_code(state) && !latest.contains_key(thread));
        let stopped_at =
            unplaced.map(|(thread, _)| stops.get(thread).map_or(since, |stop| stop.point.min(since)));
        for (thread, event) in latest_around(stopped_at.collect(), since, events)? {
            latest.entry(thread).or_insert(event);
        }

        let owners: FxHashMap<ObjectId, ThreadId> = (now.threads.iter())
            .flat_map(|(&thread, state)| state.held().map(move |entry| (entry.object, thread)))
            .collect();
        let notes = events.notes()?;
        let thread_names = ThreadNames::among(&notes);
        let describe = |(&thread, state): (&ThreadId, &ThreadState)| {
            let latest = latest.get(&thread).filter(|_| is_in_own_code(state));
            let spot = match latest.map(|event| (event.kind(), event.subject())) {
                Some((Kind::Enter, _)) => Spot::Start,
                Some((kind, site)) if Subject::of(kind) == Subject::Site => Spot::Site(site),
                _ => Spot::Unknown,
            };
            let mut held = BTreeSet::new();
            let outermost = state.held().filter(|entry| held.insert(entry.object));
            let request = latest.filter(|event| event.kind() == Kind::Request);
            Thread {
                thread,
                name: thread_names.get(thread).into(),
                state: stops.get(&thread).map_or(State::Running, |stop| State::after(stop.reason)),
                calling: frames::callee(&state.stack, names),
                stack: frames::of_stack(&state.stack, spot, names),
                locks: outermost
                    .map(|it| Lock { object: it.object, entered: frames::of_site(it.site, names) })
                    .collect(),
                wants: request
                    .map(|event| Wanted { object: event.object, owner: owners.get(&event.object).copied() }),
                waits_on: state.waiting_on,
            }
        };
        Ok(Stacks { at: moment, threads: now.threads.iter().map(describe).collect() })
    }
}

/// Looks for threads' last events around the `points` at which they stopped, in sections that start by `since`.
fn latest_around(points: BTreeSet<u64>, since: u64, events: &History) -> Result<Latest> {
    let mut latest = Latest::default();
    if points.is_empty() {
        return Ok(latest);
    }
    let all = events.sections()?;
    let starts = |index: usize| all.get(index).map_or(u64::MAX, |section| section.position().point);
    // The last of those sections has been read already, up to the moment.
    let earlier = 0..all.partition_point(|section| section.position().point <= since).saturating_sub(1);
    let near = earlier
        .filter(|&index| points.range(starts(index)..=starts(index + 1).max(starts(index))).next().is_some());
    let sections: Vec<Section> = near.map(|index| all[index].clone()).collect();
    let read = |section: &Section| {
        let (mut latest, mut batches) = (Latest::default(), section.events());
        while let Some(batch) = batches.next()? {
            latest.extend(
                batch.events.iter().rfind(|event| has_place(event)).map(|&event| (batch.thread, event)),
            );
        }
        Ok(latest)
    };
    for found in read_each(&sections, read) {
        latest.extend(found?);
    }
    Ok(latest)
}

impl fmt::Display for Stacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.threads.is_empty() {
            true => writeln!(f, "at {}, no thread is alive", self.at),
            false => writeln!(f, "at {}", self.at),
        }?;
        self.threads.iter().try_for_each(|thread| write!(f, "\n{thread}"))
    }
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "t{} \"{}\" {}", self.thread, Printable(&self.name), self.state.name())?;
        match self.wants {
            Some(Wanted { object, owner: Some(owner) }) => {
                writeln!(f, "    wants #{object}, held by t{owner}")?
            }
            Some(Wanted { object, owner: None }) => writeln!(f, "    wants #{object}")?,
            None => {}
        }
        self.waits_on.iter().try_for_each(|object| writeln!(f, "    waits on #{object}"))?;
        for Lock { object, entered } in &self.locks {
            let place = entered.as_ref().map(|frame| format!(", entered at {frame}")).unwrap_or_default();
            writeln!(f, "    holds #{object}{}", Printable(place))?;
        }
        self.calling.iter().try_for_each(|callee| writeln!(f, "    calling {}", Printable(callee)))?;
        self.stack.iter().try_for_each(|frame| writeln!(f, "    at {}", Printable(frame)))
    }
}
