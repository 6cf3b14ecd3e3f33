//! Notes the environment variables that the program reads, and no others. `wiretap-tools replay` sets them again.

use std::env;
use std::ffi::OsString;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_history::Note;

use crate::agent;
use crate::jvm::NativeCall;

/// `Wiretap.variableRead`.
pub fn variable_read(call: &NativeCall) -> i64 {
    /// `None` stands for the whole environment.
    static NOTED: Mutex<Option<FxHashSet<Option<String>>>> = Mutex::new(None);

    let (output, name) = (&agent().output, call.object(1).map(|name| call.env.string(name)));
    if !NOTED.lock().get_or_insert_default().insert(name.clone()) {
        return 0;
    }
    match name {
        // No variable has such a name, and none can be set.
        Some(name) if name.is_empty() || name.contains(['=', '\0']) => {}
        Some(name) => output.note(&Note::Variable { value: env::var_os(&name), name: OsString::from(name) }),
        None => {
            env::vars_os()
                .for_each(|(name, value)| output.note(&Note::Variable { name, value: Some(value) }));
            output.note(&Note::WholeEnvironment);
        }
    }
    0
}
