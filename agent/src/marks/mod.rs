//! Notes the start and outcome of each test, and uncaught exceptions.
//!
//! A probe sits in each method through which a framework tells its listeners. What the probe passes is read
//! field by field, so no Java code runs, and neither the program nor the schedule can tell.

mod frameworks;
mod probes;

use std::collections::BTreeMap;

use parking_lot::Mutex;
use wiretap_bytecode::decode_utf8;
use wiretap_history::{Exception, Note, TestState};

use self::frameworks::{Report, Step};
use crate::jvm::{Env, NativeCall, Object};
use crate::{agent, debug, replay, threads};

/// A message may hold all of a test's data.
const MESSAGE_LIMIT: usize = 2000;

/// The state of each test whose end JUnit 3 or 4 has yet to report.
static RUNNING: Mutex<BTreeMap<String, TestState>> = Mutex::new(BTreeMap::new());

/// Adds probes to one of a test framework's classes, after the wiretaps have added theirs.
pub fn add_probes(name: &[u8], class: &[u8]) -> Option<Vec<u8>> {
    let agent = agent();
    // A mark is a place in a schedule.
    if agent.serial.is_none() || !probes::belong_in(name) {
        return None;
    }
    probes::add(class)
        .map_err(|error| agent.output.skip(decode_utf8(name), format!("its tests are not marked: {error}")))
        .ok()
}

/// `Wiretap.testEvent`. Its operands are the probed method's first two arguments, and the hook's number.
pub fn test_event(call: &NativeCall) -> i64 {
    let env = call.env;
    if let Some(hook) = probes::HOOKS.get(call.number(3) as usize)
        && let Some(first) = call.object(1)
        && !probes::is_relayed(env)
        && let Some(report) = (hook.read)(env, first, call.object(2))
    {
        mark(env, report);
    }
    0
}

/// `Wiretap.uncaught`.
pub fn uncaught(call: &NativeCall) -> i64 {
    let env = call.env;
    if let Some(thrown) = call.object(1) {
        let (thread, point) = (threads::current_number(env), replay::points(env));
        agent().output.note(&Note::Uncaught { thread, point, exception: describe(env, thrown) });
        debug::failed(env, thrown, false);
    }
    0
}

fn mark(env: Env, Report { name, step, thrown }: Report) {
    let Some(state) = news(&name, step) else { return };
    let (thread, point) = (threads::current_number(env), replay::points(env));
    replay::time::test_reported(env, state);
    let exception = thrown.map(|thrown| describe(env, thrown));
    agent().output.note(&Note::Test { thread, point, name, state, exception });
    if let (TestState::Failed, Some(thrown)) = (state, thrown) {
        debug::failed(env, thrown, true);
    }
}

/// The test's new state, unless `step` adds nothing to its outcome.
fn news(name: &str, step: Step) -> Option<TestState> {
    let mut running = RUNNING.lock();
    match step {
        Step::Is(state) => Some(state),
        Step::Opens => {
            running.insert(name.to_owned(), TestState::Started);
            Some(TestState::Started)
        }
        Step::Becomes(state) => match running.get_mut(name) {
            Some(TestState::Failed) => None,
            Some(known) => {
                *known = state;
                Some(state)
            }
            None => Some(state),
        },
        Step::Closes => {
            running.remove(name).is_none_or(|state| state == TestState::Started).then_some(TestState::Passed)
        }
    }
}

pub fn describe(env: Env, thrown: Object) -> Exception {
    let message = frameworks::message(env, thrown).map(|mut message| {
        if message.len() > MESSAGE_LIMIT {
            message.truncate(message.floor_char_boundary(MESSAGE_LIMIT));
            message.push_str("...");
        }
        message
    });
    Exception { class: frameworks::class_of(env, thrown), message }
}
