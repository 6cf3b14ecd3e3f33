//! The part of JNI that the agent uses.
//!
//! A lookup that fails clears its exception and returns `None`. Handles carry the lifetime of the call from
//! the JVM that made them. Callers pair each field or method with objects of the class it came from.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use jvmti_bindings::sys::jni::{JNIEnv, JNINativeMethod, jfieldID, jmethodID, jobject, jvalue};

use super::Vm;

/// Calls an entry of the JNI function table.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {{
        let env = $env.raw();
        // SAFETY: an `Env` belongs to the current thread, and the types of this module keep handles and ids live.
        unsafe { ((**env).$function)(env $(, $argument)*) }
    }};
}

pub(super) use jni;

/// The current thread's door into the JVM.
#[derive(Clone, Copy)]
pub struct Env<'e> {
    raw: *mut JNIEnv,
    call: PhantomData<&'e ()>,
}

/// A reference to a Java object.
#[derive(Clone, Copy)]
pub struct Object<'e>(NonNull<c_void>, PhantomData<&'e ()>);

/// A reference that any thread may keep.
pub struct Global(NonNull<c_void>);

/// An instance field of type `T`.
pub struct Field<T>(jfieldID, PhantomData<fn() -> T>);

/// A static field of type `T`.
pub struct StaticField<T>(Global, jfieldID, PhantomData<fn() -> T>);

/// A static method and its class.
pub struct StaticMethod(Global, Method);

/// A method's identity, which the JVM never reuses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Method(pub(super) jmethodID);

macro_rules! usable_on_any_thread {
    ($([$($parameter:ident)?] $type:ty),*) => {$(
        // SAFETY: JNI allows global references and member ids on every thread.
        unsafe impl<$($parameter)?> Send for $type {}
        // SAFETY: as above, and they are never changed.
        unsafe impl<$($parameter)?> Sync for $type {}
    )*};
}
usable_on_any_thread!([] Global, [] Method, [T] Field<T>, [T] StaticField<T>);

/// An argument of a Java method.
#[derive(Clone, Copy)]
pub enum Argument<'e> {
    /// An `int` or a `boolean`.
    Int(i32),
    Long(i64),
    Object(Option<Object<'e>>),
}

impl<'e> Object<'e> {
    /// # Safety
    /// `raw` is null or a reference that stays valid for `'e`.
    pub(super) unsafe fn from_raw(raw: jobject) -> Option<Self> {
        local(raw)
    }

    pub(super) fn raw(self) -> jobject {
        self.0.as_ptr()
    }
}

pub(super) fn local<'e>(raw: jobject) -> Option<Object<'e>> {
    NonNull::new(raw).map(|raw| Object(raw, PhantomData))
}

pub(super) fn nullable(object: Option<Object>) -> jobject {
    object.map_or(ptr::null_mut(), Object::raw)
}

fn raw_arguments<const N: usize>(arguments: [Argument; N]) -> [jvalue; N] {
    arguments.map(|argument| match argument {
        Argument::Int(i) => jvalue { i },
        Argument::Long(j) => jvalue { j },
        Argument::Object(object) => jvalue { l: nullable(object) },
    })
}

impl Global {
    pub fn get(&self) -> Object<'_> {
        Object(self.0, PhantomData)
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        Vm::with_current_env(|env| jni!(env, DeleteGlobalRef, self.0.as_ptr()));
    }
}

impl<'e> Env<'e> {
    /// # Safety
    /// `raw` is the current thread's environment, and the thread stays attached for `'e`.
    pub(super) unsafe fn from_raw(raw: *mut JNIEnv) -> Self {
        Env { raw, call: PhantomData }
    }

    pub(super) fn raw(self) -> *mut JNIEnv {
        self.raw
    }

    pub fn is_throwing(self) -> bool {
        jni!(self, ExceptionCheck) != 0
    }

    /// Runs `work` with any pending exception put aside, as JNI requires, and then throws it again.
    pub fn despite_exception<T>(self, work: impl FnOnce() -> T) -> T {
        if !self.is_throwing() {
            return work();
        }
        let pending = jni!(self, ExceptionOccurred);
        jni!(self, ExceptionClear);
        let result = work();
        jni!(self, Throw, pending);
        result
    }

