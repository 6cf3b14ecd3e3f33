//! Classes as they load: whose they are, their ids and names, and the call to the wiretaps.

mod catalog;
pub mod exposure;
pub mod hidden;
mod origins;
mod tables;

use wiretap_bytecode::{ClassFile, decode_utf8};
use wiretap_history::{Class, Kind, Kinds, Member};

pub use self::catalog::Catalog;
pub use self::origins::Origins;
pub use self::tables::Tables;
use crate::jvm::{Env, Jvmti, Object};
use crate::wiretaps::{self, SHIM, jdk};
use crate::{agent, marks};

/// The class file hook of both environments. Returns the bytes to define instead, if any.
pub fn loading(
    jvmti: Jvmti,
    env: Env,
    loader: Option<Object>,
    name: Option<&[u8]>,
    bytes: &[u8],
) -> Option<Vec<u8>> {
    let agent = agent();
    if jvmti != agent.jdk_patcher {
        let file = match ClassFile::parse(bytes) {
            Ok(file) => file,
            // The JVM most likely rejects it too, in its own words.
            Err(error) => {
                agent.output.skip(decode_utf8(name.unwrap_or(b"a class without a name")), error.to_string());
                return None;
            }
        };
        let must_unshare =
            || agent.release >= 24 && loader.is_none() && jdk::calls_patched(agent.plan, &file);
        // Since JDK 24, a class from the JVM's archive may come linked to a method as it was before it was patched.
        // The archive is not used for a class that this hook has returned.
        return rewrite(env, loader, &file, bytes, false).or_else(|| must_unshare().then(|| bytes.to_vec()));
    }
    let name = name.filter(|name| loader.is_none() && jdk::patches(agent.plan, name))?;
    jdk::patch(agent.plan, bytes)
        .map_err(|error| agent.output.skip(decode_utf8(name), error.to_string()))
        .ok()
}

fn rewrite(
    env: Env,
    loader: Option<Object>,
    file: &ClassFile,
    bytes: &[u8],
    is_hidden: bool,
) -> Option<Vec<u8>> {
    let agent = agent();
    let mut origin = env.frame(|env| agent.java().origins.of(env, loader, file));
    // Another agent may hand a class back with its probes in place.
    if origin.is_program && file.pool.names_class(SHIM) {
        return None;
    }
    if is_hidden {
        // Its name means this class only inside it, as if it had a loader to itself.
        origin.loaders.insert(0, agent.java().origins.unused_loader_id());
    }
    let checksum = if origin.is_program { crc32fast::hash(bytes) } else { 0 };
    if let (true, Some(serial)) = (origin.is_program, &agent.serial) {
        serial.check_class(env, &decode_utf8(file.name), checksum);
    }

    let class = Class { loaders: origin.loaders, traced: origin.is_program, checksum, ..Class::default() };
    let (tapped, notes) = agent.catalog.add(class, |class| {
        let tapped = wiretaps::tap(file, class, agent.plan);
        (tapped.class, (tapped.bytes, tapped.notes))
    });
    notes.iter().for_each(|note| agent.output.note(note));
    marks::add_probes(file.name, tapped.as_deref().unwrap_or(bytes)).or(tapped)
}

/// Goes through the classes that were loaded before the agent could see them, and returns those to patch.
///
/// The JDK's are catalogued if field events may need their declarations. The program's are listed as skipped.
pub fn survey_loaded(env: Env<'_>) -> Vec<Object<'_>> {
    let (agent, jvmti) = (agent(), agent().jvmti);
    let needs_fields = agent.plan.kinds.intersects(Kinds::of(&[Kind::ReadField, Kind::WriteField]));
    let mut to_patch = Vec::new();
    for loaded in jvmti.loaded_classes(env) {
        if let Some(serial) = &agent.serial {
            env.frame(|env| serial.hashes.settle_class(env, loaded));
        }
        env.frame(|env| match jvmti.loader_of(env, loaded) {
            Some(loader) if agent.java().origins.is_jdk_loader(env, loader) => {}
            Some(_) => match jvmti.class_name(loaded) {
                name if name.starts_with('[') || name.contains("$$Lambda") => {}
                name => agent.output.skip(name, "loaded before the agent started"),
            },
            None if needs_fields || jdk::patches_any(agent.plan) => {
                let name = jvmti.class_name(loaded);
                if jdk::patches(agent.plan, name.as_bytes()) {
                    to_patch.push(loaded);
                }
                if needs_fields && !name.starts_with('[') {
                    catalog_fields(env, loaded, &name);
                }
            }
            None => {}
        });
    }
    to_patch
}

fn catalog_fields(env: Env, loaded: Object, name: &str) {
    let (agent, jvmti) = (agent(), agent().jvmti);
    let mut class = Class { loaders: vec![0], ..Class::default() };
    class.name = class.add_text(name);
    class.superclass =
        class.add_text(&jvmti.superclass_of(env, loaded).map(|s| jvmti.class_name(s)).unwrap_or_default());
    for (access, name, descriptor) in jvmti.fields_of(loaded).unwrap_or_default() {
        let (name, descriptor) = (class.add_text(&name), class.add_text(&descriptor));
        class.fields.push(Member { access, name, descriptor, line: 0 });
    }
    agent.catalog.add(class, |class| (class, ()));
}
