//! How a replay stops when it cannot go on.

use crate::jvm::Env;
use crate::{FAILED, agent, stacks, stop};

pub fn diverged(env: Env, expected: &str, found: &str) -> ! {
    let (point, place) = env.despite_exception(|| (super::points(env), whereabouts(env)));
    stop(FAILED, format!("replay diverged at point {point}: expected {expected}, found {found}{place}"))
}

pub fn unreadable(error: wiretap_history::Error) -> ! {
    stop(FAILED, error)
}

fn whereabouts(env: Env) -> String {
    agent().jvmti.current_thread(env).map_or(String::new(), |thread| {
        format!("\nin the thread {:?}{}", stacks::thread_name(env, thread), stacks::describe(env, None))
    })
}
