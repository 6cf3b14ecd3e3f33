//! Native methods written as safe functions: the shim's own, and wrappers around the JDK's.
//!
//! All of them take and return only integers and references, which every supported calling convention passes
//! as whole words. So one trampoline shape serves them all, and a handler reads what its descriptor promises.

use std::ffi::CStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use jvmti_bindings::sys::jni::JNIEnv;

use super::entry_points::guarded;
use super::jni::nullable;
use super::{Argument, Env, Object};

/// The receiver or class, and up to ten arguments.
const WORDS: usize = 11;
const SLOTS: usize = 160;

type W = usize;
type Code = unsafe extern "system" fn(*mut JNIEnv, W, W, W, W, W, W, W, W, W, W, W) -> W;

/// The body of a native method. It returns the method's result, widened; anything for `void`.
pub type Handler = fn(&NativeCall) -> i64;

struct Binding {
    handler: Handler,
    original: Option<Code>,
    /// The descriptor's first character for each word, `L` for arrays too.
    types: [u8; WORDS],
    returns_int: bool,
}

static BINDINGS: [OnceLock<Binding>; SLOTS] = [const { OnceLock::new() }; SLOTS];
static BOUND: AtomicUsize = AtomicUsize::new(0);

/// One call of a native method. Word 0 is its receiver or class, and its arguments follow.
pub struct NativeCall<'e> {
    pub env: Env<'e>,
    words: [W; WORDS],
    binding: &'static Binding,
    result: std::cell::Cell<Option<i64>>,
}

impl<'e> NativeCall<'e> {
    /// Runs the JDK's own implementation.
    pub fn proceed(&self) -> i64 {
        let result = self.proceed_with(&[]);
        self.result.set(Some(result));
        result
    }

    /// Runs the JDK's own implementation, with the arguments at some indices replaced by others of their type.
    pub fn proceed_with(&self, changes: &[(usize, Argument)]) -> i64 {
        let Some(original) = self.binding.original else { return 0 };
        let mut words = self.words;
        for &(index, argument) in changes {
            words[index] = match (self.binding.types[index], argument) {
                (b'I', Argument::Int(value)) => value as W,
                (b'L', Argument::Object(object)) => nullable(object) as W,
                _ => panic!("argument {index} has another type"),
            };
        }
        let [a, b, c, d, e, f, g, h, i, j, k] = words;
        // SAFETY: these are the words that the JVM passed for this very function. It ignores those it lacks.
        let result = unsafe { original(self.env.raw(), a, b, c, d, e, f, g, h, i, j, k) };
        if self.binding.returns_int { i64::from(result as i32) } else { result as i64 }
    }

    /// Runs the JDK's own implementation of a method that returns a reference.
    pub fn proceed_to_object(&self) -> Option<Object<'e>> {
        self.returned(self.proceed())
    }

    /// The reference in what such an implementation has just returned.
    pub fn returned(&self, result: i64) -> Option<Object<'e>> {
        // SAFETY: a native method returns a local reference, or null.
        (!self.env.is_throwing()).then(|| unsafe { Object::from_raw(result as _) })?
    }

    /// The form in which a handler returns a reference.
    pub fn returning(&self, object: Option<Object<'e>>) -> i64 {
        nullable(object) as i64
    }

    pub fn receiver(&self) -> Object<'e> {
        self.object(0).expect("the JVM passes a receiver or class")
    }

    /// The reference at `index`; `None` if it is null or not a reference.
    pub fn object(&self, index: usize) -> Option<Object<'e>> {
        // SAFETY: the descriptor says that this word is a reference.
        (self.binding.types[index] == b'L').then(|| unsafe { Object::from_raw(self.words[index] as _) })?
    }

    /// The `boolean`, `int` or `long` at `index`.
    pub fn number(&self, index: usize) -> i64 {
        match self.binding.types[index] {
            b'J' => self.words[index] as i64,
            b'Z' => i64::from(self.words[index] as u8),
            _ => i64::from(self.words[index] as i32),
        }
    }

    /// Whether the word at `index` is a `long`.
    pub fn is_long(&self, index: usize) -> bool {
        self.binding.types[index] == b'J'
    }

    /// Lends `work` the first `length` bytes of the native buffer whose address is the argument at `index`.
    /// The argument after it, the buffer's size, bounds them.
    pub fn with_buffer<T>(
        &self,
        index: usize,
        length: usize,
        work: impl FnOnce(&mut [u8]) -> T,
    ) -> Option<T> {
        let (start, size) = (self.words[index] as *mut u8, self.number(index + 1));
        // SAFETY: handlers ask this only of the JDK's I/O methods, which are given a buffer for the whole call.
        (self.is_long(index) && !start.is_null() && length as i64 <= size)
            .then(|| work(unsafe { std::slice::from_raw_parts_mut(start, length) }))
    }
}

