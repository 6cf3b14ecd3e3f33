//! The way of a class from the JVM to the wiretaps, and back.

use std::cell::RefCell;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_bytecode::{ClassFile, decode_utf8};
use wiretap_history::{Class, LoaderId};

use super::catalog::Extras;
use super::{generated, origins, unloading};
use crate::jvm::{Env, Jvmti, Object};
use crate::wiretaps::{self, SHIM, jdk};
use crate::{agent, marks};

/// The JDK's classes with probes that were loaded before the agent, which only retransformation brings to it.
pub static LOADED_EARLY: Mutex<Option<FxHashSet<Vec<u8>>>> = Mutex::new(None);

thread_local! {
    /// A class that this thread has been through already, on its way to the hook.
    static DONE: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// A class that the JVM is about to define.
#[derive(Clone, Copy)]
pub struct Definition<'d> {
    pub env: Env<'d>,
    pub loader: Option<Object<'d>>,
    pub protection_domain: Option<Object<'d>>,
    pub bytes: &'d [u8],
}

/// The class file hook of both environments. Returns the bytes to define instead, if any.
pub fn loading(jvmti: Jvmti, name: Option<&[u8]>, definition: Definition) -> Option<Vec<u8>> {
    let (agent, Definition { loader, bytes, .. }) = (agent(), definition);
    let skip = |error: wiretap_bytecode::Error| {
        agent.output.skip(decode_utf8(name.unwrap_or(b"a class without a name")), error.to_string());
    };
    if jvmti != agent.jdk_patcher {
        if DONE.with_borrow_mut(|done| done.take_if(|done| done == bytes).is_some()) {
            return None;
        }
        // The JVM most likely rejects such a class too, in its own words.
        let file = ClassFile::parse(bytes).map_err(skip).ok()?;
        // Since JDK 24, a class from the JVM's archive may come linked to a method as it was before it was patched.
        // The archive is not used for a class that this hook has returned.
        let must_unshare =
            || agent.plan.release >= 24 && loader.is_none() && jdk::calls_patched(agent.plan, &file);
        return rewrite(definition, &file, None).or_else(|| must_unshare().then(|| bytes.to_vec()));
    }
    let name = name?;
    let is_early = LOADED_EARLY.lock().as_ref().is_some_and(|early| early.contains(name));
    let tapped =
        is_early.then(|| rewrite(definition, &ClassFile::parse(bytes).map_err(skip).ok()?, None)).flatten();
    let is_patched = jdk::patches(agent.plan, name)
        && loader.is_none_or(|loader| agent.java().origins.is_jdk_loader(definition.env, loader));
    let patched =
        is_patched.then(|| jdk::patch(agent.plan, tapped.as_deref().unwrap_or(bytes)).map_err(skip).ok());
    patched.flatten().or(tapped)
}

/// Runs `define`, during which the hook lets these bytes pass once.
pub fn passing<T>(bytes: Vec<u8>, define: impl FnOnce() -> T) -> T {
    let outer = DONE.replace(Some(bytes));
    let defined = define();
    DONE.set(outer);
    defined
}

/// A hidden class's name means that class only inside it, so it has an `own_loader` that is made up.
pub fn rewrite(definition: Definition, file: &ClassFile, own_loader: Option<LoaderId>) -> Option<Vec<u8>> {
    let (agent, Definition { env, loader, bytes, .. }) = (agent(), definition);
    let (name, inspection) = (decode_utf8(file.name), &agent.output.inspection);
    let mut origin = env.frame(|env| agent.java().origins.of(env, loader, file));
    let is_generated = !origin.is_program && origins::is_generated_by_jdk(file);
    let traced = !is_generated && is_traced(file.name, origin.is_program);
    // Another agent may hand a class back with its probes in place.
    if (traced || origin.is_program || agent.plan.looks_inside(file.name)) && file.pool.names_class(SHIM) {
        return None;
    }
    if is_generated {
        // The boot loader's classes last as long as any of its own.
        let owner = loader.unwrap_or(agent.java().threads.class.get());
        agent.generated.add(env, name.to_string(), name_generated(env, file, bytes), owner);
    } else if origin.is_program {
        inspection.defined(env, &name, bytes);
    }
    origin.loaders.splice(..0, own_loader);
    let checksum = if origin.is_program { crc32fast::hash(bytes) } else { 0 };
    if let (true, Some(serial)) = (origin.is_program, &agent.serial) {
        serial.check_class(env, &name, checksum);
    }

    let source =
        traced.then(|| env.frame(|env| source_of(env, definition.protection_domain?)).unwrap_or_default());
    let extras = Extras { signatures: signatures(file), source };
    let class = Class { loaders: origin.loaders, traced, checksum, ..Class::default() };
    let (tapped, notes) = agent.catalog.add(class, extras, |class| {
        let tapped = wiretaps::tap(file, class, agent.plan.for_class(file.name, traced, origin.is_program));
        (tapped.class, (tapped.bytes, tapped.notes))
    });
    notes.iter().for_each(|note| agent.output.note(note));
    unloading::sweep_if_due(env);
    let rewritten = marks::add_probes(file.name, tapped.as_deref().unwrap_or(bytes)).or(tapped)?;
    inspection.rewritten(&name, bytes, &rewritten);
    Some(rewritten)
}

/// Gives one of the JDK's generated classes its exported name, and saves it under that if asked.
pub fn name_generated(env: Env, file: &ClassFile, bytes: &[u8]) -> String {
    let name = generated::name_for(file);
    agent().output.inspection.defined(env, &name, bytes);
    name
}

/// Whether a class that the JDK has not generated gets probes.
pub fn is_traced(name: &[u8], is_program: bool) -> bool {
    /// A thread changes its identity in the middle of these.
    const MOVES_THREADS: [&[u8]; 2] = [b"jdk/internal/vm/Continuation", b"java/lang/VirtualThread"];
    let (agent, selection) = (agent(), agent().plan.selection);
    let is_own =
        [SHIM, b"java/lang/ref/Wiretap", b"wiretap/launcher/"].iter().any(|own| name.starts_with(own));
    let is_wanted = (is_program || selection.traces_jdk()) && !is_own && selection.allows(name);
    if is_wanted && !is_program && MOVES_THREADS.iter().any(|class| name.starts_with(class)) {
        agent.output.skip(decode_utf8(name), "it switches between virtual threads");
        return false;
    }
    is_wanted
}

/// A line for each method, with its generic signature if it has one.
fn signatures(file: &ClassFile) -> String {
    let mut lines = String::new();
    for method in &file.methods {
        lines.extend(
            file.signature(method)
                .ok()
                .flatten()
                .map(|signature| decode_utf8(signature).replace(['\n', '\r'], "\u{fffd}")),
        );
        lines.push('\n');
    }
    lines
}

/// The URL of a class's jar or folder. Calling the methods of these objects might load classes.
fn source_of(env: Env, protection_domain: Object) -> Option<String> {
    let field = |object, name, descriptor| {
        env.field::<crate::jvm::Global>(env.class_of(object), name, descriptor)?.get(env, object)
    };
    let source = field(protection_domain, c"codesource", c"Ljava/security/CodeSource;")?;
    let url = field(source, c"location", c"Ljava/net/URL;")?;
    let [protocol, host, file] = [c"protocol", c"host", c"file"]
        .map(|name| field(url, name, c"Ljava/lang/String;").map(|text| env.string(text)).unwrap_or_default());
    Some(if host.is_empty() { format!("{protocol}:{file}") } else { format!("{protocol}://{host}{file}") })
}
