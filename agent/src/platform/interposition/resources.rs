//! What the agent itself does with descriptors that the JDK owns.

use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, IntoRawFd};

pub fn page_size() -> usize {
    // SAFETY: the call only returns a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Lends `work` the file behind a descriptor, which stays open.
pub fn with_file<T>(descriptor: i32, work: impl FnOnce(&File) -> T) -> T {
    // SAFETY: the file is never dropped, and calls on a descriptor that is not open only fail.
    work(&ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) }))
}

/// An empty file in memory, which vanishes with its last descriptor.
pub fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    match unsafe { libc::syscall(libc::SYS_memfd_create, c"wiretap".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: nothing else has the new descriptor.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor as i32) }),
    }
}

/// A C stream that reads `file` and owns it; 0 on failure.
pub fn stream_of(file: File) -> i64 {
    // SAFETY: the descriptor is given away, and the mode is a C string.
    unsafe { libc::fdopen(file.into_raw_fd(), c"r".as_ptr()) as i64 }
}

/// Whether calls on a descriptor return at once instead of waiting.
pub fn is_non_blocking(descriptor: i32) -> bool {
    // SAFETY: the command takes no argument, and accepts any descriptor.
    unsafe { libc::fcntl(descriptor, libc::F_GETFL) & libc::O_NONBLOCK != 0 }
}

/// Whether a read, or else a small write, would return at once.
pub fn is_ready(descriptor: i32, to_read: bool) -> bool {
    let mut wanted = libc::pollfd {
        fd: descriptor,
        events: if to_read { libc::POLLIN } else { libc::POLLOUT },
        revents: 0,
    };
    // SAFETY: the array has the one entry stated.
    unsafe { libc::poll(&mut wanted, 1, 0) > 0 }
}
