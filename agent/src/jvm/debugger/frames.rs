//! Hides from the JDWP agent the shim's frames on top of a stack, where stopped threads wait.

use jvmti_bindings::sys::jni::{jmethodID, jobject};
use jvmti_bindings::sys::jvmti::{
    jlocation, jvmtiEnv, jvmtiError, jvmtiFrameInfo, jvmtiInterface_1_, jvmtiMonitorStackDepthInfo,
};

use super::interception::forward;
use crate::debug;
use crate::jvm::{Object, guarded};

pub fn wrap(table: &mut jvmtiInterface_1_) {
    macro_rules! deepen {
        ($($function:ident($($name:ident: $type:ty),*);)*) => {$({
            unsafe extern "system" fn wrapper(
                jvmti: *mut jvmtiEnv, thread: jobject, depth: i32 $(, $name: $type)*
            ) -> jvmtiError {
                // A negative depth counts from the bottom, or is an error.
                let depth = if depth < 0 { depth } else { depth.saturating_add(hidden(thread)) };
                forward!($function(jvmti, thread, depth $(, $name)*))
            }
            table.$function = table.$function.and(Some(wrapper));
        })*};
    }
    deepen! {
        GetStackTrace(most: i32, frames: *mut jvmtiFrameInfo, count: *mut i32);
        GetFrameLocation(method: *mut jmethodID, offset: *mut jlocation);
        NotifyFramePop();
        GetLocalInstance(value: *mut jobject);
        GetLocalObject(slot: i32, value: *mut jobject);
        GetLocalInt(slot: i32, value: *mut i32);
        GetLocalLong(slot: i32, value: *mut i64);
        GetLocalFloat(slot: i32, value: *mut f32);
        GetLocalDouble(slot: i32, value: *mut f64);
        SetLocalObject(slot: i32, value: jobject);
        SetLocalInt(slot: i32, value: i32);
        SetLocalLong(slot: i32, value: i64);
        SetLocalFloat(slot: i32, value: f32);
        SetLocalDouble(slot: i32, value: f64);
    }
    table.GetFrameCount = Some(frame_count);
    table.GetOwnedMonitorStackDepthInfo = Some(owned_monitors);
}

fn hidden(thread: jobject) -> i32 {
    // SAFETY: the JDWP agent passes null for the current thread, or a reference that lasts for its call.
    guarded(|| debug::shim_depth(unsafe { Object::from_raw(thread) })).flatten().unwrap_or(0) as i32
}

unsafe extern "system" fn frame_count(jvmti: *mut jvmtiEnv, thread: jobject, count: *mut i32) -> jvmtiError {
    let error = forward!(GetFrameCount(jvmti, thread, count));
    if error == jvmtiError::NONE {
        // SAFETY: the JVM has just written there.
        unsafe { *count = (*count - hidden(thread)).max(0) };
    }
    error
}

unsafe extern "system" fn owned_monitors(
    jvmti: *mut jvmtiEnv,
    thread: jobject,
    count: *mut i32,
    monitors: *mut *mut jvmtiMonitorStackDepthInfo,
) -> jvmtiError {
    let error = forward!(GetOwnedMonitorStackDepthInfo(jvmti, thread, count, monitors));
    if error == jvmtiError::NONE {
        let hidden = hidden(thread);
        // SAFETY: the JVM has just stored an array, and its length.
        unsafe {
            for index in 0..*count as usize {
                let depth = &mut (*(*monitors).add(index)).stack_depth;
                // -1 stands for a monitor that no frame owns.
                *depth = (*depth - hidden).max(-1);
            }
        }
    }
    error
}
