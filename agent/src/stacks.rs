//! Threads and their stacks, as the agent's messages show them.

use std::fmt::Write;

use crate::agent;
use crate::jvm::{Env, Object};
use crate::wiretaps::SHIM;

const FRAMES_SHOWN: usize = 32;

pub fn thread_name(env: Env, thread: Object) -> String {
    agent().jvmti.thread_info(env, thread).unwrap_or_default().0
}

/// The stack of a thread, or of the current one, as Java prints it. Each frame starts a new line.
pub fn describe(env: Env, thread: Option<Object>) -> String {
    let (jvmti, mut text) = (agent().jvmti, String::new());
    for (method, offset) in jvmti.frames(thread, FRAMES_SHOWN) {
        env.frame(|env| {
            let class = jvmti.declaring_class(env, method)?;
            let name = Some(jvmti.class_name(class)).filter(|name| !name.as_bytes().starts_with(SHIM))?;
            let place = match (jvmti.source_file(class), jvmti.line(method, offset)) {
                _ if offset < 0 => "Native Method".into(),
                (Some(file), Some(line)) => format!("{file}:{line}"),
                (file, _) => file.unwrap_or("Unknown Source".into()),
            };
            write!(text, "\n\tat {}.{}({place})", name.replace('/', "."), jvmti.method_name(method).0).ok()
        });
    }
    text
}
