//! Finds the moment that `--stop-at` names, and stops there.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::{Context, Result};

use super::request::Target;
use super::throws::Throw;
use super::{has_debugger, shim_frames};
use crate::jvm::{Env, Object, debugger};
use crate::replay::{end_replay, points, serial};
use crate::{FAILED, agent, marks, stacks, stop, tell};

/// Only the thread that holds the token changes this.
pub struct Stop {
    target: Target,
    is_reached: AtomicBool,
    /// Whether the run has come to an event's point, from which events are counted.
    is_counting: AtomicBool,
    events: AtomicU64,
}

impl Stop {
    pub fn new(target: Target) -> Stop {
        Stop { target, is_reached: false.into(), is_counting: false.into(), events: 0.into() }
    }

    pub fn is_pending(&self) -> bool {
        !self.is_reached.load(Relaxed)
    }

    pub fn start(&self) -> Result<()> {
        if let Target::Event(position) = self.target {
            agent().lanes.as_ref().context("a position with an ordinal needs event probes")?;
            if position.point == 0 {
                self.count_events();
            }
        }
        Ok(())
    }

    pub fn next_point(&self) -> u64 {
        match self.target {
            Target::Point(point) => point,
            Target::Event(position) if position.point > 0 && !self.is_counting.load(Relaxed) => {
                position.point
            }
            _ => u64::MAX,
        }
    }

    pub fn at_point(&self, env: Env) {
        if points(env) < self.next_point() {
            return;
        }
        match self.target {
            Target::Event(_) => self.count_events(),
            _ => self.arrive(env, ""),
        }
        serial().scheduler.renew_slice(env);
    }

    fn count_events(&self) {
        self.is_counting.store(true, Relaxed);
        agent().lanes.as_ref().inspect(|lanes| lanes.watch());
    }

    pub fn at_event(&self, env: Env) {
        let Target::Event(position) = self.target else { return };
        let earlier = self.events.fetch_add(1, Relaxed);
        if earlier <= position.ordinal && shim_frames::is_in_point() {
            self.missed(&format!("point {} is followed by {earlier} events, counted from 0", position.point));
        }
        // A thread has no frame at its beginning and its end, so the next event stands in for those.
        if earlier >= position.ordinal && shim_frames::top_frame().is_some() {
            self.arrive(env, "");
        }
    }

    pub fn at_throw(&self, env: Env, exception: Object, throw: Throw) {
        if self.target == Target::Throw(throw) {
            self.arrive(env, &format!(", which throws {}", marks::describe(env, exception)));
        }
    }

    pub fn missed(&self, reason: &str) -> ! {
        stop(FAILED, format!("cannot stop at {}: {reason}", self.target))
    }

    fn arrive(&self, env: Env, detail: &str) {
        self.is_reached.store(true, Relaxed);
        let thread = agent().jvmti.current_thread(env).expect("a thread of the program's");
        let name = stacks::thread_name(env, thread);
        let heading = format!("stopped at {} in the thread {name:?}{detail}", self.target);
        pause(env, &heading, &stacks::describe(env, None));
    }
}

/// Returns when the debugger lets the current thread go on. With no debugger, the replay ends here, with `stacks`.
pub fn pause(env: Env, heading: &str, stacks: &str) {
    if !has_debugger() {
        end_replay(0, format_args!("{heading}{stacks}"));
    }
    tell(heading);
    if let Some((thread, frame)) = agent().jvmti.current_thread(env).zip(shim_frames::top_frame()) {
        // No real exception is a `Class`. The proxy asks for those, and shows the debugger a step.
        debugger::report_exception(env, thread, frame, env.class_of(thread));
    }
}
