//! Where in the code a thread is.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use wiretap_explore::Frame;

use crate::agent;
use crate::jvm::{Env, Method, Object};
use crate::wiretaps::{SHIM, points};

/// Enough to get from a probe inside a collection to the program's call.
const FRAMES_SEARCHED: usize = 16;
/// The probe's frames, and up to three of its callers'.
const FRAMES_OF_A_SITE: usize = 5;

/// Where the current thread is, as numbers that are the same in every run.
#[derive(Default)]
pub struct Site {
    pub instruction: u64,
    /// Tells apart the callers too.
    pub context: u64,
    pub is_target: bool,
}

pub struct Sites {
    targets: Vec<Frame>,
    /// Each instruction's number, and whether it is a target; `None` for the shim's.
    known: FxHashMap<(Method, i64), Option<(u64, bool)>>,
}

impl Sites {
    pub fn new(targets: Vec<Frame>) -> Sites {
        Sites { targets, known: FxHashMap::default() }
    }

    pub fn here(&mut self, env: Env) -> Site {
        let mut site = Site::default();
        for place @ (method, offset) in agent().jvmti.frames(None, FRAMES_OF_A_SITE) {
            let describe = || {
                let frame = frame(env, method, offset)?.0;
                let is_at = |target: &Frame| {
                    (&target.class, &target.method) == (&frame.class, &frame.method)
                        && target.line.is_none_or(|line| Some(line) == frame.line)
                };
                // A lambda's class is named after an address.
                let class = frame.class.split("$$Lambda").next();
                Some((FxBuildHasher.hash_one((class, &frame.method, offset)), self.targets.iter().any(is_at)))
            };
            let Some((number, is_target)) = *self.known.entry(place).or_insert_with(describe) else {
                continue;
            };
            if site.instruction == 0 {
                (site.instruction, site.is_target) = (number, is_target);
            }
            site.context = site.context.rotate_left(21) ^ number;
        }
        site
    }
}

/// A frame that is not the shim's, and whether it is the JDK's.
fn frame(env: Env, method: Method, offset: i64) -> Option<(Frame, bool)> {
    let jvmti = agent().jvmti;
    env.frame(|env| {
        let class = jvmti.declaring_class(env, method)?;
        let name = Some(jvmti.class_name(class)).filter(|name| !name.as_bytes().starts_with(SHIM))?;
        let frame = Frame {
            class: name.replace('/', "."),
            method: jvmti.method_name(method).0,
            file: jvmti.source_file(class),
            line: jvmti.line(method, offset).and_then(|line| line.try_into().ok()),
        };
        Some((frame, jvmti.loader_of(env, class).is_none()))
    })
}

/// The top of the current thread's stack, without the shim.
pub fn frames(env: Env, most: usize) -> Vec<Frame> {
    let frames = agent().jvmti.frames(None, most).into_iter();
    frames.filter_map(|(method, offset)| Some(frame(env, method, offset)?.0)).collect()
}

/// The stack of a thread, or of the current one, as far as the first frame that is not the JDK's.
pub fn stack(env: Env, thread: Option<Object>) -> Vec<Frame> {
    let (frames, mut stack) = (agent().jvmti.frames(thread, FRAMES_SEARCHED), Vec::new());
    for (frame, is_jdk) in frames.into_iter().filter_map(|(method, offset)| frame(env, method, offset)) {
        stack.push(frame);
        if !is_jdk {
            break;
        }
    }
    stack
}

/// Whether the current thread works for a build tool's test runner, to judge by who called the JDK.
pub fn is_in_test_runner(env: Env) -> bool {
    let stack = stack(env, None);
    // The JDK's threads that wait for subprocesses serve whoever starts one next.
    let starts_process =
        |frame: &Frame| frame.class.starts_with("java.lang.") && frame.class.contains("Process");
    !stack.iter().any(starts_process)
        && stack
            .last()
            .is_some_and(|caller| points::is_of_test_runner(caller.class.replace('.', "/").as_bytes()))
}
