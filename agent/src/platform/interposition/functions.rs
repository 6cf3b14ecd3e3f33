//! The functions through which JDK 8 to 25 reach the operating system.
//!
//! Stored histories depend on this table. A released entry never changes, and a new one needs a new `InputScope`.

use super::call::Caller;
use super::function::Data::*;
use super::function::Output::*;
use super::function::Returns::*;
use super::function::Role::*;
use super::function::Structure::*;
use super::function::Wait::*;
use super::function::{Function, Role};

const STAT: usize = size_of::<libc::stat>();
const STATX: usize = 256;
const STATVFS: usize = size_of::<libc::statvfs>();
const INT: usize = size_of::<i32>();

const fn f(code: u8, names: &'static str, role: Role) -> Function {
    Function::new(code, names, role)
}

/// A function whose first argument is a descriptor.
const fn on(code: u8, names: &'static str, role: Role) -> Function {
    f(code, names, role).descriptor(0)
}

/// A function whose first argument is a path.
const fn at(code: u8, names: &'static str, role: Role) -> Function {
    f(code, names, role).path(0)
}

#[rustfmt::skip]
static FUNCTIONS: &[Function] = &[
    // Opening and closing.
    at(1, "open open64 __open_2 __open64_2 JVM_Open", Open).detail(1),
    on(2, "openat openat64", Open).path(1).detail(2),
    at(3, "fopen fopen64 setmntent", OpenStream).returns(Pointer),
    on(4, "close JVM_Close JVM_SocketClose", Close),
    on(5, "dup", Create),
    f(6, "dup2", Replace).descriptor(1),
    f(7, "pipe", Ask).gives(&[Fixed(0, 2 * INT)]),
    on(8, "fcntl fcntl64", Control).detail(1).gives(&[FileControl]).waits(IfDetail(libc::F_SETLKW)),
    on(9, "ioctl", Control).detail(1).gives(&[DeviceControl]),

    // Reading and writing.
    on(10, "read __read_chk", Read).returns(Long).detail(2).gives(&[Filled(Flat(1))]).waits(ForInput),
    on(11, "pread pread64", Read).returns(Long).detail(2).offset(3).gives(&[Filled(Flat(1))]),
    on(12, "readv", Read).returns(Long).detail(2).gives(&[Filled(Vector(1))]).waits(ForInput),
    on(13, "write", Write).returns(Long).takes(Flat(1)).waits(ForRoom),
    on(14, "pwrite pwrite64", Write).returns(Long).offset(3).takes(Flat(1)),
    on(15, "writev", Write).returns(Long).takes(Vector(1)).waits(ForRoom),
    on(16, "lseek lseek64", Ask).returns(Long).detail(2),
    on(17, "sendfile sendfile64", Transfer).returns(Long).gives(&[Fixed(2, 8)]).waits(IfBlocking),
    f(18, "copy_file_range splice", Transfer).descriptor(2).returns(Long).gives(&[Fixed(1, 8), Fixed(3, 8)]).waits(IfBlocking),
    on(19, "fsync fdatasync", Change).waits(Always),
    on(20, "ftruncate ftruncate64", Change).detail(1),
    on(21, "posix_fadvise posix_fadvise64", Ask).returns(Status),
    f(22, "mmap mmap64", Map).descriptor(4).returns(Long).detail(1).offset(5),
    f(23, "munmap", Unmap),
    f(24, "mincore", Ask).detail(1).gives(&[Residence]),

    // Metadata.
    at(30, "stat stat64", Stat).gives(&[Fixed(1, STAT)]),
    at(31, "lstat lstat64", Stat).gives(&[Fixed(1, STAT)]),
    on(32, "fstat fstat64", Ask).gives(&[Fixed(1, STAT)]),
    f(33, "__xstat __xstat64", Stat).path(1).gives(&[Fixed(2, STAT)]),
    f(34, "__lxstat __lxstat64", Stat).path(1).gives(&[Fixed(2, STAT)]),
    f(35, "__fxstat __fxstat64", Ask).descriptor(1).gives(&[Fixed(2, STAT)]),
    on(36, "fstatat fstatat64", Ask).path(1).detail(3).gives(&[Fixed(2, STAT)]),
    on(37, "statx", Ask).path(1).detail(2).gives(&[Fixed(4, STATX)]),
    at(38, "access", Ask).detail(1),
    at(39, "readlink __readlink_chk", Ask).returns(Long).gives(&[Filled(Flat(1))]),
    at(40, "realpath __realpath_chk", Resolve).returns(Pointer).gives(&[ReturnedText(1)]),
    f(41, "getcwd", WorkingDirectory).returns(Pointer).detail(1).gives(&[ReturnedText(0)]),
    at(42, "statvfs statvfs64", Ask).gives(&[Fixed(1, STATVFS)]),
    on(43, "fstatvfs fstatvfs64", Ask).gives(&[Fixed(1, STATVFS)]),
    at(44, "pathconf", Ask).returns(Long).detail(1),
    on(45, "fpathconf", Ask).returns(Long).detail(1),
    on(46, "fgetxattr", Ask).returns(Long).detail(3).gives(&[Filled(Flat(2))]),
    on(47, "flistxattr", Ask).returns(Long).detail(2).gives(&[Filled(Flat(1))]),
    at(48, "chmod chown lchown utimes lutimes chdir", Change),
    on(49, "fchmod fchown futimes futimens fsetxattr fremovexattr", Change),
    on(50, "fchmodat futimesat utimensat", Change).path(1),

    // Folders.
    at(55, "opendir", OpenFolder).returns(Pointer),
    on(56, "fdopendir", OpenFolder).returns(Pointer),
    f(57, "readdir readdir64", ReadFolder).returns(Pointer).gives(&[Returned(DirectoryEntry)]),
    f(58, "readdir_r readdir64_r", ReadFolder).returns(Status).gives(&[Found(1, 2, DirectoryEntry)]),
    f(59, "closedir", ReadFolder),
    at(60, "mkdir mknod", Change),
    f(61, "__xmknod", Change).path(1),
    at(62, "unlink remove rmdir", Change),
    at(63, "rename", Change),
    f(64, "link symlink", Change).path(1),
    on(65, "unlinkat renameat", Change).path(1),
    f(66, "inotify_init inotify_init1", Create),
    on(67, "inotify_add_watch", Change).path(1),
    on(68, "inotify_rm_watch", Change),

    // Sockets.
    f(70, "socket JVM_Socket", Create).detail(1),
    f(71, "socketpair", Ask).gives(&[Fixed(3, 2 * INT)]),
    on(72, "bind", Connect),
    on(73, "listen JVM_Listen", Change),
    on(74, "accept", Create).gives(&[Measured(1)]).waits(ForInput),
    on(75, "connect JVM_Connect", Connect).waits(IfBlocking),
    on(76, "shutdown JVM_SocketShutdown", Change).detail(1),
    on(77, "getsockname JVM_GetSockName", Ask).gives(&[Measured(1)]),
    on(78, "getpeername", Ask).gives(&[Measured(1)]),
    on(79, "getsockopt JVM_GetSockOpt", Ask).detail(2).gives(&[Measured(3)]),
    on(80, "setsockopt JVM_SetSockOpt", Control).detail(2),
    on(81, "JVM_SocketAvailable", Ask).gives(&[Fixed(1, INT)]),
    on(82, "recv __recv_chk", Read).returns(Long).detail(2).gives(&[Filled(Flat(1))]).waits(ForInput),
    on(83, "recvfrom", Read).returns(Long).detail(2).gives(&[Filled(Flat(1)), Measured(4)]).waits(ForInput),
    on(84, "recvmsg", Read).returns(Long).gives(&[Filled(Message(1))]).waits(ForInput),
    on(85, "send sendto", Write).returns(Long).takes(Flat(1)).waits(ForRoom),
    on(86, "JVM_Send", Write).takes(Flat(1)).waits(ForRoom),
    on(87, "sendmsg", Write).returns(Long).takes(Message(1)).waits(ForRoom),
    f(88, "poll __poll_chk", Ask).detail(1).gives(&[Array(0, size_of::<libc::pollfd>())]).waits(Timeout(2)),
    f(89, "epoll_create epoll_create1", Create),
    on(90, "epoll_ctl", Change).detail(1),
    on(91, "epoll_wait", Ask).detail(2).gives(&[Items(1, size_of::<libc::epoll_event>())]).waits(Timeout(3)),
    f(92, "eventfd", Create),

    // Names.
    at(95, "getaddrinfo", Connect).returns(Status).gives(&[Addresses(3)]).waits(Always),
    f(96, "freeaddrinfo", FreeAddresses),
    f(97, "getnameinfo", Connect).returns(Status).gives(&[Text(2)]).waits(Always),
    f(98, "gethostname JVM_GetHostName", Ask).gives(&[Text(0)]),
    f(99, "uname", Ask).gives(&[Fixed(0, size_of::<libc::utsname>())]),
    f(100, "getpwuid", Ask).returns(Pointer).gives(&[Returned(User)]),
    f(101, "getpwuid_r getpwnam_r", Ask).returns(Status).gives(&[Found(1, 4, User)]),
    f(102, "getgrgid_r getgrnam_r", Ask).returns(Status).gives(&[Found(1, 4, Group)]),

    // Processes and the machine.
    f(105, "waitpid", Change).gives(&[Fixed(1, INT)]).waits(Always),
    f(106, "waitid", Change).gives(&[Fixed(2, size_of::<libc::siginfo_t>())]).waits(Always),
    f(107, "kill", Change).detail(1),
    f(108, "getpid", Ask),
    f(109, "getppid", Ask),
    f(110, "getuid geteuid getgid getegid", Ask),
    f(111, "sysconf", Ask).returns(Long).detail(0),
    f(112, "sysinfo", Ask).gives(&[Fixed(0, size_of::<libc::sysinfo>())]),
    f(113, "times", Ask).returns(Long).gives(&[Fixed(0, size_of::<libc::tms>())]),
    f(114, "getrlimit getrlimit64", Ask).detail(0).gives(&[Fixed(1, size_of::<libc::rlimit>())]),
    f(115, "gettimeofday", Ask).gives(&[Fixed(0, size_of::<libc::timeval>())]),
    on(116, "isatty", Ask),
    on(117, "tcgetattr", Ask).gives(&[Fixed(1, size_of::<libc::termios>())]),
    on(118, "tcsetattr", Change),

    // These are never logged.
    at(250, "dlopen", LoadLibrary).returns(Pointer),
    f(251, "dlsym", FindSymbol).returns(Pointer),
    f(252, "Agent_OnAttach", Attach),
    f(253, "abort", Abort),
];

/// The function of this name, if this caller's calls of it matter.
pub fn named(name: &[u8], caller: Caller) -> Option<&'static Function> {
    let matters = |function: &&Function| match caller {
        Caller::Library => !matches!(function.role, LoadLibrary | Attach | Abort),
        Caller::Zip => matches!(function.role, Open | Close | Read | Map),
        Caller::Vm => {
            matches!(function.role, Open | OpenStream | Stat | LoadLibrary | FindSymbol | Attach | Abort)
        }
    };
    FUNCTIONS
        .iter()
        .filter(matters)
        .find(|function| function.names.split(' ').any(|known| known.as_bytes() == name))
}

pub fn with_code(code: u8) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.code == code)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_code_or_name_is_used_twice() {
        let (mut codes, mut names) = (HashSet::new(), HashSet::new());
        for function in FUNCTIONS {
            assert!(codes.insert(function.code), "{}", function.code);
            function.names.split(' ').for_each(|name| assert!(names.insert(name), "{name}"));
        }
    }
}
