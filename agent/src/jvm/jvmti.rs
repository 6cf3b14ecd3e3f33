//! The part of JVMTI that the agent uses. A query that fails returns `None`.

use std::ffi::{CStr, CString, OsString, c_char, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::ptr;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use jvmti_bindings::sys::jni::{JNI_VERSION_1_6, JNIEnv, JavaVM, jobject};
use jvmti_bindings::sys::jvmti::{self as sys, jvmtiEnv, jvmtiError};
use wiretap_bytecode::{access, decode_utf8};

use super::jni::{instance_offset, nullable};
use super::{Env, Method, Object};
use crate::mounts;

pub struct DeclaredField {
    pub access: u16,
    pub name: String,
    pub descriptor: String,
    /// From the start of its object, or of its class's if it is static.
    pub offset: usize,
}

/// Calls an entry of the JVMTI function table, and says whether it succeeded.
macro_rules! jvmti {
    ($jvmti:expr, $function:ident $(, $argument:expr)*) => {{
        let raw = $jvmti.raw;
        // SAFETY: the environment lives as long as the JVM, handles are live, and out-pointers are to locals.
        unsafe { (*(*raw).functions).$function.is_some_and(|f| f(raw $(, $argument)*) == jvmtiError::NONE) }
    }};
}

/// Calls an entry whose last parameter receives its result.
macro_rules! query {
    ($jvmti:expr, $function:ident $(, $argument:expr)*) => {{
        let mut result = MaybeUninit::zeroed();
        // SAFETY: JVMTI's results are integers and pointers, for which zero is valid too.
        jvmti!($jvmti, $function $(, $argument)*, result.as_mut_ptr()).then(|| unsafe { result.assume_init() })
    }};
}

pub(super) use {jvmti, query};

/// The JVM that loaded the agent.
#[derive(Clone, Copy)]
pub struct Vm(usize);

static VM: OnceLock<Vm> = OnceLock::new();

impl Vm {
    /// # Safety
    /// `raw` is the pointer that the JVM passed to `Agent_OnLoad`.
    pub(super) unsafe fn from_raw(raw: *mut JavaVM) -> Vm {
        *VM.get_or_init(|| Vm(raw as usize))
    }

    fn interface(self, version: i32) -> Option<*mut c_void> {
        let (vm, mut interface) = (self.0 as *mut JavaVM, ptr::null_mut());
        // SAFETY: the JVM outlives the agent.
        (unsafe { ((**vm).GetEnv)(vm, &mut interface, version) } == 0).then_some(interface)
    }

    /// Runs `work` if the current thread is one of the JVM's.
    pub fn with_current_env<T>(work: impl FnOnce(Env) -> T) -> Option<T> {
        let raw = VM.get()?.interface(JNI_VERSION_1_6)?;
        // SAFETY: the JVM has just named this thread's environment.
        Some(work(unsafe { Env::from_raw(raw.cast()) }))
    }

    /// Starts another agent. `entry` is the address of its `Agent_OnAttach`.
    pub fn attach_agent(entry: usize, options: &CStr) {
        type Entry = unsafe extern "system" fn(usize, *mut c_char, *mut c_void) -> i32;
        let (vm, mut options) =
            (VM.get().expect("the agent is loaded"), options.to_bytes_with_nul().to_vec());
        // SAFETY: JVMTI gives the function this signature, and lets it change its options.
        unsafe {
            std::mem::transmute::<usize, Entry>(entry)(vm.0, options.as_mut_ptr().cast(), ptr::null_mut())
        };
    }

    /// A new JVMTI environment, with capabilities, events and tags of its own.
    pub fn new_jvmti(self) -> Result<Jvmti> {
        match self.interface(sys::JVMTI_VERSION_1_0) {
            Some(raw) => Ok(Jvmti { raw: raw.cast() }),
            None => bail!("this JVM has no JVMTI"),
        }
    }
}

/// The capabilities that the agent may ask for.
#[derive(Clone, Copy, Default)]
pub struct Capabilities {
    pub native_binding: bool,
    pub retransformation: bool,
    pub tags: bool,
    pub scheduling: bool,
    pub source_lines: bool,
    pub virtual_threads: bool,
}

/// What the JVM can report. `entry_points` routes each to its handler.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Notification {
    VmInit = sys::JVMTI_EVENT_VM_INIT,
    VmDeath = sys::JVMTI_EVENT_VM_DEATH,
    ClassFileLoad = sys::JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
    ClassLoad = sys::JVMTI_EVENT_CLASS_LOAD,
    ClassPrepare = sys::JVMTI_EVENT_CLASS_PREPARE,
    NativeMethodBind = sys::JVMTI_EVENT_NATIVE_METHOD_BIND,
    ThreadStart = sys::JVMTI_EVENT_THREAD_START,
    ThreadEnd = sys::JVMTI_EVENT_THREAD_END,
    VirtualThreadStart = sys::JVMTI_EVENT_VIRTUAL_THREAD_START,
    VirtualThreadEnd = sys::JVMTI_EVENT_VIRTUAL_THREAD_END,
    MonitorContended = sys::JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
}