    /// Clears any exception, and then yields `value` only if there was none.
    pub(super) fn unless_thrown<T>(self, value: T) -> Option<T> {
        if self.is_throwing() {
            jni!(self, ExceptionClear);
            return None;
        }
        Some(value)
    }

    /// Runs `work`, and frees the references that it made.
    pub fn frame<T>(self, work: impl FnOnce(Env<'_>) -> T) -> T {
        let pushed = jni!(self, PushLocalFrame, 16) == 0;
        let result = work(self);
        if pushed {
            jni!(self, PopLocalFrame, ptr::null_mut());
        }
        result
    }

    /// Tells `-Xcheck:jni` that this many more references are intended.
    pub fn reserve_references(self, count: usize) {
        jni!(self, EnsureLocalCapacity, count.min(60_000) as i32);
        self.unless_thrown(());
    }

    pub fn global(self, object: Object) -> Global {
        Global(
            NonNull::new(jni!(self, NewGlobalRef, object.raw())).expect("no memory for a global reference"),
        )
    }

    /// A reference that lasts for the current frame.
    pub fn local(self, object: Object) -> Object<'e> {
        local(jni!(self, NewLocalRef, object.raw())).expect("no memory for a local reference")
    }

    pub fn same(self, left: Object, right: Object) -> bool {
        jni!(self, IsSameObject, left.raw(), right.raw()) != 0
    }

