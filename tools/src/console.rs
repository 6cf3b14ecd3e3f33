//! Results go to stdout; messages and progress go to stderr.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use wiretap_tools::printable::{self, Printable};

/// Prints a command's result. If nobody reads it all, the command still exits with its verdict.
pub fn report(result: &(impl Display + Serialize), json: bool) -> io::Result<()> {
    print(&if json { printable::json(result) + "\n" } else { result.to_string() })
}

/// The same for a result that is already text.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|error| if is_reader_gone(&error) { Ok(()) } else { Err(error) })
}

/// For results of many lines.
pub fn buffered_stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Whether a write failed only because the pipe's reader, such as `head`, has had enough.
pub fn is_reader_gone(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Prints a line on stderr.
pub fn tell(message: impl Display) {
    // Unlike `eprintln!`, this does not panic under `2>&1 | head`.
    let _ = writeln!(io::stderr(), "wiretap-tools: {}", Printable(message));
}

/// A bar that is drawn only if stderr is a terminal, and erased when it is dropped.
pub fn progress(events: u64) -> ProgressBar {
    bar(events, "{wide_bar} {percent}% of {human_len} events, {eta} left")
}

/// The same while lines are printed. Unless those go to a file they may reach the terminal, where a bar would garble them.
pub fn listing_progress(events: u64) -> ProgressBar {
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    match stdout.and_then(|file| file.metadata()).is_ok_and(|metadata| metadata.is_file()) {
        true => progress(events),
        false => ProgressBar::hidden(),
    }
}

/// The same for a file of this size.
pub fn byte_progress(bytes: u64) -> ProgressBar {
    bar(bytes, "{wide_bar} {percent}% of {total_bytes}, {eta} left")
}

/// The same for a batch, in steps of this name.
pub fn batch_progress(steps: usize, name: &'static str) -> ProgressBar {
    bar(steps as u64, "{wide_bar} {pos} of {len} {prefix}, {eta} left").with_prefix(name)
}

/// The same for work of unknown length.
pub fn spinner(activity: &'static str) -> ProgressBar {
    let spinner = bar(0, "{spinner} {prefix}, {elapsed}").with_prefix(activity);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::new(length)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
