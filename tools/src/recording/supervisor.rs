//! Runs a command as a child, in such a way that it hardly differs from running it alone.
//!
//! The child stays in this process's group, so it can read the terminal, and Ctrl-C reaches it and all that it
//! started without our help. We outlive that signal to report on the run, and then end as the child did. A
//! signal that was sent to this process alone is passed on.

use std::ffi::c_int;
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::iterator::{Signals, SignalsInfo};
use signal_hook::low_level::emulate_default_handler;
use wiretap_tools::launch::{cannot_start, shell_status};

use super::process_tree;
use crate::console::tell;

/// The signals that ask a program to stop.
const INTERRUPTS: [c_int; 3] = [SIGHUP, SIGINT, SIGTERM];
/// The others that are the program's business. A JVM prints its threads at the first.
const REQUESTS: [c_int; 3] = [SIGQUIT, SIGUSR1, SIGUSR2];
/// The time that shutdown hooks get after a timeout.
pub const GRACE: Duration = Duration::from_secs(5);
/// Only our own children announce their end.
const POLL: Duration = Duration::from_millis(50);

/// How a run ended.
#[derive(Clone, Copy)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
}

impl End {
    pub fn is_success(self) -> bool {
        matches!(self, End::Exited(status) if status.success())
    }
}

struct Arrival {
    signal: c_int,
    /// Whether the terminal sent it, and so sent it to the child too.
    from_keyboard: bool,
}

pub struct Supervisor {
    arrivals: Receiver<Arrival>,
    timeout: Option<Duration>,
    /// The first signal that asked us to stop.
    interrupt: Option<c_int>,
}

impl Supervisor {
    pub fn new(timeout: Option<Duration>) -> Result<Supervisor> {
        if timeout.is_some() {
            process_tree::adopt_orphans();
        }
        let handled = INTERRUPTS.into_iter().chain(REQUESTS).filter(|&signal| !is_ignored(signal));
        let mut signals =
            SignalsInfo::<WithRawSiginfo>::new(handled.chain([SIGCHLD])).context("cannot handle signals")?;
        // Crossbeam's channel yields several times before it sleeps, and on busy cores each yield costs a time slice.
        let (sender, arrivals) = mpsc::channel();
        thread::spawn(move || {
            for info in &mut signals {
                // Linux gives the kernel's own signals a positive code.
                let from_kernel = cfg!(target_os = "linux") && info.si_code > 0;
                let from_keyboard = from_kernel && matches!(info.si_signo, SIGINT | SIGQUIT);
                if sender.send(Arrival { signal: info.si_signo, from_keyboard }).is_err() {
                    // The supervisor is gone, and whatever this process does next must be stoppable.
                    _ = emulate_default_handler(info.si_signo);
                }
            }
        });
        Ok(Supervisor { arrivals, timeout, interrupt: None })
    }

    /// Whether the user has asked to stop.
    pub fn was_interrupted(&mut self) -> bool {
        while let Ok(arrival) = self.arrivals.try_recv() {
            self.note(arrival.signal);
        }
        self.interrupt.is_some()
    }

    /// If the user has asked to stop, ends this process as that signal would have.
    pub fn exit_if_interrupted(&self) {
        if let Some(signal) = self.interrupt {
            exit_like(ExitStatus::from_raw(signal));
        }
    }

    fn note(&mut self, signal: c_int) {
        self.interrupt = self.interrupt.or(INTERRUPTS.contains(&signal).then_some(signal));
    }

    /// Waits for the child's end, though at most for `patience`, and only until a signal arrives.
    pub fn await_end(&mut self, child: Pid, patience: Duration) -> Option<ExitStatus> {
        if let Ok(arrival) = self.arrivals.recv_timeout(patience) {
            self.note(arrival.signal);
        }
        reap(child)
    }

    pub fn run(&mut self, command: &mut Command) -> Result<End> {
        let child = command.spawn().with_context(|| cannot_start(command))?;
        let child = Pid::from_child(&child);
        let deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        loop {
            if let Some(status) = reap(child) {
                return Ok(End::Exited(status));
            }
            let arrival = match deadline {
                Some(deadline) => {
                    self.arrivals.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
                }
                None => Some(self.arrivals.recv()?),
            };
            let Some(Arrival { signal, from_keyboard }) = arrival else {
                tell(format_args!("timed out after {} s", self.timeout.unwrap_or_default().as_secs_f64()));
                end_all(GRACE)?;
                return Ok(End::TimedOut);
            };
            self.note(signal);
            if let Some(signal) =
                Signal::from_named_raw(signal).filter(|_| signal != SIGCHLD && !from_keyboard)
            {
                // Its id is not reused before `reap` has seen it.
                _ = kill_process(child, signal);
            }
        }
    }
}

/// A channel that closes when a signal asks this process to stop, which it then does not do by itself.
pub fn interrupts() -> Result<crossbeam_channel::Receiver<()>> {
    let handled = INTERRUPTS.into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(handled).context("cannot handle signals")?;
    let (open, interrupts) = crossbeam_channel::bounded(0);
    thread::spawn(move || {
        signals.forever().next();
        drop(open);
    });
    Ok(interrupts)
}

/// Collects the children that have ended, adopted ones too, and returns the status of `child` if it is one.
fn reap(child: Pid) -> Option<ExitStatus> {
    let mut found = None;
    while let Ok(Some((ended, status))) = wait(WaitOptions::NOHANG) {
        found = found.or((ended == child).then(|| ExitStatus::from_raw(status.as_raw())));
    }
    found
}

/// Asks every descendant to end, and kills those that are left after the `grace`.
pub fn end_all(grace: Duration) -> Result<()> {
    if !has_children() {
        return Ok(());
    }
    process_tree::signal_all(if grace.is_zero() { Signal::KILL } else { Signal::TERM })?;
    let asked = Instant::now();
    // Even SIGKILL does not end a process that is another user's, or is stuck in the kernel.
    while !process_tree::living()?.is_empty() && asked.elapsed() < grace + GRACE {
        if asked.elapsed() >= grace {
            process_tree::signal_all(Signal::KILL)?;
        }
        thread::sleep(POLL);
    }
    has_children();
    Ok(())
}

/// Collects the children that have ended, and tells whether any is left. This is far quicker than a survey.
fn has_children() -> bool {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            left => return left.is_ok(),
        }
    }
}

/// Whether this process was started to ignore `signal`, as by `nohup`. A handler would undo that for the child.
fn is_ignored(signal: c_int) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 != 0)
}

/// Ends this process as the child ended. A shell stops a loop only if Ctrl-C killed its command.
pub fn exit_like(status: ExitStatus) -> ! {
    // The signals of a crash would leave a core dump of the wrong process.
    if let Some(signal) = status.signal().filter(|signal| *signal == SIGKILL || INTERRUPTS.contains(signal)) {
        _ = emulate_default_handler(signal);
    }
    process::exit(shell_status(status))
}
