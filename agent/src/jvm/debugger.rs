//! The calls that only `debug` needs. The submodules stand between the JVM and its JDWP agent.

mod callbacks;
mod frames;
mod interception;
mod suspension;

use std::ptr;

use anyhow::{Result, ensure};
use jvmti_bindings::sys::jni::{JNIEnv, jmethodID, jobject};
use jvmti_bindings::sys::jvmti::{self as sys, jlocation, jvmtiEnv, jvmtiError};

pub use self::callbacks::report_exception;
pub use self::interception::intercept_next_agent;
use super::jvmti::jvmti;
use super::{Env, Jvmti, Object, guarded};
use crate::debug;

impl Jvmti {
    /// Sends every throw to `debug::thrown`. This replaces the environment's callbacks.
    pub fn report_throws(self) -> Result<()> {
        let mut set = sys::jvmtiCapabilities::default();
        set.set_can_generate_exception_events(true);
        let mut callbacks = sys::jvmtiEventCallbacks::default();
        callbacks.Exception = Some(exception_thrown);
        let event = sys::JVMTI_EVENT_EXCEPTION;
        ensure!(
            jvmti!(self, AddCapabilities, &set)
                && jvmti!(self, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32)
                && jvmti!(self, SetEventNotificationMode, sys::JVMTI_ENABLE, event, ptr::null_mut()),
            "the JVM refused to report exceptions"
        );
        Ok(())
    }
}

unsafe extern "system" fn exception_thrown(
    _: *mut jvmtiEnv,
    env: *mut JNIEnv,
    _thread: jobject,
    _: jmethodID,
    _: jlocation,
    exception: jobject,
    _catcher: jmethodID,
    _: jlocation,
) {
    // SAFETY: JVMTI passes the current thread's environment, and a local reference.
    if let (env, Some(exception)) = unsafe { (Env::from_raw(env), Object::from_raw(exception)) } {
        guarded(|| debug::thrown(env, exception));
    }
}
