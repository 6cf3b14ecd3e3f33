//! Notes the environment variables that the program reads, and no others. A replay has them set again.

use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_history::{History, Note, PRELOAD_VARIABLE};

use crate::jvm::{Jvmti, NativeCall};
use crate::{agent, platform};

/// `Wiretap.variableRead`.
pub fn variable_read(call: &NativeCall) -> i64 {
    /// `None` stands for the whole environment.
    static NOTED: Mutex<Option<FxHashSet<Option<String>>>> = Mutex::new(None);

    let (output, name) = (&agent().output, call.object(1).map(|name| call.env.string(name)));
    if !NOTED.lock().get_or_insert_default().insert(name.clone()) {
        return 0;
    }
    match name {
        Some(name) if !is_name(name.as_bytes()) => {}
        Some(name) => output.note(&Note::Variable { value: env::var_os(&name), name: OsString::from(name) }),
        None => {
            env::vars_os()
                .for_each(|(name, value)| output.note(&Note::Variable { name, value: Some(value) }));
            output.note(&Note::WholeEnvironment);
        }
    }
    0
}

/// Undoes what it took to start a replay, now that the launcher and the JVM have read their variables.
pub fn restore(jvmti: Jvmti, history: &History) -> Result<()> {
    let launch = &history.header().launch;
    platform::set_variable(PRELOAD_VARIABLE.as_ref(), None);
    for (name, value) in &launch.environment {
        platform::set_variable(name, value.as_deref());
    }
    // The order of a whole environment shows in that of its map.
    let notes = history.notes()?;
    if let Some(end) = notes.iter().position(|note| *note == Note::WholeEnvironment) {
        let remove = |name: &OsStr| platform::set_variable(name, None);
        env::vars_os().filter(|(name, _)| is_name(name.as_bytes())).for_each(|(name, _)| remove(&name));
        for note in &notes[..end] {
            if let Note::Variable { name, value } = note
                && is_name(name.as_bytes())
            {
                remove(name);
                platform::set_variable(name, value.as_deref());
            }
        }
    }
    // The launcher has expanded any wildcards by what the folders hold now.
    jvmti.set_property(c"java.class.path", &CString::new(launch.class_path.as_bytes())?);
    Ok(())
}

/// No variable can be set under any other name.
fn is_name(name: &[u8]) -> bool {
    !name.is_empty() && !name.contains(&b'=') && !name.contains(&0)
}
