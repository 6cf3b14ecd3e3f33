//! Lends the JDWP agent the right to suspend threads, and counts those that it holds.
//!
//! HotSpot grants that right to one environment only, and the watchdog needs it too.

use jvmti_bindings::sys::jni::jobject;
use jvmti_bindings::sys::jvmti::{jvmtiCapabilities, jvmtiEnv, jvmtiError, jvmtiInterface_1_};

use super::interception::forward;
use crate::{agent, debug};

pub fn wrap(table: &mut jvmtiInterface_1_) {
    table.AddCapabilities = Some(add_capabilities);
    table.SuspendThread = Some(suspend);
    table.ResumeThread = Some(resume);
    table.SuspendThreadList = Some(suspend_list);
    table.ResumeThreadList = Some(resume_list);
    table.SuspendAllVirtualThreads = Some(suspend_virtual);
    table.ResumeAllVirtualThreads = Some(resume_virtual);
}

unsafe extern "system" fn add_capabilities(
    jvmti: *mut jvmtiEnv,
    wanted: *const jvmtiCapabilities,
) -> jvmtiError {
    // SAFETY: the JDWP agent passes null or a set.
    let Some(mut wanted) = (unsafe { wanted.as_ref() }).copied() else { return jvmtiError::NULL_POINTER };
    wanted.set_can_suspend(false);
    forward!(AddCapabilities(jvmti, &wanted))
}

/// Counts first, since a thread that suspends itself returns only once it is resumed.
unsafe extern "system" fn suspend(_: *mut jvmtiEnv, thread: jobject) -> jvmtiError {
    debug::SUSPENDED.add(1);
    let error = forward!(SuspendThread(agent().jvmti.raw, thread));
    debug::SUSPENDED.remove((error != jvmtiError::NONE).into());
    error
}

unsafe extern "system" fn resume(_: *mut jvmtiEnv, thread: jobject) -> jvmtiError {
    let error = forward!(ResumeThread(agent().jvmti.raw, thread));
    debug::SUSPENDED.remove(1);
    error
}

unsafe extern "system" fn suspend_list(
    _: *mut jvmtiEnv,
    count: i32,
    threads: *const jobject,
    results: *mut jvmtiError,
) -> jvmtiError {
    let length = count.max(0) as usize;
    debug::SUSPENDED.add(length);
    let error = forward!(SuspendThreadList(agent().jvmti.raw, count, threads, results));
    // SAFETY: a call that succeeds has stored a result for each thread.
    let has_failed = |&index: &usize| error != jvmtiError::NONE || unsafe { *results.add(index) } != error;
    debug::SUSPENDED.remove((0..length).filter(has_failed).count());
    error
}

unsafe extern "system" fn resume_list(
    _: *mut jvmtiEnv,
    count: i32,
    threads: *const jobject,
    results: *mut jvmtiError,
) -> jvmtiError {
    let error = forward!(ResumeThreadList(agent().jvmti.raw, count, threads, results));
    debug::SUSPENDED.remove(count.max(0) as usize);
    error
}

/// This comes only with the suspension of all platform threads, which is counted.
unsafe extern "system" fn suspend_virtual(
    _: *mut jvmtiEnv,
    count: i32,
    spared: *const jobject,
) -> jvmtiError {
    forward!(SuspendAllVirtualThreads(agent().jvmti.raw, count, spared))
}

unsafe extern "system" fn resume_virtual(_: *mut jvmtiEnv, count: i32, spared: *const jobject) -> jvmtiError {
    forward!(ResumeAllVirtualThreads(agent().jvmti.raw, count, spared))
}
