//! Tells the shim's frames from those that the program's author knows.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::agent;
use crate::jvm::{Env, Method, Object};
use crate::wiretaps::SHIM;

/// What the names of the shim's classes start with.
const PREFIXES: [&[u8]; 2] = [SHIM, b"java/lang/ref/Wiretap"];
/// More than any probe's depth of calls.
const FRAMES_SEARCHED: usize = 8;

static SHIM_METHODS: OnceLock<FxHashSet<Method>> = OnceLock::new();

pub fn find_shim(env: Env) {
    let jvmti = agent().jvmti;
    let in_shim = |&class: &Object| {
        let name = jvmti.class_name(class);
        PREFIXES.iter().any(|prefix| name.as_bytes().starts_with(prefix))
    };
    env.frame(|env| {
        // `-Xcheck:jni` also counts the caller's references, one for each class again.
        env.reserve_references(usize::MAX);
        let classes = jvmti.loaded_classes(env).into_iter().filter(in_shim);
        SHIM_METHODS.get_or_init(|| classes.flat_map(|class| jvmti.methods_of(class)).collect());
    });
}

pub fn is_shim(method: Method) -> bool {
    SHIM_METHODS.get().is_some_and(|methods| methods.contains(&method))
}

/// How many of the shim's frames top a thread's stack, or the current thread's. `None` if it has no others.
pub fn shim_depth(thread: Option<Object>) -> Option<usize> {
    agent().jvmti.stack(thread, FRAMES_SEARCHED).into_iter().position(|method| !is_shim(method))
}

/// Whether the probe that the current thread is in is a point's.
pub fn is_in_point() -> bool {
    let jvmti = agent().jvmti;
    let mut probe = jvmti.stack(None, FRAMES_SEARCHED).into_iter().take_while(|&method| is_shim(method));
    probe.any(|method| jvmti.method_name(method).0 == "markedPoint")
}

/// The current thread's innermost method that is not the shim's, and its offset there.
pub fn top_frame() -> Option<(Method, i64)> {
    agent().jvmti.frames(None, FRAMES_SEARCHED).into_iter().find(|&(method, _)| !is_shim(method))
}