#[rustfmt::skip]
unsafe extern "system" fn trampoline<const SLOT: usize>(
    env: *mut JNIEnv, a: W, b: W, c: W, d: W, e: W, f: W, g: W, h: W, i: W, j: W, k: W,
) -> W {
    // SAFETY: the JVM passes the current thread's environment.
    dispatch(unsafe { Env::from_raw(env) }, SLOT, [a, b, c, d, e, f, g, h, i, j, k])
}

#[inline(never)]
fn dispatch(env: Env, slot: usize, words: [W; WORDS]) -> W {
    let Some(binding) = BINDINGS[slot].get() else { return 0 };
    let call = NativeCall { env, words, binding, result: None.into() };
    // If the handler fails, the program still gets what the JDK would have done.
    guarded(|| (binding.handler)(&call)).or(call.result.get()).unwrap_or_else(|| call.proceed()) as W
}

/// Rows of ten instances of the caller's `trampoline`, as its `Code`.
macro_rules! trampolines {
    ($($tens:literal)*) => { [$($crate::jvm::trampolines!($tens: 0 1 2 3 4 5 6 7 8 9)),*] };
    ($tens:literal: $($ones:literal)*) => { [$(trampoline::<{ $tens * 10 + $ones }> as Code),*] };
}
pub(crate) use trampolines;

static TRAMPOLINES: [[Code; 10]; SLOTS / 10] = trampolines!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// The type of each word of a call; `None` if a trampoline cannot carry them.
fn word_types(descriptor: &[u8]) -> Option<[u8; WORDS]> {
    let mut types = [0; WORDS];
    types[0] = b'L';
    let mut rest = descriptor.strip_prefix(b"(")?;
    for word in 1.. {
        let dimensions = rest.iter().take_while(|&&c| c == b'[').count();
        let (element, first) = (*rest.get(dimensions)?, rest[0]);
        match first {
            b')' => break,
            b'F' | b'D' => return None,
            _ => *types.get_mut(word)? = if first == b'[' { b'L' } else { first },
        }
        let last = if element == b'L' { rest.iter().position(|&c| c == b';')? } else { dimensions };
        rest = &rest[last + 1..];
    }
    (!matches!(rest, b")F" | b")D")).then_some(types)
}

/// The address of a function that runs `handler`, which may proceed to the function at `original`.
pub(super) fn bind(handler: Handler, descriptor: &[u8], original: usize) -> Option<usize> {
    let types = word_types(descriptor)?;
    // Redefining a class binds its natives again, to the wrappers that they had.
    if TRAMPOLINES.as_flattened().iter().any(|&code| code as usize == original) {
        return None;
    }
    let slot = BOUND.fetch_add(1, Ordering::Relaxed);
    // SAFETY: `original` is 0 or a native method with this descriptor, which `word_types` found to fit `Code`.
    let original = unsafe { std::mem::transmute::<usize, Option<Code>>(original) };
    BINDINGS
        .get(slot)?
        .set(Binding { handler, original, types, returns_int: descriptor.ends_with(b")I") })
        .ok()?;
    Some(TRAMPOLINES.as_flattened()[slot] as usize)
}

impl Env<'_> {
    /// Makes `handler` the body of a native method.
    pub fn implement(self, class: Object, name: &CStr, descriptor: &CStr, handler: Handler) -> Option<()> {
        self.register_native(class, name, descriptor, bind(handler, descriptor.to_bytes(), 0)?)
    }
}

#[cfg(test)]
mod tests {
    use super::word_types;

    #[test]
    fn descriptors_give_a_type_for_each_word() {
        assert_eq!(word_types(b"(Ljava/io/FileDescriptor;[[JJZ[La;)I"), Some(*b"LLLJZL\0\0\0\0\0"));
        assert_eq!(word_types(b"()V"), Some(*b"L\0\0\0\0\0\0\0\0\0\0"));
    }

    #[test]
    fn floats_and_long_lists_are_refused() {
        for descriptor in ["(D)V", "()F", "(IIIIIIIIIII)V", "(La", ""] {
            assert_eq!(word_types(descriptor.as_bytes()), None, "{descriptor}");
        }
    }
}
