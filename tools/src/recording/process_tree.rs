//! The processes that descend from this one.

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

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
    let mut system = System::new().context("cannot list the processes to end")?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let mut others: Vec<_> = system.processes().values().collect();
    let (mut parents, mut living) = (vec![sysinfo::Pid::from_u32(std::process::id())], Vec::new());
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |process| process.parent() == Some(parent)) {
            parents.push(child.pid());
            if child.status() != ProcessStatus::Zombie {
                living.extend(Pid::from_raw(child.pid().as_u32() as i32));
            }
        }
    }
    Ok(living)
}
