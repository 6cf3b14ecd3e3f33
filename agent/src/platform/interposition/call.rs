//! One intercepted call: its arguments, and the way on to the real function.
//!
//! The functions take and return only integers and pointers, so one trampoline shape serves them all. A pointer is
//! followed only where the function's description says that there is one.

use std::cell::Cell;
use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};
use std::{io, slice};

use super::function::{Data, Function, Output, Returns, Role};
use super::{functions, imports};
use crate::jvm::guarded;
use crate::platform::library_path;
use crate::replay::system;

const WORDS: usize = 7;
const SLOTS: usize = 240;

type W = usize;
type Code = unsafe extern "C" fn(W, W, W, W, W, W, W) -> W;

/// Which of the JDK's libraries makes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The class library's native methods.
    Library,
    /// The reader of jars, which the JVM uses too.
    Zip,
    /// The launcher, the JVM, and the loader of Java agents. Only their ways to a file are intercepted.
    Vm,
}

struct Binding {
    function: &'static Function,
    caller: Caller,
    original: usize,
}

static BINDINGS: [OnceLock<Binding>; SLOTS] = [const { OnceLock::new() }; SLOTS];

thread_local! {
    static IS_UNINTERCEPTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with the current thread's calls going straight through, as a child of `vfork` needs.
pub fn unintercepted<T>(work: impl FnOnce() -> T) -> T {
    let was = IS_UNINTERCEPTED.replace(true);
    let result = work();
    IS_UNINTERCEPTED.set(was);
    result
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub function: &'static Function,
    pub caller: Caller,
    pub(super) words: [W; WORDS],
    /// What the `socklen_t` of a measured output held before the call.
    pub(super) capacity: usize,
    original: usize,
    errno: i32,
    performed: &'c Cell<Option<Outcome>>,
}

/// A call's result and `errno`.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub value: i64,
    pub errno: i32,
}

fn set_errno(errno: i32) {
    // SAFETY: the location is the current thread's own.
    unsafe { *libc::__errno_location() = errno };
}

fn errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

impl<'c> Call<'c> {
    /// Runs the real function.
    pub fn proceed(&self) -> Outcome {
        let [a, b, c, d, e, f, g] = self.words;
        set_errno(self.errno);
        // SAFETY: these are the words that the caller passed for this very function, which ignores those it lacks.
        // It may be variadic, and calling any other function as such does no harm.
        let real = || unsafe {
            std::mem::transmute::<usize, unsafe extern "C" fn(W, ...) -> W>(self.original)(
                a, b, c, d, e, f, g,
            )
        };
        // `JVM_Open` calls `open`.
        let word = if self.function.role == Role::Open { unintercepted(real) } else { real() };
        let is_narrow = matches!(self.function.returns, Returns::Int | Returns::Status);
        let outcome =
            Outcome { value: if is_narrow { (word as i32).into() } else { word as i64 }, errno: errno() };
        self.performed.set(Some(outcome));
        outcome
    }

    pub fn success(&self, value: i64) -> Outcome {
        Outcome { value, errno: self.errno }
    }

    pub fn failure(&self, errno: i32) -> Outcome {
        Outcome { value: if self.function.returns == Returns::Pointer { 0 } else { -1 }, errno }
    }

    pub fn has_succeeded(&self, outcome: Outcome) -> bool {
        match self.function.returns {
            Returns::Int | Returns::Long => outcome.value >= 0,
            Returns::Status => outcome.value == 0,
            Returns::Pointer => outcome.value != 0,
        }
    }

    /// The `int` at `index`.
    pub fn int(&self, index: usize) -> i32 {
        self.words[index] as i32
    }

    /// The size, address or `DIR` at `index`.
    pub fn word(&self, index: usize) -> usize {
        self.words[index]
    }

