//! Catches threads at moments between points: to take their stacks, or to hold them there.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_explore::Progress;
use wiretap_history::steering::{Errand, Place, Steered, Trap};
use wiretap_history::{HandOver, Note, ThreadId};

use super::{SCHEDULED, end_replay, exploring, is_observed, points, serial, steering};
use crate::jvm::{Env, Global, NativeCall, Object};
use crate::wiretaps::traps::UNKNOWN;
use crate::{agent, debug, stacks};

const FRAMES_TAKEN: usize = 64;

pub struct Traps {
    /// Sorted, and each once. A probe knows its place by the index.
    pub places: Vec<Place>,
    /// Where stacks go, if the run is for taking them.
    stacks: Option<File>,
    /// Whether the run stops when the last trap springs.
    ends_in_race: bool,
    state: Mutex<State>,
}

/// What becomes of a thread that springs a trap.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// Its stack is taken for the errand's trap with this index.
    TakeStack(usize),
    Hold,
}

struct State {
    /// Each thread's traps that are yet to spring, the earliest first.
    pending: FxHashMap<ThreadId, VecDeque<(Action, Trap)>>,
    progress: Progress,
    caught: Vec<Catch>,
}

/// A thread that is about to access a variable.
struct Catch {
    thread: Global,
    base: Option<Global>,
    index: i32,
}

impl Traps {
    /// `steered` is that of the run being made or replayed. With recorders, a replay goes on to its history's end.
    pub fn new(
        errand: Option<&Errand>,
        steered: Option<&Steered>,
        has_recorders: bool,
    ) -> Result<Option<Traps>> {
        let (asked, stacks) = match (errand, steered) {
            (Some(Errand::Stacks { traps, file }), _) => {
                let file = File::create(file).with_context(|| format!("cannot create {}", file.display()))?;
                (&traps[..], Some(file))
            }
            (_, Some(_)) => (&[][..], None),
            _ => return Ok(None),
        };
        let ends_in_race =
            stacks.is_none() && !has_recorders && steered.is_some_and(|steered| steered.is_race);
        // A steered history hands over at its own traps, whatever else a replay of it is for.
        let holding =
            steered.iter().flat_map(|steered| &steered.traps).map(|trap| (Action::Hold, trap.clone()));
        let mut traps: Vec<_> =
            (0..).map(Action::TakeStack).zip(asked.iter().cloned()).chain(holding).collect();
        traps.sort_by_key(|(_, trap)| trap.points);

        let mut places: Vec<Place> = traps.iter().map(|(_, trap)| trap.place.clone()).collect();
        places.sort();
        places.dedup();
        let mut pending = FxHashMap::<_, VecDeque<_>>::default();
        traps.into_iter().for_each(|entry| pending.entry(entry.1.thread).or_default().push_back(entry));
        let state = State { pending, progress: Progress::default(), caught: Vec::new() };
        Ok(Some(Traps { places, stacks, ends_in_race, state: Mutex::new(state) }))
    }

    pub fn note_hand_over(&self, env: Env, entry: &HandOver) {
        self.state.lock().progress.note(entry);
        agent().java().shim.traps_from.set(env, 0);
    }

    /// The holder has come to `place`.
    pub fn visit(&self, env: Env, place: &Place, base: Option<Object>, index: i32) {
        let Some(me) = SCHEDULED.get().filter(|_| is_observed()) else { return };
        let (sprung, is_last) = self.state.lock().spring(env, me, place);
        if let Some(file) =
            self.stacks.as_ref().filter(|_| sprung.iter().any(|&action| action != Action::Hold))
        {
            let (stack, class) = (exploring::frames(env, FRAMES_TAKEN), base.map(|base| class_of(env, base)));
            for action in &sprung {
                let Action::TakeStack(number) = action else { continue };
                let line = serde_json::to_string(&(number, &stack, &class)).unwrap_or_default() + "\n";
                agent().output.report((&mut &*file).write_all(line.as_bytes()));
            }
        }
        if is_last && self.stacks.is_some() {
            end_replay(0, "every stack has been taken");
        }
        if !sprung.contains(&Action::Hold) {
            return;
        }
        if self.ends_in_race && self.catch(env, base, index) {
            return self.show_race(env);
        }
        steering::hold(me);
        if let Some(mut turn) = serial().scheduler.step(env) {
            turn.yield_now();
        }
    }

    /// Says whether both threads of the race have now been caught.
    fn catch(&self, env: Env, base: Option<Object>, index: i32) -> bool {
        let (mut state, thread) = (self.state.lock(), agent().jvmti.current_thread(env));
        let catch = |thread| Catch { thread: env.global(thread), base: base.map(|it| env.global(it)), index };
        state.caught.extend(thread.map(catch));
        state.caught.len() == 2
    }

    fn show_race(&self, env: Env) {
        let caught = std::mem::take(&mut self.state.lock().caught);
        let [first, second] = &caught[..] else { return };
        let is_same_base = match (&first.base, &second.base) {
            (Some(one), Some(other)) => env.same(one.get(), other.get()),
            (one, other) => one.is_none() && other.is_none(),
        };
        if first.index != UNKNOWN && second.index != UNKNOWN && !(is_same_base && first.index == second.index)
        {
            steering::give_up("the threads came to different variables");
        }
        agent().output.note(&Note::Progress(points(env)));
        let sides = [second, first].map(|catch| {
            let thread = catch.thread.get();
            format!(
                "\n{:?} is about to run{}",
                stacks::thread_name(env, thread),
                stacks::describe(env, Some(thread))
            )
        });
        debug::pause(env, &format!("stopped at a data race after point {}", points(env)), &sides.concat());
    }
}

impl State {
    /// The actions of the traps that spring, and whether no others are left.
    fn spring(&mut self, env: Env, me: ThreadId, place: &Place) -> (Vec<Action>, bool) {
        let now = points(env);
        let own = self.progress.of_holder(me, now, 0).points;
        let (mut sprung, mut next) = (Vec::new(), None);
        if let Some(pending) = self.pending.get_mut(&me) {
            while pending.pop_front_if(|(_, missed)| missed.points < own).is_some() {}
            let due = pending.iter().take_while(|(_, trap)| trap.points == own).count();
            for at in (0..due).rev() {
                let (action, trap) = &mut pending[at];
                if trap.place != *place {
                    continue;
                }
                if let Some(left) = trap.repeats.checked_sub(1) {
                    trap.repeats = left;
                } else {
                    sprung.push(*action);
                    pending.remove(at);
                }
            }
            next = pending.front().map(|(_, trap)| now.saturating_add(trap.points - own));
        }
        if next.is_none() {
            self.pending.remove(&me);
        }
        agent()
            .java()
            .shim
            .traps_from
            .set(env, next.and_then(|next| next.try_into().ok()).unwrap_or(i64::MAX));
        (sprung, self.pending.is_empty())
    }
}

/// An object's class, as an internal name; for a `Class`, its own name and `.class`.
fn class_of(env: Env, object: Object) -> String {
    match agent().jvmti.class_name(env.class_of(object)) {
        name if name == "java/lang/Class" => agent().jvmti.class_name(object) + ".class",
        name => name,
    }
}

/// The holder has come to a place that needs no probe.
pub fn visit(env: Env, place: &Place, monitor: Object) {
    agent().traps.inspect(|traps| traps.visit(env, place, Some(monitor), UNKNOWN));
}

/// `Wiretap.trapped`.
pub fn trapped(call: &NativeCall) -> i64 {
    if let Some(traps) = agent().traps {
        traps.visit(call.env, &traps.places[call.number(3) as usize], call.object(1), call.number(2) as i32);
    }
    0
}
