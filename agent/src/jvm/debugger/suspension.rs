//! Counts the threads that the JDWP agent holds. Virtual threads come only with all platform threads, uncounted.

use jvmti_bindings::sys::jni::jobject;
use jvmti_bindings::sys::jvmti::{jvmtiEnv, jvmtiError, jvmtiInterface_1_};

use super::interception::forward;
use crate::debug;

pub fn wrap(table: &mut jvmtiInterface_1_) {
    table.SuspendThread = Some(suspend);
    table.ResumeThread = Some(resume);
    table.SuspendThreadList = Some(suspend_list);
    table.ResumeThreadList = Some(resume_list);
}

/// Counts first, since a thread that suspends itself returns only once it is resumed.
unsafe extern "system" fn suspend(jvmti: *mut jvmtiEnv, thread: jobject) -> jvmtiError {
    debug::SUSPENDED.add(1);
    let error = forward!(SuspendThread(jvmti, thread));
    debug::SUSPENDED.remove((error != jvmtiError::NONE).into());
    error
}

unsafe extern "system" fn resume(jvmti: *mut jvmtiEnv, thread: jobject) -> jvmtiError {
    let error = forward!(ResumeThread(jvmti, thread));
    debug::SUSPENDED.remove(1);
    error
}

unsafe extern "system" fn suspend_list(
    jvmti: *mut jvmtiEnv,
    count: i32,
    threads: *const jobject,
    results: *mut jvmtiError,
) -> jvmtiError {
    let length = count.max(0) as usize;
    debug::SUSPENDED.add(length);
    let error = forward!(SuspendThreadList(jvmti, count, threads, results));
    // SAFETY: a call that succeeds has stored a result for each thread.
    let has_failed = |&index: &usize| error != jvmtiError::NONE || unsafe { *results.add(index) } != error;
    debug::SUSPENDED.remove((0..length).filter(has_failed).count());
    error
}

unsafe extern "system" fn resume_list(
    jvmti: *mut jvmtiEnv,
    count: i32,
    threads: *const jobject,
    results: *mut jvmtiError,
) -> jvmtiError {
    let error = forward!(ResumeThreadList(jvmti, count, threads, results));
    debug::SUSPENDED.remove(count.max(0) as usize);
    error
}
