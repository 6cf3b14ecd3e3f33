//! How a replay stops when it cannot go on.

use std::sync::OnceLock;

use crate::jvm::{Env, Method, Vm};
use crate::{FAILED, agent, stacks, stop};

/// The first of the program's classes to be given native code.
static NATIVE_CLASS: OnceLock<String> = OnceLock::new();

pub fn diverged(env: Env, expected: &str, found: &str) -> ! {
    let (point, place) = env.despite_exception(|| (super::points(env), whereabouts(env)));
    let suspect = NATIVE_CLASS.get().map_or(String::new(), |class| {
        format!(
            "\nThe program has native code, as in {class}. What that returns, addresses included, is not recorded."
        )
    });
    stop(
        FAILED,
        format!("replay diverged at point {point}: expected {expected}, found {found}{place}{suspect}"),
    )
}

/// Runs as each native method is bound.
pub fn note_binding(method: Method) -> Option<()> {
    let (agent, java) = (agent(), agent().java.get()?);
    agent.serial.as_ref().filter(|serial| serial.is_replay() && NATIVE_CLASS.get().is_none())?;
    let note = |env: Env| {
        let class = agent.jvmti.declaring_class(env, method)?;
        agent.jvmti.loader_of(env, class).filter(|&loader| !java.origins.is_jdk_loader(env, loader))?;
        NATIVE_CLASS.set(agent.jvmti.class_name(class).replace('/', ".")).ok()
    };
    Vm::with_current_env(|env| env.frame(note))?
}

pub fn unreadable(error: wiretap_history::Error) -> ! {
    stop(FAILED, error)
}

fn whereabouts(env: Env) -> String {
    agent().jvmti.current_thread(env).map_or(String::new(), |thread| {
        format!("\nin the thread {:?}{}", stacks::thread_name(env, thread), stacks::describe(env, None))
    })
}
