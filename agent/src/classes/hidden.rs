//! Hidden and anonymous classes, which the JVM defines without calling the class file hook.

use wiretap_bytecode::{ClassFile, decode_utf8};

use super::{origins, rewrite};
use crate::agent;
use crate::jvm::{Argument, NativeCall, Object};
use crate::wiretaps::jdk;

/// Wraps `ClassLoader.defineClass0`.
pub fn define_hidden(call: &NativeCall) -> i64 {
    const LOADER: usize = 1;
    const BYTES: usize = 4;
    const FLAGS: usize = 9;
    const HIDDEN: i64 = 2;
    let env = call.env;
    let range = call.number(BYTES + 1) as usize..(call.number(BYTES + 1) + call.number(BYTES + 2)) as usize;
    let changed = || {
        let loader = call.object(LOADER).filter(|_| agent().java.get().is_some())?;
        let bytes = env.with_bytes(call.object(BYTES)?, |bytes| bytes.get(range).map(<[u8]>::to_vec))??;
        let file = ClassFile::parse(&bytes).ok()?;
        let changed = match origins::is_generated_by_jdk(&file) {
            true => probe_lambda(call, loader, &file)?,
            false => rewrite(env, Some(loader), &file, &bytes, call.number(FLAGS) & HIDDEN != 0)?,
        };
        Some((env.new_bytes(&changed)?, changed.len() as i32))
    };
    match changed() {
        Some((bytes, length)) => call.proceed_with(&[
            (BYTES, Argument::Object(Some(bytes))),
            (BYTES + 1, Argument::Int(0)),
            (BYTES + 2, Argument::Int(length)),
        ]),
        None => call.proceed(),
    }
}

/// Wraps `Unsafe.defineAnonymousClass`, whose caller may replace constants by their index.
pub fn define_anonymous(call: &NativeCall) -> i64 {
    const HOST: usize = 1;
    const BYTES: usize = 2;
    let (env, agent) = (call.env, agent());
    let changed = || {
        let loader = agent.jvmti.loader_of(env, call.object(HOST).filter(|_| agent.java.get().is_some())?)?;
        let bytes = env.with_bytes(call.object(BYTES)?, |bytes| bytes.to_vec())?;
        let file = ClassFile::parse(&bytes).ok()?;
        if origins::is_generated_by_jdk(&file) {
            return env.new_bytes(&probe_lambda(call, loader, &file)?);
        }
        if agent.java().origins.of(env, Some(loader), &file).is_program {
            agent.output.skip(decode_utf8(file.name), "defined by Unsafe.defineAnonymousClass");
        }
        None
    };
    match changed() {
        Some(bytes) => call.proceed_with(&[(BYTES, Argument::Object(Some(bytes)))]),
        None => call.proceed(),
    }
}

/// The class behind one of the program's method references may make or look at a weak reference.
fn probe_lambda(call: &NativeCall, loader: Object, file: &ClassFile) -> Option<Vec<u8>> {
    let agent = agent();
    let is_wanted = agent.plan.serves_inputs && !agent.java().origins.is_jdk_loader(call.env, loader);
    is_wanted.then(|| jdk::probe_references(file).ok())??
}
