//! Runs the JDWP agent's event callbacks as a guest's, and keeps the shim's events from them.

use std::ffi::c_char;
use std::ptr;
use std::sync::atomic::Ordering;

use jvmti_bindings::sys::jni::{JNIEnv, jfieldID, jmethodID, jobject, jvalue};
use jvmti_bindings::sys::jvmti::{jlocation, jvmtiEnv, jvmtiError, jvmtiEventCallbacks, jvmtiInterface_1_};
use parking_lot::Mutex;

use super::interception::{JDWP, forward};
use crate::debug;
use crate::jvm::{Env, Method, Object, guarded};

/// The callbacks that the JDWP agent asked for.
static REQUESTED: Mutex<Option<jvmtiEventCallbacks>> = Mutex::new(None);

pub fn wrap(table: &mut jvmtiInterface_1_) {
    table.SetEventCallbacks = Some(set_event_callbacks);
}

/// Tells the JDWP agent that `thread`, the current one, throws `exception` in this frame, and does not catch it.
pub fn report_exception(env: Env, thread: Object, (method, offset): (Method, i64), exception: Object) {
    let Some(callback) = REQUESTED.lock().and_then(|requested| requested.Exception) else { return };
    let (jdwp, thread, exception) = (JDWP.load(Ordering::Relaxed), thread.raw(), exception.raw());
    // SAFETY: these are the arguments that JVMTI would pass, on the thread on which it would.
    let report =
        || unsafe { callback(jdwp, env.raw(), thread, method.0, offset, exception, ptr::null_mut(), 0) };
    debug::as_guest(env, report);
}

unsafe extern "system" fn set_event_callbacks(
    jvmti: *mut jvmtiEnv,
    requested: *const jvmtiEventCallbacks,
    size: i32,
) -> jvmtiError {
    let mut callbacks = jvmtiEventCallbacks::default();
    if !requested.is_null() {
        let size = usize::try_from(size).unwrap_or(0).min(size_of_val(&callbacks));
        // SAFETY: the caller's table has `size` bytes, and is the start of ours.
        unsafe { ptr::copy_nonoverlapping(requested.cast::<u8>(), (&raw mut callbacks).cast(), size) };
    }
    *REQUESTED.lock() = Some(callbacks);
    wrap_each(&mut callbacks);
    forward!(SetEventCallbacks(jvmti, &callbacks, size_of_val(&callbacks) as i32))
}

/// Covers the events in which Java code can run. One marked `in` a method is dropped if that is the shim's.
fn wrap_each(callbacks: &mut jvmtiEventCallbacks) {
    macro_rules! wrap {
        ($($event:ident($($name:ident: $type:ty),*) $(in $method:ident)?;)*) => {$({
            unsafe extern "system" fn wrapper(jvmti: *mut jvmtiEnv, env: *mut JNIEnv $(, $name: $type)*) {
                $(if debug::is_shim(Method($method)) {
                    return;
                })?
                let Some(callback) = REQUESTED.lock().and_then(|requested| requested.$event) else { return };
                // SAFETY: JVMTI passes the current thread's environment, and this event's arguments.
                guarded(|| unsafe { debug::as_guest(Env::from_raw(env), || callback(jvmti, env $(, $name)*)) });
            }
            callbacks.$event = callbacks.$event.and(Some(wrapper));
        })*};
    }
    wrap! {
        VMInit(thread: jobject);
        VMDeath();
        ThreadStart(thread: jobject);
        ThreadEnd(thread: jobject);
        VirtualThreadStart(thread: jobject);
        VirtualThreadEnd(thread: jobject);
        ClassLoad(thread: jobject, class: jobject);
        ClassPrepare(thread: jobject, class: jobject);
        Breakpoint(thread: jobject, method: jmethodID, offset: jlocation);
        SingleStep(thread: jobject, method: jmethodID, offset: jlocation) in method;
        MethodEntry(thread: jobject, method: jmethodID) in method;
        MethodExit(thread: jobject, method: jmethodID, threw: u8, result: jvalue) in method;
        FramePop(thread: jobject, method: jmethodID, threw: u8);
        Exception(thread: jobject, method: jmethodID, offset: jlocation, exception: jobject, catcher: jmethodID,
            handler: jlocation);
        ExceptionCatch(thread: jobject, method: jmethodID, offset: jlocation, exception: jobject);
        FieldAccess(thread: jobject, method: jmethodID, offset: jlocation, class: jobject, object: jobject,
            field: jfieldID) in method;
        FieldModification(thread: jobject, method: jmethodID, offset: jlocation, class: jobject, object: jobject,
            field: jfieldID, descriptor: c_char, value: jvalue) in method;
        MonitorWait(thread: jobject, monitor: jobject, timeout: i64);
        MonitorWaited(thread: jobject, monitor: jobject, timed_out: u8);
        MonitorContendedEnter(thread: jobject, monitor: jobject);
        MonitorContendedEntered(thread: jobject, monitor: jobject);
    }
}
