//! What the agent does when the JVM has started, and when it exits.

use anyhow::{Context, Result, ensure};
use wiretap_history::Ending;

use crate::jvm::{Capabilities, Env, Global, Jvmti, Notification, Object};
use crate::{FAILED, Java, agent, classes, debug, replay, shim, stop, threads, tuning};

pub fn vm_started(env: Env, main: Object) {
    if let Err(error) = replay::unobserved(|| start(env, main)) {
        stop(FAILED, format!("cannot start on this JVM: {error:#}"));
    }
}

fn start(env: Env, main: Object) -> Result<()> {
    let agent = agent();
    env.reserve_references(64);
    if agent.serial.is_some() {
        agent.jvmti.enable(Notification::ClassLoad)?;
    }
    let threads = threads::Fields::find(env).context("java.lang.Thread lacks a field")?;
    let java = Java {
        shim: shim::Shim::define(env, &threads)?,
        threads,
        origins: classes::Origins::find(env).context("java.lang.ClassLoader lacks a field")?,
        descriptors: replay::checked_io::Descriptors::find(env).context("java.io lacks a field")?,
    };
    agent.java.get_or_init(|| java);
    agent.thread_numbers.assign(env, main);
    if let Some(serial) = &agent.serial {
        serial.start(env, main)?;
    }

    let surveyed = env.frame(classes::survey_loaded);
    let to_retransform: Vec<_> = surveyed.iter().map(Global::get).collect();
    class_hook()?.enable(Notification::ClassFileLoad)?;
    if agent.plan.changes_jdk() {
        agent.jdk_patcher.enable(Notification::ClassFileLoad)?;
        ensure!(agent.jdk_patcher.retransform(&to_retransform), "the JVM refused a patched class of its own");
    }
    if agent.hotspot.as_ref().is_some_and(|hotspot| tuning::prefers_c1(hotspot, agent.plan)) {
        agent.jvmti.enable(Notification::ClassPrepare)?;
    }
    debug::start(env)
}

/// The environment whose hook rewrites classes. Hooks run in their environments' order, so a new one comes after
/// those of other agents, which then see the program's own bytes: JaCoCo knows classes by their checksums.
fn class_hook() -> Result<Jvmti> {
    let agent = agent();
    // The points of such a history were placed before other agents had added their code.
    if agent.serial.is_some() && !agent.plan.serves_inputs {
        return Ok(agent.jvmti);
    }
    let last = agent.vm.new_jvmti()?;
    last.request(Capabilities::default()).map(|()| last)
}

/// The program's shutdown hooks have run, or `Runtime.halt` has skipped them. Daemon threads may still be running.
pub fn vm_exiting(env: Env) {
    let agent = agent();
    if let Some(serial) = &agent.serial {
        debug::finish(env);
        serial.finish(env);
    }
    if let Some(lanes) = &agent.lanes {
        lanes.drain();
    }
    agent.output.finish_recorders();
}

/// The JVM is gone, and may not be called.
pub fn process_exiting(status: Option<i32>) {
    let agent = agent();
    agent.output.finish_history(Ending { status });
    if let Some(serial) = &agent.serial {
        serial.check_status(status);
    }
}
