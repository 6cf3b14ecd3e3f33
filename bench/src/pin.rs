//! Confines the benchmark to one core.

use anyhow::Result;

/// Pins the calling thread, and so every process that it starts from now on.
#[cfg(target_os = "linux")]
pub fn to_one_core() -> Result<()> {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let mut core = CpuSet::new();
    core.set(sched_getcpu());
    Ok(sched_setaffinity(None, &core)?)
}

#[cfg(not(target_os = "linux"))]
pub fn to_one_core() -> Result<()> {
    anyhow::bail!("--pin needs Linux")
}