    pub fn class_of(self, object: Object) -> Object<'e> {
        local(jni!(self, GetObjectClass, object.raw())).expect("every object has a class")
    }

    pub fn is_instance(self, object: Object, class: Object) -> bool {
        jni!(self, IsInstanceOf, object.raw(), class.raw()) != 0
    }

    /// Loads and initialises a class.
    pub fn find_class(self, name: &CStr) -> Option<Object<'e>> {
        local(self.unless_thrown(jni!(self, FindClass, name.as_ptr()))?)
    }

    /// Defines a class in the boot loader.
    pub fn define_class(self, bytes: &[u8]) -> Option<Object<'e>> {
        let (start, length) = (bytes.as_ptr().cast(), bytes.len() as i32);
        local(self.unless_thrown(jni!(self, DefineClass, ptr::null(), ptr::null_mut(), start, length))?)
    }

    pub(super) fn register_native(
        self,
        class: Object,
        name: &CStr,
        descriptor: &CStr,
        code: usize,
    ) -> Option<()> {
        let method =
            JNINativeMethod { name: name.as_ptr(), signature: descriptor.as_ptr(), fnPtr: code as _ };
        jni!(self, RegisterNatives, class.raw(), &method, 1);
        self.unless_thrown(())
    }

    pub fn field<T>(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<Field<T>> {
        let id = jni!(self, GetFieldID, class.raw(), name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown(Field(id, PhantomData))
    }

    pub fn static_field<T>(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<StaticField<T>> {
        let id = jni!(self, GetStaticFieldID, class.raw(), name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown(id).map(|id| StaticField(self.global(class), id, PhantomData))
    }

    pub fn static_method(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<StaticMethod> {
        let id = jni!(self, GetStaticMethodID, class.raw(), name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown(id).map(|id| StaticMethod(self.global(class), Method(id)))
    }

    pub fn method(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<Method> {
        self.unless_thrown(Method(jni!(self, GetMethodID, class.raw(), name.as_ptr(), descriptor.as_ptr())))
    }

    /// Calls an instance method. `None` means that it threw.
    pub fn call_boolean<const N: usize>(
        self,
        receiver: Object,
        method: Method,
        arguments: [Argument; N],
    ) -> Option<u8> {
        let arguments = raw_arguments(arguments);
        self.unless_thrown(jni!(self, CallBooleanMethodA, receiver.raw(), method.0, arguments.as_ptr()))
    }

    pub fn new_object<const N: usize>(
        self,
        class: Object,
        descriptor: &CStr,
        arguments: [Argument; N],
    ) -> Option<Object<'e>> {
        let Method(id) = self.method(class, c"<init>", descriptor)?;
        let arguments = raw_arguments(arguments);
        local(self.unless_thrown(jni!(self, NewObjectA, class.raw(), id, arguments.as_ptr()))?)
    }

    /// The method behind a `java.lang.reflect.Method` or `Constructor`. This initialises its class.
    pub fn reflected_method(self, member: Object) -> Method {
        Method(jni!(self, FromReflectedMethod, member.raw()))
    }

    pub fn new_string(self, text: &CStr) -> Option<Object<'e>> {
        local(self.unless_thrown(jni!(self, NewStringUTF, text.as_ptr()))?)
    }

    pub fn new_text(self, text: &str) -> Option<Object<'e>> {
        let units: Vec<u16> = text.encode_utf16().collect();
        local(self.unless_thrown(jni!(self, NewString, units.as_ptr(), units.len() as i32))?)
    }

    pub fn string(self, string: Object) -> String {
        let mut units = vec![0; jni!(self, GetStringLength, string.raw()) as usize];
        jni!(self, GetStringRegion, string.raw(), 0, units.len() as i32, units.as_mut_ptr());
        self.unless_thrown(());
        String::from_utf16_lossy(&units)
    }

    /// A string's bytes as `new_string` takes them, with the NUL.
    pub fn modified_utf8(self, string: Object) -> Vec<u8> {
        let mut bytes = vec![0u8; jni!(self, GetStringUTFLength, string.raw()) as usize + 1];
        let length = jni!(self, GetStringLength, string.raw());
        jni!(self, GetStringUTFRegion, string.raw(), 0, length, bytes.as_mut_ptr().cast());
        self.unless_thrown(());
        bytes
    }

    /// An instance whose fields are all zero. No constructor runs.
    pub fn allocate(self, class: Object) -> Option<Object<'e>> {
        local(self.unless_thrown(jni!(self, AllocObject, class.raw()))?)
    }

    pub fn new_array(self, of: Object, length: usize) -> Option<Object<'e>> {
        local(self.unless_thrown(jni!(self, NewObjectArray, length as i32, of.raw(), ptr::null_mut()))?)
    }

    pub fn new_strings(self, texts: &[&CStr]) -> Option<Object<'e>> {
        let array = self.new_array(self.find_class(c"java/lang/String")?, texts.len())?;
        for (index, text) in texts.iter().enumerate() {
            self.frame(|env| env.set_element(array, index, env.new_string(text)));
        }
        Some(array)
    }

    /// Throws a new exception when the current native method returns.
    pub fn throw(self, class: &CStr, message: &CStr) {
        if let Some(class) = self.find_class(class) {
            jni!(self, ThrowNew, class.raw(), message.as_ptr());
        }
    }

    /// The message of the exception that is pending, if one is, as for `modified_utf8`.
    pub fn pending_message(self) -> Option<Vec<u8>> {
        let pending = local(jni!(self, ExceptionOccurred))?;
        let message = || {
            let field =
                self.field::<Global>(self.class_of(pending), c"detailMessage", c"Ljava/lang/String;")?;
            Some(self.modified_utf8(field.get(self, pending)?))
        };
        Some(self.despite_exception(message).unwrap_or_else(|| vec![0]))
    }

    pub fn array_length(self, array: Object) -> usize {
        jni!(self, GetArrayLength, array.raw()) as usize
    }

    pub fn element(self, array: Object, index: usize) -> Option<Object<'e>> {
        local(self.unless_thrown(jni!(self, GetObjectArrayElement, array.raw(), index as i32))?)
    }

    pub fn set_element(self, array: Object, index: usize, value: Option<Object>) {
        jni!(self, SetObjectArrayElement, array.raw(), index as i32, nullable(value));
        self.unless_thrown(());
    }

    pub fn new_bytes(self, bytes: &[u8]) -> Option<Object<'e>> {
        let array = local(self.unless_thrown(jni!(self, NewByteArray, bytes.len() as i32))?)?;
        self.with_bytes(array, |contents| contents.copy_from_slice(bytes))?;
        Some(array)
    }

    /// Lends the contents of a `byte[]` to `work`, which must not call the JVM.
    pub fn with_bytes<T>(self, array: Object, work: impl FnOnce(&mut [u8]) -> T) -> Option<T> {
        let length = self.array_length(array);
        let start = NonNull::new(jni!(self, GetPrimitiveArrayCritical, array.raw(), ptr::null_mut()))?;
        // SAFETY: the JVM pins the array's `length` bytes until they are released below.
        let result = work(unsafe { std::slice::from_raw_parts_mut(start.as_ptr().cast(), length) });
        jni!(self, ReleasePrimitiveArrayCritical, array.raw(), start.as_ptr(), 0);
        Some(result)
    }

    pub fn enter_monitor(self, object: Object) {
        jni!(self, MonitorEnter, object.raw());
    }

    /// HotSpot allows this on a monitor that bytecode entered, too.
    pub fn exit_monitor(self, object: Object) {
        jni!(self, MonitorExit, object.raw());
    }
}

