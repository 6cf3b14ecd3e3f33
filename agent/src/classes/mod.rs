//! Classes as they load: whose they are, their ids and names, and the call to the wiretaps.

mod catalog;
pub mod exposure;
mod generated;
pub mod hidden;
mod hook;
mod inspection;
mod origins;
mod selection;
mod tables;
mod unloading;

use wiretap_history::{Class, Kind, Kinds, Member};

pub use self::catalog::Catalog;
use self::catalog::Extras;
pub use self::generated::GeneratedNames;
pub use self::hook::{Definition, loading};
pub use self::inspection::Inspection;
pub use self::origins::Origins;
pub use self::selection::Selection;
pub use self::tables::Tables;
pub use self::unloading::Unloaded;
use crate::agent;
use crate::jvm::{Env, Global, Object};
use crate::wiretaps::jdk;

/// Goes through the classes that were loaded before the agent could see them, and returns those to retransform.
///
/// The JDK's are catalogued if field events may need their declarations. The program's are listed as skipped.
pub fn survey_loaded(env: Env) -> Vec<Global> {
    let (agent, jvmti, plan) = (agent(), agent().jvmti, agent().plan);
    let needs_fields = plan.wanted.facts
        || plan.kinds.intersects(Kinds::of(&[Kind::ReadField, Kind::WriteField, Kind::InnerReadField]));
    let needs_names = needs_fields || jdk::patches_any(plan) || plan.selection.traces_jdk();
    let mut to_retransform = Vec::new();
    for loaded in jvmti.loaded_classes(env) {
        if let Some(serial) = &agent.serial {
            env.frame(|env| serial.hashes.settle_class(env, loaded, false));
        }
        env.frame(|env| {
            let loader = jvmti.loader_of(env, loaded);
            let is_jdk = loader.is_none_or(|loader| agent.java().origins.is_jdk_loader(env, loader));
            let name = (needs_names || !is_jdk).then(|| jvmti.class_name(loaded));
            let name = name.filter(|name| !name.starts_with('[') && !name.contains("$$Lambda"))?;
            let is_traced = hook::is_traced(name.as_bytes(), !is_jdk) && jvmti.can_retransform(loaded);
            if is_traced && !is_jdk {
                agent.output.skip(name, "loaded before the agent started");
                return None;
            }
            let is_tapped =
                is_traced || is_jdk && plan.looks_inside(name.as_bytes()) && jvmti.can_retransform(loaded);
            if is_tapped {
                hook::LOADED_EARLY.lock().get_or_insert_default().insert(name.as_bytes().into());
            } else if needs_fields && loader.is_none() {
                catalog_fields(env, loaded, &name);
            }
            (is_tapped || is_jdk && jdk::patches(plan, name.as_bytes()))
                .then(|| to_retransform.push(env.global(loaded)))
        });
    }
    to_retransform
}

fn catalog_fields(env: Env, loaded: Object, name: &str) {
    let (agent, jvmti) = (agent(), agent().jvmti);
    let mut class = Class { loaders: vec![0], ..Class::default() };
    class.name = class.add_text(name);
    class.superclass =
        class.add_text(&jvmti.superclass_of(env, loaded).map(|s| jvmti.class_name(s)).unwrap_or_default());
    for field in jvmti.fields_of(loaded).unwrap_or_default() {
        let (name, descriptor) = (class.add_text(&field.name), class.add_text(&field.descriptor));
        class.fields.push(Member { access: field.access, name, descriptor, line: 0 });
    }
    agent.catalog.add(class, Extras::default(), |class| (class, ()));
}