    /// The same call with another `int` at `index`.
    pub fn with_int(mut self, index: usize, value: i32) -> Call<'c> {
        self.words[index] = value as W;
        self
    }

    /// The descriptor that it is about, if any.
    pub fn descriptor(&self) -> Option<i32> {
        self.function.descriptor.map(|index| self.int(index)).filter(|&descriptor| descriptor >= 0)
    }

    pub fn with_descriptor(self, descriptor: i32) -> Call<'c> {
        self.function.descriptor.map_or(self, |index| self.with_int(index, descriptor))
    }

    pub fn detail(&self) -> i32 {
        self.function.detail.map_or(0, |index| self.int(index))
    }

    pub fn offset(&self) -> Option<u64> {
        self.function.offset.map(|index| self.words[index] as u64)
    }

    fn text(&self, index: usize) -> Option<&'c CStr> {
        // SAFETY: callers name an argument that is null or a C string, which lasts for the call.
        (self.words[index] != 0).then(|| unsafe { CStr::from_ptr(self.words[index] as _) })
    }

    pub fn path(&self) -> Option<&'c Path> {
        Some(Path::new(OsStr::from_bytes(self.text(self.function.path?)?.to_bytes())))
    }

    /// Runs the real function on another file.
    pub fn proceed_at(mut self, path: &Path) -> Outcome {
        let (Some(index), Ok(path)) = (self.function.path, CString::new(path.as_os_str().as_bytes())) else {
            return self.failure(libc::ENOENT);
        };
        self.words[index] = path.as_ptr() as W;
        self.proceed()
    }

    /// Whether it leaves the file at its path as it is.
    pub fn only_reads(&self) -> bool {
        match self.function.role {
            Role::Open => self.detail() & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) == libc::O_RDONLY,
            Role::OpenStream => {
                self.text(1).is_some_and(|mode| matches!(mode.to_bytes(), b"r" | b"rb" | b"re"))
            }
            _ => true,
        }
    }

    /// For `Agent_OnAttach`, the library that has it and its options.
    pub fn agent(&self) -> (&'c CStr, &'c CStr) {
        (library_path(self.original).unwrap_or_default(), self.text(1).unwrap_or_default())
    }

    /// Whether the call is about the file that this agent was loaded from.
    pub fn names_the_agent(&self) -> bool {
        static OWN: LazyLock<Option<&CStr>> = LazyLock::new(|| library_path(handle as *const () as usize));
        self.path().zip(*OWN).is_some_and(|(path, own)| path.as_os_str().as_bytes() == own.to_bytes())
    }

    /// The same call without some of the flags of `open`.
    pub fn without_flags(self, flags: i32) -> Call<'c> {
        let index = self.function.detail.filter(|_| self.function.role == Role::Open);
        index.map_or(self, |index| self.with_int(index, self.int(index) & !flags))
    }

    /// The pieces of memory that `data` stands for.
    pub(super) fn pieces(&self, data: Data) -> impl Iterator<Item = &'c mut [u8]> + use<'c> {
        // SAFETY: the description says what these arguments point to, and the caller lends that for the call.
        unsafe {
            let vector = |start: *const libc::iovec, count: usize| match count {
                0 => &[][..],
                _ => slice::from_raw_parts(start, count),
            };
            let (single, many) = match data {
                Data::Flat(at) => (Some((self.words[at], self.words[at + 1] as u32 as usize)), &[][..]),
                Data::Vector(at) => (None, vector(self.words[at] as _, self.int(at + 1).max(0) as usize)),
                Data::Message(at) => {
                    let message = &*(self.words[at] as *const libc::msghdr);
                    (None, vector(message.msg_iov, message.msg_iovlen as _))
                }
            };
            let pieces =
                single.into_iter().chain(many.iter().map(|piece| (piece.iov_base as W, piece.iov_len)));
            pieces
                .filter(|&(start, _)| start != 0)
                .map(|(start, length)| slice::from_raw_parts_mut(start as _, length))
        }
    }

    /// The first `most` bytes of the buffers that it has read into, in pieces.
    pub fn filled(&self, most: usize) -> impl Iterator<Item = &'c [u8]> + use<'c> {
        let data = self.function.gives.iter().find_map(|output| match *output {
            Output::Filled(data) => Some(data),
            _ => None,
        });
        self.first_of(data, most)
    }

    /// The first `most` bytes that it writes or sends, in pieces.
    pub fn written(&self, most: usize) -> impl Iterator<Item = &'c [u8]> + use<'c> {
        self.first_of(self.function.takes, most)
    }

    fn first_of(self, data: Option<Data>, most: usize) -> impl Iterator<Item = &'c [u8]> + use<'c> {
        let pieces = data.into_iter().flat_map(move |data| self.pieces(data));
        first_bytes(pieces, most).map(|piece| &*piece)
    }
}

/// Shortens `pieces` to `most` bytes in all.
pub(super) fn first_bytes<'p>(
    pieces: impl Iterator<Item = &'p mut [u8]>,
    mut most: usize,
) -> impl Iterator<Item = &'p mut [u8]> {
    pieces.map(move |piece| {
        let length = piece.len().min(most);
        most -= length;
        &mut piece[..length]
    })
}

extern "C" fn trampoline<const SLOT: usize>(a: W, b: W, c: W, d: W, e: W, f: W, g: W) -> W {
    dispatch(SLOT, [a, b, c, d, e, f, g])
}

#[inline(never)]
fn dispatch(slot: usize, words: [W; WORDS]) -> W {
    let Some(&Binding { function, caller, original }) = BINDINGS[slot].get() else { return 0 };
    let performed = Cell::new(None);
    let mut call =
        Call { function, caller, words, capacity: 0, original, errno: errno(), performed: &performed };
    call.capacity = call.measured_capacity();
    let handled = if IS_UNINTERCEPTED.get() { None } else { guarded(|| handle(call)) };
    // If the handler fails, the program still gets what the C library would have done.
    let outcome = handled.or(performed.get()).unwrap_or_else(|| call.proceed());
    set_errno(outcome.errno);
    outcome.value as W
}

fn handle(call: Call) -> Outcome {
    match call.function.role {
        Role::FindSymbol => {
            let found = call.proceed();
            let function = call.text(1).and_then(|name| functions::named(name.to_bytes(), call.caller));
            // The JVM looks up the program's native methods, and whatever it asks a `Linker` for, this way too.
            let function =
                function.filter(|function| call.caller != Caller::Vm || function.role == Role::Attach);
            let wrapper =
                function.filter(|_| found.value != 0).and_then(|f| wrap(f, call.caller, found.value as W));
            wrapper.map_or(found, |wrapper| call.success(wrapper as i64))
        }
        Role::LoadLibrary => {
            let _loading = imports::LOADING.lock();
            let loaded = system::handle(call);
            // After a failure the caller asks `dlerror`, which any other call of the linker would reset.
            if call.has_succeeded(loaded) {
                imports::intercept_libraries();
            }
            loaded
        }
        _ => system::handle(call),
    }
}

static TRAMPOLINES: [[Code; 10]; SLOTS / 10] =
    crate::jvm::trampolines!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);

/// The address of a function that stands in for the one at `original`.
pub(super) fn wrap(function: &'static Function, caller: Caller, original: usize) -> Option<usize> {
    let is_for_this = |slot: &OnceLock<Binding>| {
        let binding = slot.get_or_init(|| Binding { function, caller, original });
        (binding.function.code, binding.caller, binding.original) == (function.code, caller, original)
    };
    Some(TRAMPOLINES.as_flattened()[BINDINGS.iter().position(is_for_this)?] as usize)
}