/// A JVMTI environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Jvmti {
    pub(super) raw: *mut jvmtiEnv,
}

// SAFETY: JVMTI environments work across threads.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

impl Jvmti {
    /// The JDK's feature release. JDK 10 and 12 pass for the one before, and all before 9 for 8.
    pub fn release(self) -> u32 {
        (query!(self, GetVersionNumber).unwrap_or(0) as u32 >> 16 & 0xfff).max(8)
    }

    pub(super) fn capabilities(self) -> Option<sys::jvmtiCapabilities> {
        query!(self, GetCapabilities)
    }

    pub fn request(self, wanted: Capabilities) -> Result<()> {
        let mut set = sys::jvmtiCapabilities::default();
        set.set_can_generate_native_method_bind_events(wanted.native_binding);
        set.set_can_retransform_classes(wanted.retransformation);
        set.set_can_tag_objects(wanted.tags);
        set.set_can_generate_monitor_events(wanted.scheduling);
        set.set_can_get_monitor_info(wanted.scheduling);
        set.set_can_get_line_numbers(wanted.source_lines);
        set.set_can_get_source_file_name(wanted.source_lines);
        set.set_can_support_virtual_threads(wanted.virtual_threads);
        // Only virtual threads need this one, which costs older JVMs their escape analysis.
        set.set_can_get_owned_monitor_info(wanted.scheduling && wanted.virtual_threads);
        ensure!(jvmti!(self, AddCapabilities, &set), "the JVM refused a JVMTI capability that Wiretap needs");
        let callbacks = super::entry_points::callbacks();
        // A JVM copies only the entries that it knows.
        ensure!(
            jvmti!(self, SetEventCallbacks, &callbacks, size_of_val(&callbacks) as i32),
            "no JVMTI callbacks"
        );
        Ok(())
    }

    pub fn enable(self, notification: Notification) -> Result<()> {
        let code = notification as u32;
        ensure!(
            jvmti!(self, SetEventNotificationMode, sys::JVMTI_ENABLE, code, ptr::null_mut()),
            "the JVM refused JVMTI event {code}"
        );
        Ok(())
    }

    /// Copies and frees an array that JVMTI allocated.
    pub(super) fn take_array<T: Copy>(self, start: *mut T, count: i32) -> Vec<T> {
        // SAFETY: callers pass the start and length that one JVMTI call returned.
        let copy = (0..count as usize).map(|index| unsafe { *start.add(index) }).collect();
        _ = jvmti!(self, Deallocate, start.cast());
        copy
    }

    /// Copies and frees a string that JVMTI allocated.
    pub(super) fn take_string(self, text: *mut c_char) -> CString {
        // SAFETY: callers pass a string that JVMTI returned.
        let copy = if text.is_null() { CString::default() } else { unsafe { CStr::from_ptr(text) }.into() };
        _ = jvmti!(self, Deallocate, text.cast());
        copy
    }