macro_rules! primitive_arrays {
    ($($type:ty: $name:ident $set_name:ident $get:ident $set:ident;)*) => {
        impl Env<'_> {$(
            pub fn $name(self, array: Object) -> Vec<$type> {
                let mut elements = vec![<$type>::default(); self.array_length(array)];
                jni!(self, $get, array.raw(), 0, elements.len() as i32, elements.as_mut_ptr());
                self.unless_thrown(());
                elements
            }

            pub fn $set_name(self, array: Object, elements: &[$type]) {
                jni!(self, $set, array.raw(), 0, elements.len() as i32, elements.as_ptr());
                self.unless_thrown(());
            }
        )*}
    };
}
primitive_arrays! {
    i32: ints set_ints GetIntArrayRegion SetIntArrayRegion;
    i64: longs set_longs GetLongArrayRegion SetLongArrayRegion;
    f64: doubles set_doubles GetDoubleArrayRegion SetDoubleArrayRegion;
}

macro_rules! primitive_fields {
    ($($type:ty: $get:ident $set:ident $get_static:ident $set_static:ident;)*) => {$(
        #[allow(dead_code, reason = "each type has all four accessors")]
        impl Field<$type> {
            pub fn get(&self, env: Env, object: Object) -> $type {
                jni!(env, $get, object.raw(), self.0)
            }

            pub fn set(&self, env: Env, object: Object, value: $type) {
                jni!(env, $set, object.raw(), self.0, value)
            }
        }

        #[allow(dead_code, reason = "each type has all four accessors")]
        impl StaticField<$type> {
            pub fn get(&self, env: Env) -> $type {
                jni!(env, $get_static, self.0.get().raw(), self.1)
            }

            pub fn set(&self, env: Env, value: $type) {
                jni!(env, $set_static, self.0.get().raw(), self.1, value)
            }
        }
    )*};
}
primitive_fields! {
    u8: GetBooleanField SetBooleanField GetStaticBooleanField SetStaticBooleanField;
    i8: GetByteField SetByteField GetStaticByteField SetStaticByteField;
    f32: GetFloatField SetFloatField GetStaticFloatField SetStaticFloatField;
    i32: GetIntField SetIntField GetStaticIntField SetStaticIntField;
    i64: GetLongField SetLongField GetStaticLongField SetStaticLongField;
}

impl Field<i64> {
    pub fn offset(&self) -> usize {
        instance_offset(self.0)
    }
}

/// A field's distance from the start of its object, which HotSpot keeps above two flag bits of the id.
pub(super) fn instance_offset(field: jfieldID) -> usize {
    (field as usize >> 2) & 0x3fff_ffff
}

impl Field<Global> {
    pub fn get<'e>(&self, env: Env<'e>, object: Object) -> Option<Object<'e>> {
        local(jni!(env, GetObjectField, object.raw(), self.0))
    }

    pub fn set(&self, env: Env, object: Object, value: Option<Object>) {
        jni!(env, SetObjectField, object.raw(), self.0, nullable(value))
    }
}

impl StaticField<Global> {
    pub fn get<'e>(&self, env: Env<'e>) -> Option<Object<'e>> {
        local(jni!(env, GetStaticObjectField, self.0.get().raw(), self.1))
    }

    pub fn set(&self, env: Env, value: Option<Object>) {
        jni!(env, SetStaticObjectField, self.0.get().raw(), self.1, nullable(value))
    }
}

macro_rules! static_calls {
    ($($name:ident $function:ident $type:ty;)*) => {
        impl StaticMethod {$(
            /// Calls the method. `None` means that it threw.
            pub fn $name<const N: usize>(&self, env: Env, arguments: [Argument; N]) -> Option<$type> {
                let arguments = raw_arguments(arguments);
                env.unless_thrown(jni!(env, $function, self.0.get().raw(), self.1.0, arguments.as_ptr()))
            }
        )*}
    };
}
static_calls! {
    call CallStaticVoidMethodA ();
    call_boolean CallStaticBooleanMethodA u8;
    call_long CallStaticLongMethodA i64;
}
