//! Calls that come at other moments in each run: those of class loading, and of the JVM's own threads.
//!
//! A recording keeps what they find: the answer to each question about a path, and the stretches of files that they
//! read. A replay takes the latest answer up to its own moment, or else the first. It builds each file in memory, with
//! holes for what was never read. For anything else it only reads the real file system, and pretends to change it.

mod archive;
mod keeper;
mod recording;
mod replaying;
mod version;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use self::archive::Archive;
pub use self::keeper::Keeper;
pub use self::version::Version;
use super::descriptors;
use super::places::Places;
use crate::AGENT;
use crate::platform::interposition::{Call, Outcome, Role};

/// Starts the questions that are not about one function. Others start with its code.
const FILE_AT_PATH: u8 = 0;
const FACT: u8 = 254;
const FILE_OF_DESCRIPTOR: u8 = 255;

/// The answer for a descriptor of a random device, in place of a file's number.
const RANDOM_DEVICE: i64 = -1;

pub fn call(call: Call) -> Outcome {
    let role = call.function.role;
    let closes_folder = role == Role::ReadFolder && call.function.gives.is_empty();
    let is_real_folder = role == Role::ReadFolder && descriptors::is_unordered_folder(call.word(0));
    if closes_folder {
        descriptors::set_unordered_folder(call.word(0), false);
    }
    let outcome = match (Archive::get(), Keeper::get()) {
        (Some(_), _) if role == Role::ReadFolder && !is_real_folder => call.failure(0),
        (Some(archive), _) => replaying::call(archive, call),
        (None, Some(keeper)) => recording::call(keeper, call),
        (None, None) => call.proceed(),
    };
    if role == Role::OpenFolder && call.has_succeeded(outcome) {
        descriptors::set_unordered_folder(outcome.value as usize, true);
    }
    outcome
}

/// Keeps a fact that class loading may be the first to ask for. A replay gets the recorded one, if there is one.
pub fn fact(name: &[u8], real: &[u8]) -> Option<&'static [u8]> {
    let question = [&[FACT], name].concat();
    if let Some(archive) = Archive::get() {
        return archive.answer(&question).map(|answer| &*answer.bytes);
    }
    Keeper::get()?.answer(question, 0, real);
    None
}

/// Ends the journal of kept files.
pub fn finish() {
    Keeper::get().inspect(|keeper| keeper.finish());
}

/// The moment, as a count of inputs.
fn now() -> u64 {
    AGENT.get().and_then(|agent| agent.serial.as_ref()).map_or(0, |serial| serial.inputs.count())
}

fn question(start: &[u8], path: &Path) -> Vec<u8> {
    [start, Places::absolute(path).as_os_str().as_bytes()].concat()
}

fn file_question(path: &Path) -> Vec<u8> {
    question(&[FILE_AT_PATH], path)
}

fn descriptor_question(descriptor: i32) -> Vec<u8> {
    [&[FILE_OF_DESCRIPTOR][..], &descriptor.to_le_bytes()].concat()
}

/// The question that a call asks, if its answer is to be kept.
fn call_question(call: &Call) -> Option<Vec<u8>> {
    let start = |number: i32| [&[call.function.code][..], &number.to_le_bytes()].concat();
    match (call.function.role, call.descriptor(), call.path()) {
        // The JDK finds out which protocols there are by making sockets, as it loads its libraries.
        (Role::Create, None, _) => Some(start(if call.function.detail.is_some() { call.int(0) } else { 0 })),
        (Role::OpenStream, _, Some(path)) => Some(question(&start(0), path)),
        (Role::Resolve, _, Some(path)) if !Places::is_jdk_file(path) => Some(question(&start(0), path)),
        (Role::Ask | Role::Stat, None, Some(path)) if is_worth_keeping(path) => {
            Some(question(&start(call.detail()), path))
        }
        _ => None,
    }
}

fn is_worth_keeping(path: &Path) -> bool {
    !Places::is_virtual(path) && !Places::is_jdk_file(path)
}
