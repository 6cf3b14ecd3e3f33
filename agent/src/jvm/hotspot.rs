//! HotSpot's internals, found through the tables that it exports for debuggers (`gHotSpotVMStructs`).

use std::ffi::{CStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStringExt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use jvmti_bindings::sys::jni::{JNIEnv, jobject};
use wiretap_bytecode::latch;

use super::{Env, Jvmti, Method, Object};
use crate::platform::Library;

/// The layout of the running JVM.
pub struct HotSpot {
    library: Library,
    flags: Flags,
    methods: Option<Methods>,
    holds_lock: Option<unsafe extern "system" fn(*mut JNIEnv, jobject, jobject) -> u8>,
    /// From a thread's `JNIEnv` back to the oldest and the newest word of its hash generator.
    hash_generator: OnceLock<[usize; 2]>,
}

struct Flags {
    first: usize,
    count: usize,
    size: usize,
    name: usize,
    address: usize,
}

/// The offsets that lead from a `Method` to its names.
struct Methods {
    intrinsic: usize,
    intrinsic_is_wide: bool,
    /// The bytes of flags, and their bits, that keep C2 from compiling a method or inlining it.
    no_c2: Vec<(usize, u8)>,
    /// Where the JVM, once started, has the offset from a `Class` object to its class.
    mirror_offset_at: usize,
    class_methods: usize,
    constant_method: usize,
    /// The bytecode follows its `ConstMethod`.
    code: usize,
    name_index: usize,
    descriptor_index: usize,
    pool: usize,
    pool_size: usize,
    pool_holder: usize,
    class_name: usize,
    symbol_length: usize,
    symbol_body: usize,
}

/// The class, name and descriptor of a method, in modified UTF-8.
pub struct MethodName<'a> {
    pub class: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

fn read<T: Copy>(address: usize) -> T {
    // SAFETY: this module derives every address from the JVM's own description of its live structures.
    unsafe { (address as *const T).read_unaligned() }
}

fn write<T: Copy>(address: usize, value: T) {
    // SAFETY: as for `read`; the places written are plain integers.
    unsafe { (address as *mut T).write_unaligned(value) }
}

/// The C string that the pointer at `address` leads to.
fn text_at(address: usize) -> Option<&'static CStr> {
    let text: *const c_char = read(address);
    // SAFETY: the tables' names are string literals of the JVM.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// The entries of an exported table, which ends with a nameless one.
fn entries(
    library: Library,
    table: &CStr,
    stride: &CStr,
    name: &CStr,
) -> Option<impl Iterator<Item = (usize, &'static CStr)>> {
    let [first, stride, name] = [table, stride, name].map(|symbol| library.symbol(symbol).map(read::<usize>));
    let (first, stride, name) = (first?, stride?, name?);
    Some((first..).step_by(stride).map_while(move |entry| Some((entry, text_at(entry + name)?))))
}

/// One column of the entry for `class::field`.
fn member(library: Library, classes: &[&CStr], field: &CStr, column: &CStr) -> Option<usize> {
    let field_name: usize = read(library.symbol(c"gHotSpotVMStructEntryFieldNameOffset")?);
    let (entry, _) = entries(
        library,
        c"gHotSpotVMStructs",
        c"gHotSpotVMStructEntryArrayStride",
        c"gHotSpotVMStructEntryTypeNameOffset",
    )?
    .find(|&(entry, class)| classes.contains(&class) && text_at(entry + field_name) == Some(field))?;
    Some(entry + read::<usize>(library.symbol(column)?))
}

fn offset_of(library: Library, classes: &[&CStr], field: &CStr) -> Option<usize> {
    member(library, classes, field, c"gHotSpotVMStructEntryOffsetOffset").map(read)
}

fn static_address(library: Library, classes: &[&CStr], field: &CStr) -> Option<usize> {
    member(library, classes, field, c"gHotSpotVMStructEntryAddressOffset").map(read)
}

fn static_value(library: Library, classes: &[&CStr], field: &CStr) -> Option<usize> {
    static_address(library, classes, field).map(read)
}

fn size_of_type(library: Library, classes: &[&CStr]) -> Option<usize> {
    let mut types = entries(
        library,
        c"gHotSpotVMTypes",
        c"gHotSpotVMTypeEntryArrayStride",
        c"gHotSpotVMTypeEntryTypeNameOffset",
    )?;
    let (entry, _) = types.find(|(_, class)| classes.contains(class))?;
    Some(read(entry + read::<usize>(library.symbol(c"gHotSpotVMTypeEntrySizeOffset")?)))
}

impl Flags {
    fn locate(library: Library) -> Option<Flags> {
        let class = &[c"JVMFlag", c"Flag"];
        Some(Flags {
            first: static_value(library, class, c"flags")?,
            count: static_value(library, class, c"numFlags")?,
            size: size_of_type(library, class)?,
            name: offset_of(library, class, c"_name")?,
            address: offset_of(library, class, c"_addr")?,
        })
    }
}

impl Methods {
    fn locate(library: Library, release: u32) -> Option<Methods> {
        let offset = |class, field| offset_of(library, &[class], field);
        let intrinsic_type =
            member(library, &[c"Method"], c"_intrinsic_id", c"gHotSpotVMStructEntryTypeStringOffset")?;
        let intrinsic = offset(c"Method", c"_intrinsic_id")?;
        Some(Methods {
            intrinsic,
            // From accessFlags.hpp and method.hpp, and since JDK 21 methodFlags.hpp, whose word no table lists.
            no_c2: match release {
                // JDK 8's C2 inlines nothing that it may not compile.
                8 => vec![(offset(c"Method", c"_access_flags")? + 3, 0x02 | 0x08)],
                ..21 => {
                    vec![(offset(c"Method", c"_access_flags")? + 3, 0x02 | 0x08), (intrinsic + 2, 1 << 2)]
                }
                _ => vec![(intrinsic - 3, 1 | 1 << 2 | 1 << 4)],
            },
            intrinsic_is_wide: text_at(intrinsic_type)? == c"u2",
            mirror_offset_at: static_address(library, &[c"java_lang_Class"], c"_klass_offset")?,
            class_methods: offset(c"InstanceKlass", c"_methods")?,
            constant_method: offset(c"Method", c"_constMethod")?,
            code: size_of_type(library, &[c"ConstMethod"])?,
            name_index: offset(c"ConstMethod", c"_name_index")?,
            descriptor_index: offset(c"ConstMethod", c"_signature_index")?,
            pool: offset(c"ConstMethod", c"_constants")?,
            pool_size: size_of_type(library, &[c"ConstantPool"])?,
            pool_holder: offset(c"ConstantPool", c"_pool_holder")?,
            class_name: offset(c"Klass", c"_name")?,
            symbol_length: offset(c"Symbol", c"_length")?,
            symbol_body: offset(c"Symbol", c"_body")?,
        })
    }

    fn symbol<'a>(&self, pointer: usize) -> &'a [u8] {
        // JDK 8 marks some of a pool's symbols in the lowest bit.
        let symbol = read::<usize>(pointer) & !1;
        let length = usize::from(read::<u16>(symbol + self.symbol_length));
        // SAFETY: a symbol's bytes live as long as the class that uses it.
        unsafe { std::slice::from_raw_parts((symbol + self.symbol_body) as *const u8, length) }
    }
}

impl HotSpot {
    /// The newest JDK in which a `jmethodID` points at its method, and headers are laid out as the shim expects.
    pub const NEWEST_RELEASE: u32 = 25;

    /// `None` unless the JVM is a 64-bit, little-endian HotSpot.
    pub fn locate(jvmti: Jvmti) -> Option<HotSpot> {
        if size_of::<usize>() != 8 || cfg!(target_endian = "big") {
            return None;
        }
        // The function table is a static of the JVM's library.
        let library = Library::containing(read(jvmti.raw as usize))?;
        let methods = if jvmti.release() <= Self::NEWEST_RELEASE {
            Methods::locate(library, jvmti.release())
        } else {
            None
        };
        // SAFETY: that is the signature of JVM_HoldsLock in jvm.h.
        let holds_lock =
            library.symbol(c"JVM_HoldsLock").map(|code| unsafe {
                std::mem::transmute::<
                    *const c_void,
                    unsafe extern "system" fn(*mut JNIEnv, jobject, jobject) -> u8,
                >(code as _)
            });
        Some(HotSpot {
            library,
            flags: Flags::locate(library)?,
            methods,
            holds_lock,
            hash_generator: OnceLock::new(),
        })
    }

    /// Whether this is a release whose internals are known.
    pub fn can_name_methods(&self) -> bool {
        self.methods.is_some()
    }

    fn flag(&self, name: &CStr) -> Option<usize> {
        let Flags { first, count, size, .. } = self.flags;
        let flag =
            (first..).step_by(size).take(count).find(|flag| text_at(flag + self.flags.name) == Some(name))?;
        Some(read(flag + self.flags.address))
    }

    /// The value of a boolean `-XX` flag, if this JVM has it.
    pub fn switch(&self, name: &CStr) -> Option<bool> {
        self.flag(name).map(|flag| read::<u8>(flag) != 0)
    }

    /// Changes a boolean flag, if this JVM has it. Only safe before the JVM has started.
    pub fn set_switch(&self, name: &CStr, on: bool) {
        // A flag that is constant in this build is in read-only memory, and has the wanted value or is left alone.
        if let Some(flag) = self.flag(name).filter(|&flag| read::<u8>(flag) != u8::from(on)) {
            write(flag, u8::from(on));
        }
    }

    /// The low 32 bits of a numeric flag, if this JVM has it.
    pub fn number(&self, name: &CStr) -> Option<i32> {
        self.flag(name).map(read)
    }

    /// Changes a small numeric flag, as for `set_switch`.
    pub fn change_number(&self, name: &CStr, change: impl FnOnce(i32) -> i32) {
        if let Some(flag) = self.flag(name) {
            write(flag, change(read(flag)));
        }
    }

    /// The options that the JVM was given, with argument files and variables expanded.
    pub fn jvm_options(&self) -> Vec<OsString> {
        let value = |field| static_value(self.library, &[c"Arguments"], field).unwrap_or(0);
        let (first, count) = (value(c"_jvm_args_array"), value(c"_num_jvm_args") as u32 as usize);
        let options = (first..).step_by(size_of::<usize>()).take(count).filter_map(text_at);
        options.map(|option| OsString::from_vec(option.to_bytes().into())).collect()
    }

    /// Where an inflated monitor keeps its object's header.
    pub fn monitor_header_offset(&self) -> Option<usize> {
        [c"_header", c"_metadata"]
            .into_iter()
            .find_map(|field| offset_of(self.library, &[c"ObjectMonitor"], field))
    }

    /// Names a method, even before JVMTI can. Call it only while the method's class is in use.
    pub fn method_name<'a>(&self, method: Method) -> Option<MethodName<'a>> {
        let layout = self.methods.as_ref()?;
        let constant_method: usize = read(read::<usize>(method.0 as usize) + layout.constant_method);
        let pool: usize = read(constant_method + layout.pool);
        let constant = |index| {
            layout.symbol(pool + layout.pool_size + 8 * usize::from(read::<u16>(constant_method + index)))
        };
        Some(MethodName {
            class: layout.symbol(read::<usize>(pool + layout.pool_holder) + layout.class_name),
            name: constant(layout.name_index),
            descriptor: constant(layout.descriptor_index),
        })
    }

    /// Shuts the latch at the start of a running method, if it has one whose code ends at this offset.
    pub fn shut_latch(&self, method: Method, end: u16) {
        let Some(layout) = &self.methods else { return };
        let code = read::<usize>(read::<usize>(method.0 as usize) + layout.constant_method) + layout.code;
        if read::<[u8; 4]>(code) == latch::head(end) {
            // SAFETY: a rewritten class is in writable memory, where the JVM too changes single bytes of live code.
            let first = unsafe { AtomicU8::from_ptr(code as *mut u8) };
            // A debugger may be putting its breakpoint there.
            _ = first.compare_exchange(latch::OPEN, latch::SHUT, Relaxed, Relaxed);
        }
    }

    /// Makes compiled code call the method instead of doing its work inline.
    pub fn forget_intrinsic(&self, method: Method) {
        let Some(layout) = &self.methods else { return };
        let intrinsic = read::<usize>(method.0 as usize) + layout.intrinsic;
        if layout.intrinsic_is_wide { write(intrinsic, 0u16) } else { write(intrinsic, 0u8) }
    }

    /// Leaves the methods of a class that has not run yet to the quick compiler, C1. `word_at` reads from its
    /// `Class` object. Asking JVMTI for them would make ids, which the JVM never frees.
    pub fn rule_out_c2(&self, word_at: impl FnOnce(usize) -> Option<i64>) -> Option<()> {
        let layout = self.methods.as_ref()?;
        let class = word_at(read::<u32>(layout.mirror_offset_at) as usize)? as usize;
        let array: usize = read(class + layout.class_methods);
        // The array's first word holds its length.
        for index in 1..=read::<u32>(array) as usize {
            let method: usize = read(array + index * size_of::<usize>());
            for &(offset, bits) in &layout.no_c2 {
                write(method + offset, read::<u8>(method + offset) | bits);
            }
        }
        Some(())
    }

    /// Whether the current thread holds the monitor.
    pub fn holds_lock(&self, env: Env, monitor: Object) -> bool {
        // SAFETY: the function ignores its class argument.
        self.holds_lock.is_some_and(|ask| unsafe { ask(env.raw(), std::ptr::null_mut(), monitor.raw()) } != 0)
    }

    /// Blocks the current thread inside the JVM, which at its exit waits 300 ms for any in native code.
    pub fn block_for_good(&self, env: Env) -> ! {
        type Wait = unsafe extern "system" fn(*mut JNIEnv, jobject, i64);
        env.despite_exception(|| {
            while let (Some(code), Some(monitor)) =
                (self.library.symbol(c"JVM_MonitorWait"), env.new_bytes(&[]))
            {
                env.enter_monitor(monitor);
                // SAFETY: that is the function's signature in jvm.h. An interrupt ends the wait, and then the loop.
                unsafe { std::mem::transmute::<usize, Wait>(code)(env.raw(), monitor.raw(), 0) };
                if env.is_throwing() {
                    break;
                }
            }
            loop {
                std::thread::park();
            }
        })
    }

    /// Lets `jvmti` suspend threads. HotSpot grants that to one environment only, and a debugger cannot do without
    /// it, so the bit is set in the environment's own record, which is found by its contents.
    pub fn share_right_to_suspend(&self, jvmti: Jvmti) -> bool {
        const ENVIRONMENT_PREFIX: usize = 512;
        let Some(mut set) = jvmti.capabilities() else { return false };
        let granted: u128 = read(&raw const set as usize);
        let mut places = (jvmti.raw as usize..).step_by(4).take(ENVIRONMENT_PREFIX / 4);
        let Some(record) = places.find(|&place| read::<u128>(place) == granted) else { return false };
        set.set_can_suspend(true);
        write(record, set);
        jvmti.capabilities().is_some_and(|now| now.can_suspend())
    }

    /// Whether hashes come from the generators that `find_hash_generator` looks for.
    pub fn has_default_hashes(&self) -> bool {
        const XORSHIFT: i32 = 5;
        self.number(c"hashCode").is_none_or(|algorithm| algorithm >= XORSHIFT)
    }

    /// Finds the threads' hash generators, given the last four hashes that this thread's has produced.
    ///
    /// Those are the generator's xorshift state. It sits in the `JavaThread` that embeds the `JNIEnv`, and no
    /// table lists it.
    pub fn find_hash_generator(&self, env: Env, [oldest, _, _, newest]: [i32; 4]) -> bool {
        const JAVA_THREAD_PREFIX: usize = 1024;
        let find = |hash| {
            (4..JAVA_THREAD_PREFIX)
                .step_by(4)
                .find(|back| read::<i32>(env.raw() as usize - back) & i32::MAX == hash)
        };
        let found = find(oldest).zip(find(newest)).filter(|(oldest, newest)| oldest.abs_diff(*newest) <= 12);
        found.is_some_and(|words| self.hash_generator.set(words.into()).is_ok())
    }

    /// Chooses the hash that the JVM will give next on this thread, once the generator is found.
    pub fn choose_next_hash(&self, env: Env, hash: i32) {
        if let Some([oldest, newest]) = self.hash_generator.get() {
            // All four words are set, so that the hashes which the JVM takes for itself follow from this too.
            write(env.raw() as usize - oldest.max(newest), [hash; 4]);
            // With the oldest word 0, the next result is `w ^ w >> 19` of the newest, which is its own inverse.
            write(env.raw() as usize - oldest, 0u32);
            write(env.raw() as usize - newest, hash ^ hash >> 19);
        }
    }

    /// As `choose_next_hash`, for `work` alone. The JVM's own hashes then go on as if that had not run.
    pub fn with_next_hash<T>(&self, env: Env, hash: i32, work: impl FnOnce() -> T) -> T {
        let state = self.hash_generator.get().map(|[oldest, newest]| env.raw() as usize - oldest.max(newest));
        let saved = state.map(|state| (state, read::<[i32; 4]>(state)));
        self.choose_next_hash(env, hash);
        let result = work();
        saved.inspect(|&(state, words)| write(state, words));
        result
    }

    /// Replaces the `long` at an address that `Thread.getNextThreadIdOffset` returned.
    pub fn change_thread_id_counter(&self, address: i64, change: impl FnOnce(i64) -> i64) {
        write(address as usize, change(read(address as usize)));
    }
}
