//! Gives the JDWP agent's JVMTI environments a function table of ours.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use jvmti_bindings::sys::jni::{JNI_OK, JNIInvokeInterface_, JavaVM, jobject};
use jvmti_bindings::sys::jvmti::{jvmtiEnv, jvmtiError, jvmtiInterface_1_};

use super::{callbacks, frames, suspension};
use crate::jvm::{Object, Vm, guarded};
use crate::{agent, debug, replay};

/// The bits of a `GetEnv` version that name the interface, and their value for JVMTI.
const INTERFACE_TYPE: i32 = 0x7000_0000;
const JVMTI: i32 = 0x3000_0000;

type GetEnv = unsafe extern "system" fn(*mut JavaVM, *mut *mut c_void, i32) -> i32;

static GET_ENV: OnceLock<GetEnv> = OnceLock::new();

/// The JDWP agent's first environment, which gets its events.
pub static JDWP: AtomicPtr<jvmtiEnv> = AtomicPtr::new(std::ptr::null_mut());

/// Calls the JVM's own version of a JVMTI function, with arguments that came from the JDWP agent.
macro_rules! forward {
    ($function:ident($($argument:expr),*)) => {{
        let table = crate::agent().jvmti.raw;
        // SAFETY: Wiretap's environment has the JVM's table, and the JDWP agent answers for its arguments.
        unsafe { (*(*table).functions).$function.map_or(jvmtiError::NOT_AVAILABLE, |f| f($($argument),*)) }
    }};
}

pub(super) use forward;

/// Takes the next agent that asks for JVMTI to be the JDWP agent. Call it in `Agent_OnLoad`.
pub fn intercept_next_agent(vm: Vm) {
    // SAFETY: a `Vm` is the address of its `JavaVM`, and nothing else.
    let vm = unsafe { std::mem::transmute::<Vm, *mut JavaVM>(vm) };
    // SAFETY: a `JavaVM` is a writable pointer to its table, and the JVM has no second thread yet.
    unsafe {
        let table: &mut JNIInvokeInterface_ = Box::leak(Box::new((*vm).read()));
        GET_ENV.get_or_init(|| std::mem::replace(&mut table.GetEnv, get_env));
        *vm = table;
    }
}

unsafe extern "system" fn get_env(vm: *mut JavaVM, result: *mut *mut c_void, version: i32) -> i32 {
    // SAFETY: these are the caller's arguments for this very function.
    let status = GET_ENV.get().map_or(-1, |original| unsafe { original(vm, result, version) });
    let is_first = JDWP.load(Ordering::Relaxed).is_null();
    if status == JNI_OK && version & INTERFACE_TYPE == JVMTI && (is_first || debug::is_guest()) {
        // SAFETY: the call has stored a new environment, which no one else knows yet. An older JVM's table
        // ends an entry sooner, inside its library's data, and its JDWP agent never calls that entry.
        let (environment, mut table) = unsafe {
            let environment = (*result).cast::<jvmtiEnv>();
            (environment, *(*environment).functions)
        };
        guard_hashes(&mut table);
        if is_first {
            JDWP.store(environment, Ordering::Relaxed);
            callbacks::wrap(&mut table);
            frames::wrap(&mut table);
            suspension::wrap(&mut table);
        }
        // SAFETY: as above.
        unsafe { (*environment).functions = Box::leak(Box::new(table)) };
    }
    status
}

/// Wraps the functions that may give an object its identity hash.
fn guard_hashes(table: &mut jvmtiInterface_1_) {
    macro_rules! guard {
        ($($function:ident($last:ty))*) => {$({
            unsafe extern "system" fn wrapper(jvmti: *mut jvmtiEnv, object: jobject, last: $last) -> jvmtiError {
                // SAFETY: the JDWP agent passes null, or a reference that lasts for this call.
                if let (Some(object), Some(_)) = (unsafe { Object::from_raw(object) }, agent().java.get()) {
                    guarded(|| Vm::with_current_env(|env| _ = replay::hashes::give_stand_in(env, object)));
                }
                forward!($function(jvmti, object, last))
            }
            table.$function = Some(wrapper);
        })*};
    }
    guard!(GetTag(*mut i64) SetTag(i64) GetObjectHashCode(*mut i32));
}
