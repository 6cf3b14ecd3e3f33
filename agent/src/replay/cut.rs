//! The end of a replay whose recording was cut: by `kill -9`, a crash or a full disk.

use std::fmt::Display;

use super::token::Token;
use super::{deadlock, latest_point, points, serial, steering};
use crate::jvm::Env;
use crate::{AGENT, agent, stop};

/// The exit status at the end of a cut history.
const CUT: i32 = 123;

/// If this replays a cut history, the last count of points that its recording is known to have reached.
pub fn last_progress() -> Option<u64> {
    let recorded = AGENT.get()?.serial.as_ref()?.recorded.as_ref()?;
    (recorded.history.ending().is_none() && !steering::is_steered()).then_some(recorded.progress)
}

/// Ends the replay of a cut history, at a deadlock if it has come to one.
pub fn end_with_threads(env: Env, token: &Token, is_holder_stuck: bool) -> ! {
    env.despite_exception(|| {
        let cycle = deadlock::cycle(env, token);
        let was_stopped = serial().recorded.as_ref().is_some_and(|recorded| recorded.ends_in_standstill);
        if !cycle.is_empty() || was_stopped || deadlock::is_standstill(token, is_holder_stuck) {
            deadlock::stop(env, token, &cycle);
        }
        end(points(env), "")
    })
}

/// As `end_with_threads`, for the holder while it does not have the token's lock.
pub fn end_in_turn(env: Env) -> ! {
    match serial().scheduler.token() {
        Some(token) => end_with_threads(env, &token, false),
        None => end(points(env), ""),
    }
}

/// Runs when the JVM aborts. The other threads may be anywhere, so nothing is flushed.
pub fn crashed() {
    if last_progress().is_some() {
        stop(CUT, message(latest_point(), ", and the JVM has crashed"));
    }
}

fn end(point: u64, remark: &str) -> ! {
    end_replay(CUT, message(point, remark))
}

fn message(point: u64, remark: &str) -> String {
    format!("the history was cut: its replay ends here, at point {point}{remark}")
}

/// Lets the recorders write what they have been given, and exits.
pub fn end_replay(status: i32, message: impl Display) -> ! {
    let agent = agent();
    agent.lanes.as_ref().inspect(|lanes| lanes.drain());
    agent.output.finish_recorders();
    stop(status, message)
}
