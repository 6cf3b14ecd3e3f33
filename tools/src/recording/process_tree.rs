//! The processes that descend from this one.

use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// Keeps a process whose parent ends in this one's tree, where the platform can.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Sends `signal` to every descendant.
pub fn signal_all(signal: Signal) -> Result<()> {
    for process in living()? {
        // It may have ended meanwhile.
        _ = kill_process(process, signal);
    }
    Ok(())
}

/// The descendants that have not ended.
pub fn living() -> Result<Vec<Pid>> {
    let found =
        survey(ProcessRefreshKind::nothing(), |process| Pid::from_raw(process.pid().as_u32() as i32))?;
    Ok(found.into_iter().flatten().collect())
}

/// The memory that the descendants have in use.
pub fn resident_bytes() -> Result<u64> {
    Ok(survey(ProcessRefreshKind::nothing().with_memory(), Process::memory)?.into_iter().sum())
}

/// Asks something of each descendant that has not ended.
fn survey<T>(details: ProcessRefreshKind, ask: impl Fn(&Process) -> T) -> Result<Vec<T>> {
    let mut system = System::new().context("cannot list the processes")?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details.without_tasks());
    let mut others: Vec<_> = system.processes().values().collect();
    let (mut parents, mut answers) = (vec![sysinfo::Pid::from_u32(std::process::id())], Vec::new());
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |process| process.parent() == Some(parent)) {
            parents.push(child.pid());
            if child.status() != ProcessStatus::Zombie {
                answers.push(ask(child));
            }
        }
    }
    Ok(answers)
}

/// Has the kernel kill the command's process if this one is killed first, where the platform can.
#[allow(unsafe_code, reason = "only the child can ask for this, between fork and exec")]
pub fn end_with_us(_command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(_command, || {
            Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
}
