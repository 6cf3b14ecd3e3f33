//! The native method of the launcher in `wiretap.jar`, which replaces the JVM by one that has this agent.
//!
//! The new JVM would print its notes and warnings a second time. So it starts with its output on `/dev/null`,
//! and gets the real streams back when it loads this library.

use std::ffi::{CString, OsStr, OsString, c_void};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::{env, io, mem, ptr};

use anyhow::{Context, Result};
use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use jvmti_bindings::sys::jvmti::{self as sys, jvmtiError};

use super::jni::jni;
use super::jvmti::jvmti;
use super::{Capabilities, Env, Jvmti, Object, Vm, guarded};
use crate::relaunch::{self, Invocation};
use crate::{platform, tell};

/// Tells the new JVM where its streams are, as `1=32,2=33`.
const PARKED_STREAMS: &str = "WIRETAP_PARKED_STREAMS";
/// Out of the way of the JVM's first files, and below 64, where Linux would stall to grow the table.
const FIRST_PARKING_PLACE: RawFd = 32;

/// `Launcher.relaunch`, which the JVM finds by this name.
///
/// # Safety
/// The arguments are the JVM's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_wiretap_launcher_Launcher_relaunch(
    env: *mut JNIEnv,
    _: jobject,
    jar: jobject,
    library: jobject,
) -> u8 {
    // SAFETY: JNI passes the current thread's environment, and local references.
    let (env, paths) = unsafe { (Env::from_raw(env), [Object::from_raw(jar), Object::from_raw(library)]) };
    let relaunched = || relaunch(env, paths).inspect_err(|error| tell(format!("{error:#}"))).is_ok();
    guarded(relaunched).unwrap_or(false).into()
}

