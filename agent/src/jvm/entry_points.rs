//! Every way in from the JVM but native methods. Each turns raw arguments into safe ones, and stops panics.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use jvmti_bindings::sys::jni::{JNIEnv, jmethodID, jobject};
use jvmti_bindings::sys::jvmti::{jvmtiEnv, jvmtiEventCallbacks};
use wiretap_recorders::Registration;

use super::{Env, Jvmti, Method, Object, Vm, natives};
use crate::{classes, hooks, lifecycle, replay, shim, startup, threads, tuning};

/// Runs `work`; `None` if it panicked, which the panic's own message has then reported.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(work)).ok();
    if let (None, Some(agent)) = (&result, crate::AGENT.get()) {
        agent.output.report_panic();
    }
    result
}

/// Makes the calling `cdylib` an agent, which has these [`Registration`]s beside the recorders that ship with it.
///
/// The crate's name must contain `wiretap`, by which a replay knows the flag that loaded it.
#[macro_export]
macro_rules! library {
    ($($recorder:expr),* $(,)?) => {
        const _: () = {
            use std::ffi::{c_char, c_void};

            assert!($crate::is_library_name(env!("CARGO_CRATE_NAME")), "the library's name must contain `wiretap`");
            static ADDED: &[$crate::recorders::Registration] = &[$($recorder),*];

            #[allow(unsafe_code)]
            #[unsafe(no_mangle)]
            unsafe extern "system" fn Agent_OnLoad(vm: *mut c_void, options: *const c_char, _: *mut c_void) -> i32 {
                // SAFETY: only the JVM calls this.
                unsafe { $crate::on_load(vm, options, ADDED) }
            }
        };
    };
}

/// `name.contains("wiretap")`, for a constant.
pub const fn is_library_name(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [_, later @ ..] = rest {
        if matches!(rest, [b'w', b'i', b'r', b'e', b't', b'a', b'p', ..]) {
            return true;
        }
        rest = later;
    }
    false
}

/// What the JVM calls for `-agentpath`, before any class is loaded.
///
/// # Safety
/// The first two arguments are those of `Agent_OnLoad`.
pub unsafe fn on_load(vm: *mut c_void, options: *const c_char, added: &'static [Registration]) -> i32 {
    // SAFETY: JVMTI passes the JVM, and null or a C string.
    let (vm, options) =
        unsafe { (Vm::from_raw(vm.cast()), if options.is_null() { c"" } else { CStr::from_ptr(options) }) };
    guarded(|| startup::load(vm, options.to_bytes(), added)).map_or(-1, |()| 0)
}

/// The shim's `link` method, which the JVM finds by this name.
///
/// # Safety
/// The arguments are the JVM's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_java_lang_Wiretap_link(env: *mut JNIEnv, _: jobject) {
    // SAFETY: JNI passes the current thread's environment.
    guarded(|| shim::link(unsafe { Env::from_raw(env) }));
}

pub(super) fn callbacks() -> jvmtiEventCallbacks {
    let mut callbacks = jvmtiEventCallbacks::default();
    callbacks.VMInit = Some(vm_init);
    callbacks.VMDeath = Some(vm_death);
    callbacks.ClassFileLoadHook = Some(class_file_load);
    callbacks.ClassLoad = Some(class_load);
    callbacks.ClassPrepare = Some(class_prepare);
    callbacks.NativeMethodBind = Some(native_method_bind);
    callbacks.ThreadStart = Some(thread_start);
    callbacks.ThreadEnd = Some(thread_end);
    callbacks.VirtualThreadStart = Some(thread_start);
    callbacks.VirtualThreadEnd = Some(thread_end);
    callbacks.MonitorContendedEnter = Some(monitor_contended);
    callbacks
}

/// Defines a callback that is about one object, its last argument.
macro_rules! callback {
    ($name:ident($($skipped:ty)?) => $handler:path) => {
        unsafe extern "system" fn $name(_: *mut jvmtiEnv, env: *mut JNIEnv, $(_: $skipped,)? object: jobject) {
            // SAFETY: JVMTI passes the current thread's environment, and a local reference.
            if let (env, Some(object)) = unsafe { (Env::from_raw(env), Object::from_raw(object)) } {
                guarded(|| $handler(env, object));
            }
        }
    };
}
callback!(vm_init() => lifecycle::vm_started);
callback!(class_load(jobject) => replay::hashes::class_loaded);
callback!(class_prepare(jobject) => tuning::class_prepared);
callback!(thread_start() => threads::started);
callback!(thread_end() => threads::ended);
callback!(monitor_contended(jobject) => replay::blocking::monitor_contended);

unsafe extern "system" fn vm_death(_: *mut jvmtiEnv, env: *mut JNIEnv) {
    // SAFETY: JVMTI passes the current thread's environment.
    guarded(|| lifecycle::vm_exiting(unsafe { Env::from_raw(env) }));
}

unsafe extern "system" fn class_file_load(
    jvmti: *mut jvmtiEnv,
    env: *mut JNIEnv,
    _redefined: jobject,
    loader: jobject,
    name: *const c_char,
    protection_domain: jobject,
    length: i32,
    bytes: *const u8,
    new_length: *mut i32,
    new_bytes: *mut *mut u8,
) {
    if bytes.is_null() || length <= 0 {
        return;
    }
    let jvmti = Jvmti { raw: jvmti };
    // SAFETY: the hook is enabled only once JNI works, and these are its arguments as JVMTI describes them.
    let (name, definition) = unsafe {
        let definition = classes::Definition {
            env: Env::from_raw(env),
            loader: Object::from_raw(loader),
            protection_domain: Object::from_raw(protection_domain),
            bytes: std::slice::from_raw_parts(bytes, length as usize),
        };
        ((!name.is_null()).then(|| CStr::from_ptr(name).to_bytes()), definition)
    };
    if let Some(Some(changed)) = guarded(|| classes::loading(jvmti, name, definition))
        && let Some(copy) = jvmti.give(&changed)
    {
        // SAFETY: the JVM passed these two places for the result.
        unsafe { (*new_length, *new_bytes) = (changed.len() as i32, copy) };
    }
}

/// This comes early in start-up too, when there is no JNI environment.
unsafe extern "system" fn native_method_bind(
    _: *mut jvmtiEnv,
    _: *mut JNIEnv,
    _: jobject,
    method: jmethodID,
    code: *mut c_void,
    new_code: *mut *mut c_void,
) {
    let wrap = || {
        replay::divergence::note_binding(Method(method));
        hooks::binding(Method(method))
            .and_then(|(handler, descriptor)| natives::bind(handler, descriptor, code as usize))
    };
    if let Some(Some(wrapper)) = guarded(wrap) {
        // SAFETY: the JVM passed this place for the result.
        unsafe { *new_code = wrapper as *mut c_void };
    }
}
