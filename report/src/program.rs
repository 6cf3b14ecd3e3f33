//! What a run is called.

use wiretap_history::{History, takes_a_value};

/// The main class or the jar.
pub fn program_name(history: &History) -> String {
    let launch = &history.header().launch;
    let mut arguments = launch.arguments.iter();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy();
        if takes_a_value(argument) {
            arguments.next();
        } else if !text.starts_with(['-', '@']) {
            return text.rsplit('/').next().unwrap_or_default().into();
        }
    }
    launch.executable.file_name().unwrap_or_default().to_string_lossy().into()
}
