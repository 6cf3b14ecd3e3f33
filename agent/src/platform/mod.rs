//! Everything that differs between operating systems.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
pub mod interposition;

use std::ffi::{CStr, OsStr, OsString, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;

/// A shared library that is loaded for good.
#[derive(Clone, Copy)]
pub struct Library(usize);

impl Library {
    /// The library that has code or data at `address`.
    pub fn containing(address: usize) -> Option<Library> {
        Library::open(library_path(address)?, libc::RTLD_NOLOAD)
    }

    pub fn load(path: &CStr) -> Option<Library> {
        let library = Library::open(path, 0);
        #[cfg(target_os = "linux")]
        interposition::intercept_libraries();
        library
    }

    fn open(path: &CStr, flags: i32) -> Option<Library> {
        // SAFETY: the path is a C string, and names a library that this JVM or its recording has loaded.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | flags) };
        (!handle.is_null()).then_some(Library(handle as usize))
    }

    /// The address of an exported symbol.
    pub fn symbol(self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed.
        Some(unsafe { libc::dlsym(self.0 as *mut c_void, name.as_ptr()) } as usize)
            .filter(|&address| address != 0)
    }
}

/// The file of the library that has code or data at `address`.
fn library_path(address: usize) -> Option<&'static CStr> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` accepts any address, and on success names a file for as long as it is loaded.
    unsafe {
        (libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }
}

/// Sets or removes an environment variable. Call it only from `Agent_OnLoad`.
pub fn set_variable(name: &OsStr, value: Option<&OsStr>) {
    // SAFETY: the JVM has started no thread yet, and the launcher's other one waits for this one.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
}

/// The process's arguments, without its own name.
pub fn arguments() -> Vec<OsString> {
    // Glibc and macOS give a library the arguments too, but the launcher may have rewritten its own copy.
    #[cfg(target_os = "linux")]
    if let Ok(line) = std::fs::read("/proc/self/cmdline") {
        use std::os::unix::ffi::OsStringExt;
        let words = line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0);
        return words.skip(1).map(|word| OsString::from_vec(word.to_vec())).collect();
    }
    std::env::args_os().skip(1).collect()
}

/// The user and machine, as `uid@host`.
pub fn origin() -> String {
    let mut host = [0u8; 256];
    // SAFETY: the call writes at most the length given, which leaves the last NUL in place.
    let user = unsafe {
        libc::gethostname(host.as_mut_ptr().cast(), host.len() - 1);
        libc::getuid()
    };
    format!("{user}@{}", CStr::from_bytes_until_nul(&host).unwrap_or_default().to_string_lossy())
}

/// Runs `work` with a write past the limit on file sizes being an error, as it is once the JVM has started.
pub fn despite_file_size_limit<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: a zeroed `sigaction` is valid.
    let (mut ignore, mut previous): (libc::sigaction, libc::sigaction) = unsafe { std::mem::zeroed() };
    ignore.sa_sigaction = libc::SIG_IGN;
    // SAFETY: ignoring this signal has no preconditions.
    unsafe { libc::sigaction(libc::SIGXFSZ, &ignore, &mut previous) };
    let result = work();
    // SAFETY: this is what was there.
    unsafe { libc::sigaction(libc::SIGXFSZ, &previous, std::ptr::null_mut()) };
    result
}

/// Ends the process without running exit handlers, which other threads may be racing with.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Arranges for [`crate::lifecycle::process_exiting`] to run at exit, with the status if the platform tells it.
pub fn watch_exit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(i32, *mut c_void), argument: *mut c_void) -> i32;
        }
        extern "C" fn handler(status: i32, _: *mut c_void) {
            crate::jvm::guarded(|| crate::lifecycle::process_exiting(Some(status & 0xff)));
        }
        // SAFETY: the JVM never unloads an agent, so the handler stays valid.
        unsafe { on_exit(handler, std::ptr::null_mut()) };
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    {
        extern "C" fn handler() {
            crate::jvm::guarded(|| crate::lifecycle::process_exiting(None));
        }
        // SAFETY: the JVM never unloads an agent, so the handler stays valid.
        unsafe { libc::atexit(handler) };
    }
}

/// What a file descriptor leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Device {
    /// A file on a disk, which never keeps a thread waiting for another.
    File,
    /// `/dev/random` or `/dev/urandom`.
    Random,
    /// A pipe, a socket or a terminal.
    Stream,
}

pub fn device_of(descriptor: i32) -> Device {
    use std::os::unix::fs::MetadataExt;
    let mut status = MaybeUninit::<libc::stat>::zeroed();
    // SAFETY: `fstat` accepts any descriptor, and a zeroed `stat` is valid if it fails.
    let (found, status) =
        unsafe { (libc::fstat(descriptor, status.as_mut_ptr()) == 0, status.assume_init()) };
    #[allow(clippy::unnecessary_cast, reason = "the type differs between platforms")]
    let is_device = |path| std::fs::metadata(path).is_ok_and(|device| device.rdev() == status.st_rdev as u64);
    match status.st_mode & libc::S_IFMT {
        libc::S_IFCHR if is_device("/dev/urandom") || is_device("/dev/random") => Device::Random,
        libc::S_IFREG | libc::S_IFBLK | libc::S_IFDIR => Device::File,
        _ if found => Device::Stream,
        _ => Device::File,
    }
}

/// An operating system thread, which others may observe while it lives.
#[derive(Clone, Copy)]
pub struct OsThread {
    #[cfg(target_os = "linux")]
    id: libc::pid_t,
    #[cfg(target_os = "linux")]
    clock: libc::clockid_t,
    #[cfg(target_os = "macos")]
    port: libc::mach_port_t,
}

#[cfg(target_os = "linux")]
impl OsThread {
    pub fn current() -> OsThread {
        let mut clock = 0;
        // SAFETY: both calls only describe the current thread.
        let id = unsafe {
            libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock);
            libc::syscall(libc::SYS_gettid) as libc::pid_t
        };
        OsThread { id, clock }
    }

    pub fn cpu_time(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: a clock that has gone is an error, which leaves `time` as it is.
        unsafe { libc::clock_gettime(self.clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Whether it waits for something other than a processor or a disk.
    pub fn is_asleep(self) -> bool {
        let status = std::fs::read(format!("/proc/self/task/{}/stat", self.id)).unwrap_or_default();
        // The state follows the name, which is in parentheses and may contain some.
        status
            .rsplit(|&byte| byte == b')')
            .next()
            .is_none_or(|rest| rest.is_empty() || rest.starts_with(b" S"))
    }
}

#[cfg(target_os = "macos")]
impl OsThread {
    pub fn current() -> OsThread {
        // SAFETY: the call only describes the current thread.
        OsThread { port: unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) } }
    }

    fn info(self) -> libc::thread_basic_info {
        let (mut info, mut count) =
            (MaybeUninit::<libc::thread_basic_info>::zeroed(), libc::THREAD_BASIC_INFO_COUNT);
        // SAFETY: `count` is the size of `info`, which is valid zeroed if the call fails.
        unsafe {
            libc::thread_info(self.port, libc::THREAD_BASIC_INFO as _, info.as_mut_ptr().cast(), &mut count);
            info.assume_init()
        }
    }

    pub fn cpu_time(self) -> Duration {
        let info = self.info();
        [info.user_time, info.system_time]
            .iter()
            .map(|t| Duration::new(t.seconds as u64, t.microseconds as u32 * 1000))
            .sum()
    }

    /// Whether it waits for something other than a processor or a disk.
    pub fn is_asleep(self) -> bool {
        self.info().run_state == libc::TH_STATE_WAITING
    }
}