    pub(super) fn take_name(self, text: *mut c_char) -> String {
        decode_utf8(self.take_string(text).to_bytes()).into_owned()
    }

    pub(super) fn take_objects<'e>(self, env: Env<'e>, start: *mut jobject, count: i32) -> Vec<Object<'e>> {
        env.reserve_references(count as usize + 16);
        self.take_array(start, count).into_iter().filter_map(|raw| local(env, raw)).collect()
    }

    /// A copy of `bytes` for the JVM to free.
    pub(super) fn give(self, bytes: &[u8]) -> Option<*mut u8> {
        let copy: *mut u8 = query!(self, Allocate, bytes.len() as i64)?;
        // SAFETY: the new allocation has this length.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), copy, bytes.len()) };
        Some(copy)
    }

    pub fn property(self, name: &CStr) -> Option<CString> {
        query!(self, GetSystemProperty, name.as_ptr()).map(|value| self.take_string(value))
    }

    /// A property that is a path or several; empty if it is not set.
    pub fn path_property(self, name: &CStr) -> OsString {
        OsString::from_vec(self.property(name).unwrap_or_default().into_bytes())
    }

    /// Works only before the JVM has started.
    pub fn set_property(self, name: &CStr, value: &CStr) {
        _ = jvmti!(self, SetSystemProperty, name.as_ptr(), value.as_ptr());
    }

    pub fn property_names(self) -> Vec<CString> {
        let mut count = 0;
        let Some(names) = query!(self, GetSystemProperties, &mut count) else { return Vec::new() };
        self.take_array(names, count).into_iter().map(|name| self.take_string(name)).collect()
    }

    pub fn loaded_classes<'e>(self, env: Env<'e>) -> Vec<Object<'e>> {
        let mut count = 0;
        query!(self, GetLoadedClasses, &mut count)
            .map_or(Vec::new(), |all| self.take_objects(env, all, count))
    }

    /// The descriptor of a class as a type.
    pub fn class_descriptor(self, class: Object) -> String {
        let mut signature = ptr::null_mut();
        _ = jvmti!(self, GetClassSignature, class.raw(), &mut signature, ptr::null_mut());
        self.take_name(signature)
    }

    /// A class's internal name, or an array's or primitive's descriptor.
    pub fn class_name(self, class: Object) -> String {
        let signature = self.class_descriptor(class);
        signature
            .strip_prefix('L')
            .and_then(|name| name.strip_suffix(';'))
            .map(str::to_owned)
            .unwrap_or(signature)
    }

    pub fn is_array_class(self, class: Object) -> bool {
        query!(self, IsArrayClass, class.raw()).is_some_and(|is_array| is_array != 0)
    }

    pub fn loader_of<'e>(self, env: Env<'e>, class: Object) -> Option<Object<'e>> {
        local(env, query!(self, GetClassLoader, class.raw())?)
    }

    pub fn superclass_of<'e>(self, env: Env<'e>, class: Object) -> Option<Object<'e>> {
        // SAFETY: a JNI call on this thread's environment, with a live class.
        local(env, unsafe { ((**env.raw()).GetSuperclass)(env.raw(), class.raw()) })
    }

    /// The fields that a linked class declares.
    pub fn fields_of(self, class: Object) -> Option<Vec<DeclaredField>> {
        let mut count = 0;
        let fields = query!(self, GetClassFields, class.raw(), &mut count)?;
        let describe = |field| {
            let (mut name, mut descriptor) = (ptr::null_mut(), ptr::null_mut());
            _ = jvmti!(self, GetFieldName, class.raw(), field, &mut name, &mut descriptor, ptr::null_mut());
            let access = query!(self, GetFieldModifiers, class.raw(), field).unwrap_or(0) as u16;
            let offset = match access & access::STATIC {
                0 => instance_offset(field),
                // SAFETY: HotSpot's id of a static field points to a `JNIid`: two pointers, and then the offset.
                _ => unsafe { field.cast::<usize>().add(2).cast::<u32>().read() as usize },
            };
            DeclaredField {
                access,
                name: self.take_name(name),
                descriptor: self.take_name(descriptor),
                offset,
            }
        };
        Some(self.take_array(fields, count).into_iter().map(describe).collect())
    }

    pub fn methods_of(self, class: Object) -> Vec<Method> {
        let mut count = 0;
        let methods = query!(self, GetClassMethods, class.raw(), &mut count);
        methods
            .map_or(Vec::new(), |methods| self.take_array(methods, count))
            .into_iter()
            .map(Method)
            .collect()
    }

    /// The named module of the loader's that has this package. Needs JDK 9.
    pub fn named_module<'e>(
        self,
        env: Env<'e>,
        loader: Option<Object>,
        package: &CStr,
    ) -> Option<Object<'e>> {
        local(env, query!(self, GetNamedModule, nullable(loader), package.as_ptr())?)
    }

    /// The hash in the object's header. One that has none is given one.
    pub fn hash_code(self, object: Object) -> i32 {
        query!(self, GetObjectHashCode, object.raw()).unwrap_or(0)
    }

    pub fn can_retransform(self, class: Object) -> bool {
        query!(self, IsModifiableClass, class.raw()).is_some_and(|can| can != 0)
    }

    pub fn is_native(self, method: Method) -> bool {
        query!(self, IsMethodNative, method.0).is_some_and(|is_native| is_native != 0)
    }

    pub fn retransform(self, classes: &[Object]) -> bool {
        let classes: Vec<jobject> = classes.iter().map(|class| class.raw()).collect();
        jvmti!(self, RetransformClasses, classes.len() as i32, classes.as_ptr())
    }

    /// A method's name and descriptor.
    pub fn method_name(self, method: Method) -> (String, String) {
        let (mut name, mut descriptor) = (ptr::null_mut(), ptr::null_mut());
        _ = jvmti!(self, GetMethodName, method.0, &mut name, &mut descriptor, ptr::null_mut());
        (self.take_name(name), self.take_name(descriptor))
    }

    pub fn declaring_class<'e>(self, env: Env<'e>, method: Method) -> Option<Object<'e>> {
        local(env, query!(self, GetMethodDeclaringClass, method.0)?)
    }

    /// The innermost methods on a thread's stack, or on the current thread's.
    pub fn stack(self, thread: Option<Object>, most: usize) -> Vec<Method> {
        self.frames(thread, most).into_iter().map(|(method, _)| method).collect()
    }

    /// As `stack`, with each frame's offset in its bytecode, or -1 for a native method.
    pub fn frames(self, thread: Option<Object>, most: usize) -> Vec<(Method, i64)> {
        if mounts::is_stack_hidden() {
            return Vec::new();
        }
        let mut frames: Vec<sys::jvmtiFrameInfo> = Vec::with_capacity(most);
        let count = query!(self, GetStackTrace, nullable(thread), 0, most as i32, frames.as_mut_ptr());
        // SAFETY: JVMTI filled `count` frames, at most the capacity.
        unsafe { frames.set_len(count.unwrap_or(0) as usize) };
        frames.iter().map(|frame| (Method(frame.method), frame.location)).collect()
    }

    /// The method and offset of one of the current thread's frames, counted from the top.
    pub fn frame_at(self, depth: i32) -> Option<(Method, i64)> {
        if mounts::is_stack_hidden() {
            return None;
        }
        let mut method = ptr::null_mut();
        query!(self, GetFrameLocation, ptr::null_mut(), depth, &mut method)
            .map(|offset| (Method(method), offset))
    }

    pub fn source_file(self, class: Object) -> Option<String> {
        query!(self, GetSourceFileName, class.raw()).map(|name| self.take_name(name))
    }

    pub fn line(self, method: Method, offset: i64) -> Option<i32> {
        let mut count = 0;
        let table: *mut sys::jvmtiLineNumberEntry = query!(self, GetLineNumberTable, method.0, &mut count)?;
        let started =
            self.take_array(table, count).into_iter().filter(|entry| entry.start_location <= offset);
        started.max_by_key(|entry| entry.start_location).map(|entry| entry.line_number)
    }

    pub fn current_thread<'e>(self, env: Env<'e>) -> Option<Object<'e>> {
        local(env, query!(self, GetCurrentThread)?)
    }

    /// A thread's name, and whether it is a daemon.
    pub fn thread_info(self, env: Env, thread: Object) -> Option<(String, bool)> {
        env.frame(|_| query!(self, GetThreadInfo, thread.raw()))
            .map(|info: sys::jvmtiThreadInfo| (self.take_name(info.name), info.is_daemon != 0))
    }

    pub fn system_thread_group<'e>(self, env: Env<'e>) -> Option<Object<'e>> {
        let mut count = 0;
        let groups = query!(self, GetTopThreadGroups, &mut count)?;
        self.take_objects(env, groups, count).pop()
    }

    fn thread_state(self, thread: Object) -> i32 {
        query!(self, GetThreadState, thread.raw()).unwrap_or(0)
    }

    pub fn is_interrupted(self, thread: Object) -> bool {
        self.thread_state(thread) & sys::JVMTI_THREAD_STATE_INTERRUPTED != 0
    }

    pub fn has_ended(self, thread: Object) -> bool {
        self.thread_state(thread) & sys::JVMTI_THREAD_STATE_TERMINATED != 0
    }

    pub fn is_in_native_code(self, thread: Object) -> bool {
        self.thread_state(thread) & sys::JVMTI_THREAD_STATE_IN_NATIVE != 0
    }

    pub fn suspend(self, thread: Object) -> bool {
        jvmti!(self, SuspendThread, thread.raw())
    }

    pub fn resume(self, thread: Object) {
        _ = jvmti!(self, ResumeThread, thread.raw());
    }

    /// The platform thread that holds a monitor. This briefly stops the world.
    pub fn monitor_owner<'e>(self, env: Env<'e>, monitor: Object) -> Option<Object<'e>> {
        let usage: sys::jvmtiMonitorUsage = query!(self, GetObjectMonitorUsage, monitor.raw())?;
        self.take_objects(env, usage.waiters, usage.waiter_count);
        self.take_objects(env, usage.notify_waiters, usage.notify_waiter_count);
        local(env, usage.owner)
    }

    pub fn monitors_held_by<'e>(self, env: Env<'e>, thread: Object) -> Vec<Object<'e>> {
        let mut count = 0;
        query!(self, GetOwnedMonitorInfo, thread.raw(), &mut count)
            .map_or(Vec::new(), |monitors| self.take_objects(env, monitors, count))
    }

    /// The object's tag in this environment; 0 if it has none.
    pub fn tag(self, object: Object) -> i64 {
        query!(self, GetTag, object.raw()).unwrap_or(0)
    }

    pub fn set_tag(self, object: Object, tag: i64) {
        _ = jvmti!(self, SetTag, object.raw(), tag);
    }

    /// Runs `body` as `thread`, a daemon that the program cannot see.
    pub fn run_agent_thread(self, thread: Object, body: fn(Env)) -> bool {
        unsafe extern "system" fn start(_: *mut jvmtiEnv, env: *mut JNIEnv, body: *mut c_void) {
            // SAFETY: the JVM passes the new thread's environment, and the argument given below.
            let (env, body) =
                unsafe { (Env::from_raw(env), std::mem::transmute::<*mut c_void, fn(Env)>(body)) };
            super::entry_points::guarded(|| body(env));
        }
        const NORMAL_PRIORITY: i32 = 5;
        jvmti!(self, RunAgentThread, thread.raw(), Some(start), body as *const c_void, NORMAL_PRIORITY)
    }
}

fn local<'e>(_: Env<'e>, raw: jobject) -> Option<Object<'e>> {
    // SAFETY: JVMTI returns local references, which last as long as the current call from the JVM.
    unsafe { Object::from_raw(raw) }
}