/// Returns without an error only if this JVM has the agent already.
fn relaunch(env: Env, paths: [Option<Object>; 2]) -> Result<()> {
    let read = |bytes: Option<Object>| env.with_bytes(bytes?, |bytes| OsString::from_vec(bytes.to_vec()));
    let [jar, library] = paths.map(|path| PathBuf::from(read(path).unwrap_or_default()));
    let mut vm = ptr::null_mut();
    jni!(env, GetJavaVM, &mut vm);
    // SAFETY: a process has one JVM, so this is the pointer that `Agent_OnLoad` would get.
    let jvmti = unsafe { Vm::from_raw(vm) }.new_jvmti()?;
    let Some(mut invocation) = relaunch::with_native_agent(jvmti, &jar, &library)? else { return Ok(()) };

    for descriptor in
        descriptors_of_java(jvmti, env)?.into_iter().chain(descriptors_of_jdk(jvmti, &invocation))
    {
        // SAFETY: the call changes only a flag. Closing could pull a file from under another thread.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    restore_signal_mask();
    let parked = park_streams();
    invocation.variables.push((PARKED_STREAMS.into(), parked.clone().into()));
    let executable = invocation.executable.clone();
    let error = execute(invocation);
    restore_streams(&parked);
    Err(error).with_context(|| format!("cannot start {} again", executable.display()))
}

/// What Java code has opened, an earlier agent's included. The system cannot tell these from inherited ones.
fn descriptors_of_java(jvmti: Jvmti, env: Env) -> Result<Vec<RawFd>> {
    const FOUND: i64 = 1;
    unsafe extern "system" fn mark(
        _: i64,
        _: i64,
        tag: *mut i64,
        _: *mut c_void,
    ) -> sys::jvmtiIterationControl {
        // SAFETY: JVMTI passes the place of the object's tag.
        unsafe { *tag = FOUND };
        sys::JVMTI_ITERATION_CONTINUE
    }

    jvmti.request(Capabilities { tags: true, ..Default::default() })?;
    let list = || {
        let class = env.find_class(c"java/io/FileDescriptor")?;
        let number = env.field::<i32>(class, c"fd", c"I")?;
        let (mut count, mut found, all) = (0, ptr::null_mut(), sys::JVMTI_HEAP_OBJECT_EITHER);
        let listed = jvmti!(jvmti, IterateOverInstancesOfClass, class.raw(), all, Some(mark), ptr::null())
            && jvmti!(jvmti, GetObjectsWithTags, 1, &FOUND, &mut count, &mut found, ptr::null_mut());
        let objects = listed.then(|| jvmti.take_objects(env, found, count))?;
        let descriptors = objects.into_iter().map(|object| number.get(env, object));
        Some(descriptors.filter(|&descriptor| descriptor > libc::STDERR_FILENO).collect())
    };
    list().context("cannot list the files that the JVM has open")
}

/// What the JDK's native code leaves open across `exec`, in one release or another.
fn descriptors_of_jdk(jvmti: Jvmti, invocation: &Invocation) -> Vec<RawFd> {
    let logs = invocation.options.iter().filter_map(|option| option.to_str()?.strip_prefix("-Xloggc:"));
    let places =
        logs.map(PathBuf::from).chain([PathBuf::from(jvmti.path_property(c"java.home")).join("lib")]);
    let places: Vec<_> =
        places.flat_map(fs::canonicalize).filter(|place| !place.starts_with("/dev")).collect();
    let of_jdk = |entry: fs::DirEntry| {
        let (descriptor, file) =
            (entry.file_name().to_str()?.parse().ok()?, fs::read_link(entry.path()).ok()?);
        let is_its_own = || {
            places.iter().any(|place| file.starts_with(place))
                || is_dead_socket(descriptor)
                || is_listener(descriptor)
        };
        (descriptor > libc::STDERR_FILENO && is_its_own()).then_some(descriptor)
    };
    fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().filter_map(of_jdk).collect()
}

/// Whether this socket waits for a debugger or an attaching tool. A service manager announces those that it passes.
fn is_listener(descriptor: RawFd) -> bool {
    let (mut listens, mut size) = (0, size_of::<libc::c_int>() as libc::socklen_t);
    // SAFETY: `size` is that of `listens`, which stays 0 if this is no socket.
    unsafe {
        libc::getsockopt(
            descriptor,
            libc::SOL_SOCKET,
            libc::SO_ACCEPTCONN,
            (&raw mut listens).cast(),
            &mut size,
        )
    };
    listens != 0 && env::var_os("LISTEN_FDS").is_none()
}

/// Whether this is a socket that has lost its peer and has nothing left to read. NIO keeps one to close files with.
fn is_dead_socket(descriptor: RawFd) -> bool {
    let (mut state, mut byte) = (libc::pollfd { fd: descriptor, events: 0, revents: 0 }, 0u8);
    // SAFETY: both calls write only to these locals, and neither waits or consumes anything.
    unsafe {
        libc::poll(&mut state, 1, 0) == 1
            && state.revents == libc::POLLHUP
            && libc::recv(descriptor, (&raw mut byte).cast(), 1, libc::MSG_PEEK | libc::MSG_DONTWAIT) == 0
    }
}

/// The JVM has changed this thread's mask, but not that of the process's first thread, which only waits.
fn restore_signal_mask() {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let blocked = status.lines().find_map(|line| line.strip_prefix("SigBlk:"));
    let blocked = blocked.and_then(|bits| u64::from_str_radix(bits.trim(), 16).ok()).unwrap_or(0);
    // SAFETY: the set is a local, and `sigaddset` rejects a number that is no signal.
    unsafe {
        let mut mask = mem::zeroed();
        libc::sigemptyset(&mut mask);
        for signal in (1..=64).filter(|signal| blocked >> (signal - 1) & 1 != 0) {
            libc::sigaddset(&mut mask, signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
    }
}

/// Puts `/dev/null` in place of stdout and stderr, and returns the value of [`PARKED_STREAMS`].
fn park_streams() -> String {
    let Ok(null) = File::options().write(true).open("/dev/null") else { return String::new() };
    flush_c_streams();
    let park = |stream| {
        // SAFETY: the stream stays open throughout. One that was closed at the start is left alone.
        unsafe {
            let is_inherited = libc::fcntl(stream, libc::F_GETFD) == 0;
            let place = is_inherited.then(|| libc::fcntl(stream, libc::F_DUPFD, FIRST_PARKING_PLACE))?;
            (place >= 0 && libc::dup2(null.as_raw_fd(), stream) >= 0).then(|| format!("{stream}={place}"))
        }
    };
    [libc::STDOUT_FILENO, libc::STDERR_FILENO].into_iter().filter_map(park).collect::<Vec<_>>().join(",")
}

fn restore_streams(parked: &str) {
    flush_c_streams();
    for (stream, place) in parked.split(',').filter_map(|pair| pair.split_once('=')) {
        if let (Ok(stream), Ok(place)) = (stream.parse(), place.parse()) {
            // SAFETY: `park_streams` made this copy, and nothing else knows of it.
            unsafe {
                libc::dup2(place, stream);
                libc::close(place);
            }
        }
    }
}

fn flush_c_streams() {
    // SAFETY: null stands for every stream.
    unsafe { libc::fflush(ptr::null_mut()) };
}

/// Runs as the library loads, and so before `Agent_OnLoad` has anything to say.
#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static LOADED: extern "C" fn() = {
    extern "C" fn loaded() {
        guarded(|| {
            if let Ok(parked) = env::var(PARKED_STREAMS) {
                platform::set_variable(PARKED_STREAMS.as_ref(), None);
                restore_streams(&parked);
            }
        });
    }
    loaded
};

/// Replaces the process. The standard library's `exec` would sort the variables.
fn execute(invocation: Invocation) -> io::Error {
    let Invocation { executable, name, options, program_arguments, variables } = invocation;
    let to_c = |text: OsString| CString::new(text.into_vec()).expect("it came from a C string");
    let arguments: Vec<_> = [name].into_iter().chain(options).chain(program_arguments).map(to_c).collect();
    let variables: Vec<_> =
        variables.into_iter().map(|(name, value)| to_c([name, value].join(OsStr::new("=")))).collect();
    let [argv, envp] = [&arguments, &variables]
        .map(|texts| texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect::<Vec<_>>());
    // SAFETY: both lists end with null, and their strings outlive the call.
    unsafe { libc::execve(to_c(executable.into()).as_ptr(), argv.as_ptr(), envp.as_ptr()) };
    io::Error::last_os_error()
}
