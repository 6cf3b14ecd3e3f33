//! Hidden and anonymous classes, which the JVM defines without calling the class file hook.

use wiretap_bytecode::{ClassFile, decode_utf8};
use wiretap_recorders::Wanted;

use super::hook::{self, Definition};
use super::{origins, unloading};
use crate::agent;
use crate::jvm::{Argument, NativeCall, Object};
use crate::wiretaps::jdk;

/// Wraps `ClassLoader.defineClass0`.
pub fn define_hidden(call: &NativeCall) -> i64 {
    const LOADER: usize = 1;
    const BYTES: usize = 4;
    const DOMAIN: usize = 7;
    const FLAGS: usize = 9;
    const HIDDEN: i64 = 2;
    let env = call.env;
    let range = call.number(BYTES + 1) as usize..(call.number(BYTES + 1) + call.number(BYTES + 2)) as usize;
    let loader = call.object(LOADER).filter(|_| agent().java.get().is_some());
    let copy = || env.with_bytes(call.object(BYTES)?, |bytes| bytes.get(range).map(<[u8]>::to_vec))?;
    let Some((loader, bytes)) = loader.and_then(|loader| Some((loader, copy()?))) else {
        return call.proceed();
    };
    let Ok(file) = ClassFile::parse(&bytes) else { return call.proceed() };

    let is_hidden = call.number(FLAGS) & HIDDEN != 0;
    let is_generated = origins::is_generated_by_jdk(&file);
    let own_loader = (is_hidden && !is_generated).then(|| agent().java().origins.unused_loader_id());
    let definition =
        Definition { env, loader: Some(loader), protection_domain: call.object(DOMAIN), bytes: &bytes };
    let changed = match is_generated {
        true => probe_lambda(call, loader, &file),
        false => hook::rewrite(definition, &file, own_loader),
    };
    let define =
        || match changed.as_ref().and_then(|changed| Some((env.new_bytes(changed)?, changed.len() as i32))) {
            Some((bytes, length)) => call.proceed_with(&[
                (BYTES, Argument::Object(Some(bytes))),
                (BYTES + 1, Argument::Int(0)),
                (BYTES + 2, Argument::Int(length)),
            ]),
            None => call.proceed(),
        };
    let defined = match (is_hidden, is_generated) {
        (true, _) => define_nameless(call, loader, &file, &bytes, define),
        (false, true) => define(),
        (false, false) => hook::passing(changed.as_ref().unwrap_or(&bytes).clone(), define),
    };
    if let Some(own_loader) = own_loader {
        // A class whose initialiser has thrown is not returned, and may still have instances.
        env.despite_exception(|| unloading::watch(env, own_loader, call.returned(defined).unwrap_or(loader)));
    }
    defined
}

/// Wraps `Unsafe.defineAnonymousClass`, whose caller may replace constants by their index.
pub fn define_anonymous(call: &NativeCall) -> i64 {
    const HOST: usize = 1;
    const BYTES: usize = 2;
    let (env, agent) = (call.env, agent());
    let host = call.object(HOST).filter(|_| agent.java.get().is_some());
    let loader = host.and_then(|host| agent.jvmti.loader_of(env, host));
    let copy = || env.with_bytes(call.object(BYTES)?, |bytes| bytes.to_vec());
    let Some((loader, bytes)) = loader.and_then(|loader| Some((loader, copy()?))) else {
        return call.proceed();
    };
    let Ok(file) = ClassFile::parse(&bytes) else { return call.proceed() };

    if agent.java().origins.of(env, Some(loader), &file).is_program {
        agent.output.skip(decode_utf8(file.name), "defined by Unsafe.defineAnonymousClass");
    }
    let changed = origins::is_generated_by_jdk(&file).then(|| probe_lambda(call, loader, &file)).flatten();
    define_nameless(call, loader, &file, &bytes, || {
        match changed.and_then(|changed| env.new_bytes(&changed)) {
            Some(bytes) => call.proceed_with(&[(BYTES, Argument::Object(Some(bytes)))]),
            None => call.proceed(),
        }
    })
}

/// Runs `define` for a class whose name and hash the JVM would choose by chance.
fn define_nameless(
    call: &NativeCall,
    loader: Object,
    file: &ClassFile,
    bytes: &[u8],
    define: impl FnOnce() -> i64,
) -> i64 {
    let (env, agent) = (call.env, agent());
    let is_named = agent.plan.wanted != Wanted::default() || agent.output.inspection.saves_generated();
    let name =
        (is_named && origins::is_generated_by_jdk(file)).then(|| hook::name_generated(env, file, bytes));
    let defined = match agent.serial.as_ref().filter(|_| agent.plan.serves_inputs) {
        Some(serial) => serial.hashes.settle_hidden_class(env, &decode_utf8(file.name), loader, define),
        None => define(),
    };
    if let Some((name, class)) = name.zip(call.returned(defined)) {
        agent.generated.add(env, agent.jvmti.class_name(class), name, class);
    }
    defined
}

/// The class behind one of the program's method references may make or look at a weak reference.
fn probe_lambda(call: &NativeCall, loader: Object, file: &ClassFile) -> Option<Vec<u8>> {
    let agent = agent();
    let is_wanted = agent.plan.serves_inputs && !agent.java().origins.is_jdk_loader(call.env, loader);
    is_wanted.then(|| jdk::probe_references(file).ok())??
}
