//! How a replay stops when it cannot go on.

use crate::jvm::Env;
use crate::wiretaps::SHIM;
use crate::{FAILED, agent, stop};

/// The exit status at the end of a cut history.
const CUT: i32 = 123;
const FRAMES_SHOWN: usize = 12;

pub fn diverged(env: Env, expected: &str, found: &str) -> ! {
    let place = env.despite_exception(|| whereabouts(env));
    stop(
        FAILED,
        format!("replay diverged at point {}: expected {expected}, found {found}{place}", super::points(env)),
    )
}

/// The log has no more entries where the program needs one.
pub fn log_ended(env: Env, found: &str) -> ! {
    if super::serial().recorded.as_ref().is_some_and(|recorded| recorded.ending.is_none()) {
        stop(CUT, format!("the history was cut, and its replay ends here, at point {}", super::points(env)));
    }
    diverged(env, "the end of the run", found)
}

pub fn unreadable(error: wiretap_history::Error) -> ! {
    stop(FAILED, error)
}

fn whereabouts(env: Env) -> String {
    let jvmti = agent().jvmti;
    let Some((name, _)) = jvmti.current_thread(env).and_then(|thread| jvmti.thread_info(env, thread)) else {
        return String::new();
    };
    let mut text = format!("\nin the thread {name:?}");
    for method in jvmti.stack(None, FRAMES_SHOWN) {
        let class =
            jvmti.declaring_class(env, method).map(|class| jvmti.class_name(class)).unwrap_or_default();
        if !class.as_bytes().starts_with(SHIM) {
            text += &format!("\n\tat {}.{}", class.replace('/', "."), jvmti.method_name(method).0);
        }
    }
    text
}
