//! Finds the events behind steps, and the traps that catch a replay at them.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use wiretap_history::steering::{Place, Trap};
use wiretap_history::{Event, Kind, Names, Position, Role, SiteId, ThreadId};

use super::Lowered;
use super::tape::Moment;

/// Reading this many points costs about as much as a seek.
const POINTS_PER_SEEK: u64 = 1 << 20;

/// The event behind a step.
#[derive(Clone)]
pub struct Anchor {
    pub event: Event,
    /// The run's count of points.
    pub point: u64,
    pub trap: Trap,
    /// The program's call of the library, if the thread has passed no point since.
    pub caller: Option<SiteId>,
}

impl Anchor {
    /// The event's site, if its kind has one.
    pub fn site(&self) -> Option<SiteId> {
        matches!(self.trap.place, Place::Code { .. }).then(|| self.event.subject())
    }

    /// Whether the thread is in a wait, which ends by taking the lock back.
    pub fn is_wait(&self) -> bool {
        self.trap.place == Place::Wait || matches!(role(&self.event), Some(Role::Await | Role::Awoken))
    }
}

pub fn role(event: &Event) -> Option<Role> {
    Role::from_code(event.index).filter(|_| event.kind() == Kind::Synchronise)
}

/// One thread's events from one of its points on.
#[derive(Default)]
struct Watch {
    /// The moments that are still to come, with their places in the answer.
    wanted: VecDeque<(Moment, usize)>,
    events: u64,
    visits: FxHashMap<(u32, u32), u32>,
    caller: Option<SiteId>,
}

impl Lowered {
    /// The anchors of the steps with these indexes and threads.
    pub(super) fn anchors(&self, steps: &[(u64, ThreadId)]) -> Result<Vec<Anchor>> {
        let moment = |(slot, &(index, thread))| Ok((thread, self.tape.moment(index)?, slot));
        let mut pending = steps.iter().enumerate().map(moment).collect::<Result<Vec<_>>>()?;
        pending.sort_unstable_by_key(|&(_, moment, _)| std::cmp::Reverse((moment.point, moment.events)));

        let mut anchors = vec![None; steps.len()];
        let mut watches = FxHashMap::<ThreadId, Watch>::default();
        while let Some(&(_, first, _)) = pending.last() {
            let before = Position { point: first.point.saturating_sub(1), ordinal: 0 };
            let (checkpoint, mut reader) = self.events.events_from(before)?;
            let (mut point, mut has_begun) = (checkpoint.position.point, false);
            loop {
                let batch = reader.next()?.context("the history lacks the event of a step")?;
                for event in batch.events {
                    point += u64::from(event.kind() == Kind::Point);
                    while let Some((thread, moment, slot)) =
                        pending.pop_if(|(_, next, _)| next.point <= point)
                    {
                        watches.entry(thread).or_default().wanted.push_back((moment, slot));
                        has_begun = true;
                    }
                    let Some(watch) = watches.get_mut(&batch.thread).filter(|_| event.kind() != Kind::Point)
                    else {
                        continue;
                    };
                    watch.take(batch.thread, event, point, &self.names, &mut anchors);
                    if watch.wanted.is_empty() {
                        watches.remove(&batch.thread);
                    }
                }
                let is_far = pending.last().is_none_or(|(_, next, _)| next.point > point + POINTS_PER_SEEK);
                if has_begun && watches.is_empty() && is_far {
                    break;
                }
            }
        }
        anchors.into_iter().map(|anchor| anchor.context("the history lacks the site of a step")).collect()
    }
}

impl Watch {
    fn take(
        &mut self,
        thread: ThreadId,
        event: &Event,
        point: u64,
        names: &Names,
        anchors: &mut [Option<Anchor>],
    ) {
        let (place, is_visit) = visit(event);
        let visits = self.visits.entry(place).or_default();
        *visits += u32::from(is_visit);
        while let Some((moment, slot)) = self.wanted.pop_front_if(|(moment, _)| moment.events == self.events)
        {
            anchors[slot] = place_of(event, names).map(|place| {
                let trap =
                    Trap { thread, points: moment.own_points, place, repeats: visits.saturating_sub(1) };
                Anchor { event: *event, point, trap, caller: self.caller }
            });
        }
        self.events += 1;
        if event.kind() == Kind::LibraryCall {
            self.caller = Some(event.subject());
        }
    }
}

/// A key for the event's [`Place`], and whether the event is a visit there, and not the end of an earlier one.
fn visit(event: &Event) -> ((u32, u32), bool) {
    match (event.kind(), role(event)) {
        (Kind::Wake, _) => ((Event::tag(Kind::Wait, 0), 0), false),
        (_, Some(Role::Awoken)) => ((event.tag, Role::Await as u32), false),
        (_, Some(Role::TryLock | Role::TryShare)) => ((event.tag, Role::Inspect as u32), true),
        (_, role) => ((event.tag, role.map_or(0, |role| role as u32)), true),
    }
}

fn place_of(event: &Event, names: &Names) -> Option<Place> {
    match event.kind() {
        Kind::Contend => return Some(Place::Contention),
        Kind::Wait | Kind::Wake => return Some(Place::Wait),
        _ => {}
    }
    let (class, site) = names.site(event.subject())?;
    let method = class.methods.get(usize::from(site.method))?;
    Some(Place::Code {
        class: class.name().into(),
        method: [class.text(method.name), class.text(method.descriptor)].concat(),
        offset: site.offset,
        is_after: matches!(event.kind(), Kind::Acquire | Kind::InnerAcquire) && site.offset >= 0
            || matches!(role(event), Some(Role::Lock | Role::TryLock | Role::Share | Role::TryShare)),
    })
}
