//! Tells the program's classes from the JDK's, by loader and module.

use std::ffi::CString;

use parking_lot::Mutex;
use wiretap_bytecode::ClassFile;
use wiretap_history::LoaderId;

use super::unloading;
use crate::agent;
use crate::jvm::{Env, Field, Global, Object};

/// The loaders, besides the boot loader, that define nothing but the JDK's own classes.
const JDK_LOADERS: [&str; 5] = [
    "jdk/internal/loader/ClassLoaders$PlatformClassLoader",
    "sun/misc/Launcher$ExtClassLoader",
    "jdk/internal/reflect/DelegatingClassLoader",
    "sun/reflect/DelegatingClassLoader",
    "sun/reflect/misc/MethodUtil",
];

/// What the JDK appends to a class's name for the classes that it spins on that class's behalf.
const SPUN_SUFFIXES: [&[u8]; 5] =
    [b"$$Lambda", b"$$TypeSwitch", b"$$EnumSwitch", b"$$StringConcat", b"$$InjectedInvoker"];

/// The names in the bytes of the classes through which a handle calls a method that asks for its caller.
const INVOKERS: [&[u8]; 2] = [b"InjectedInvoker", b"java/lang/invoke/MethodHandleImpl$BindCaller$T"];

pub struct Origin {
    /// The defining loader and its ancestors.
    pub loaders: Vec<LoaderId>,
    pub is_program: bool,
}

pub struct Origins {
    parent: Field<Global>,
    /// From JDK 9.
    module_name: Option<Field<Global>>,
    /// A loader's tag is its id, negated for the JDK's own.
    loaders_seen: Mutex<LoaderId>,
}

impl Origins {
    pub fn find(env: Env) -> Option<Origins> {
        let module_name = || env.field(env.find_class(c"java/lang/Module")?, c"name", c"Ljava/lang/String;");
        Some(Origins {
            parent: env.field(
                env.find_class(c"java/lang/ClassLoader")?,
                c"parent",
                c"Ljava/lang/ClassLoader;",
            )?,
            module_name: if agent().plan.release >= 9 { Some(module_name()?) } else { None },
            loaders_seen: Mutex::new(0),
        })
    }

    pub fn of(&self, env: Env, loader: Option<Object>, file: &ClassFile) -> Origin {
        let mut tags = Vec::new();
        let mut next = loader;
        while let Some(loader) = next {
            env.reserve_references(4);
            tags.push(self.tag(env, loader));
            next = self.parent.get(env, loader);
        }
        let is_program = match tags.first() {
            // Before modules, -Xbootclasspath/a cannot be told from the JDK.
            None if self.module_name.is_none() => false,
            Some(..0) => false,
            _ => !is_generated_by_jdk(file) && !self.is_in_jdk_module(env, loader, file.name),
        };
        Origin {
            loaders: tags.iter().map(|tag| tag.unsigned_abs() as LoaderId).chain([0]).collect(),
            is_program,
        }
    }

    pub fn is_jdk_loader(&self, env: Env, loader: Object) -> bool {
        JDK_LOADERS.contains(&&*agent().jvmti.class_name(env.class_of(loader)))
    }

    /// The id of the loader that has defined a class.
    pub fn id_of(&self, env: Env, class: Object) -> LoaderId {
        agent()
            .jvmti
            .loader_of(env, class)
            .map_or(0, |loader| self.tag(env, loader).unsigned_abs() as LoaderId)
    }

    pub fn unused_loader_id(&self) -> LoaderId {
        let mut seen = self.loaders_seen.lock();
        *seen += 1;
        *seen
    }

    fn tag(&self, env: Env, loader: Object) -> i64 {
        let (agent, mut seen) = (agent(), self.loaders_seen.lock());
        let known = agent.jvmti.tag(loader);
        if known != 0 {
            return known;
        }
        *seen += 1;
        // Some JVMs give an object an identity hash for its tag.
        if let Some(serial) = &agent.serial {
            serial.hashes.of_loader(env, loader);
        }
        let tag = if self.is_jdk_loader(env, loader) { -i64::from(*seen) } else { i64::from(*seen) };
        agent.jvmti.set_tag(loader, tag);
        unloading::watch(env, *seen, loader);
        tag
    }

    /// The application loader defines some of the JDK's modules too, such as `jdk.compiler`.
    fn is_in_jdk_module(&self, env: Env, loader: Option<Object>, class: &[u8]) -> bool {
        let name = || {
            let field = self.module_name.as_ref()?;
            let package = CString::new(&class[..class.iter().rposition(|&byte| byte == b'/')?]).ok()?;
            Some(env.string(field.get(env, agent().jvmti.named_module(env, loader, &package)?)?))
        };
        name().is_some_and(|name| loader.is_none() || name.starts_with("java.") || name.starts_with("jdk."))
    }
}

/// Whether the JDK made this class up: a dynamic proxy, or the glue behind a lambda or a method handle.
pub fn is_generated_by_jdk(file: &ClassFile) -> bool {
    let is_spun = |at| SPUN_SUFFIXES.iter().any(|suffix| file.name[at..].starts_with(suffix));
    let is_invoker =
        || agent().plan.revision >= 2 && file.methods.iter().any(|method| method.name == b"invoke_V");
    file.superclass == Some(b"java/lang/reflect/Proxy")
        || INVOKERS.contains(&file.name) && is_invoker()
        || file.name.starts_with(b"jdk/MHProxy")
        || (0..file.name.len()).any(|at| file.name[at] == b'$' && is_spun(at))
}
