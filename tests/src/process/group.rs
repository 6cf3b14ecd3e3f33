//! A child process and its descendants, which end together.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::sync::Once;
use std::time::Duration;
use std::{io, thread};

use parking_lot::Mutex;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Shells report death by signal N as this plus N.
const SIGNALLED: i32 = 128;
const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

static LIVE_LEADERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// The leader is reaped last of all, so the group's id cannot be reused while this value exists.
pub struct ProcessGroup {
    leader: Pid,
}

/// How the leader ended.
pub struct Exit {
    pub status: i32,
    pub peak_rss: u64,
    pub cpu_time: Duration,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(kill_all_when_interrupted);
        let mut live = LIVE_LEADERS.lock();
        let leader = Pid::from_child(&command.process_group(0).spawn()?);
        live.push(leader);
        Ok(Self { leader })
    }

    pub fn kill(&self) {
        kill(self.leader);
    }

    pub fn signal_leader(&self, signal: Signal) -> io::Result<()> {
        Ok(kill_process(self.leader, signal)?)
    }

    pub fn await_leader(&self) -> io::Result<()> {
        self.peek(WaitIdOptions::empty()).map(drop)
    }

    pub fn leader_has_ended(&self) -> io::Result<bool> {
        self.peek(WaitIdOptions::NOHANG)
    }

    /// Kills whatever is left of the group.
    pub fn end(self) -> io::Result<Exit> {
        kill_and_reap(ManuallyDrop::new(self).leader)
    }

    fn peek(&self, options: WaitIdOptions) -> io::Result<bool> {
        let options = options | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        Ok(retry_on_intr(|| waitid(WaitId::Pid(self.leader), options))?.is_some())
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = kill_and_reap(self.leader);
    }
}

fn kill(leader: Pid) {
    // This fails only if no member is left.
    let _ = kill_process_group(leader, Signal::KILL);
}

#[allow(unsafe_code)] // Only `wait4` tells the memory use of one child, and rustix does not wrap it.
fn kill_and_reap(leader: Pid) -> io::Result<Exit> {
    kill(leader);
    LIVE_LEADERS.lock().retain(|&live| live != leader);
    let mut status = 0;
    let mut usage = MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: both pointers are valid for writes, and `usage` is read only once `wait4` has filled it.
    let usage = unsafe {
        if libc::wait4(leader.as_raw_nonzero().get(), &mut status, 0, usage.as_mut_ptr()) < 0 {
            return Err(io::Error::last_os_error());
        }
        usage.assume_init()
    };
    let status = ExitStatus::from_raw(status);
    Ok(Exit {
        status: status.code().unwrap_or_else(|| SIGNALLED + status.signal().unwrap_or_default()),
        peak_rss: usage.ru_maxrss as u64 * MAXRSS_UNIT,
        cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),
    })
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}

/// Ctrl+C reaches only the terminal's own process group, so a hung JVM would outlive us.
fn kill_all_when_interrupted() {
    let mut signals = Signals::new([SIGINT, SIGTERM]).expect("these signals can be handled");
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let live = LIVE_LEADERS.lock();
            live.iter().copied().for_each(kill);
            process::exit(SIGNALLED + signal);
        }
    });
}
