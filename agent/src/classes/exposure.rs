//! Notes the classes whose fields can be written without an event, so that `check` knows what it can prove.
//!
//! Reflection, serialisation, field updaters and `Unsafe` all start from `Class.getDeclaredFields0`, and
//! handles from `MethodHandleNatives.resolve`.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_history::Note;

use crate::agent;
use crate::jvm::{Env, Field, Global, NativeCall, Object};

fn expose(env: Env, class: Object) {
    static EXPOSED: Mutex<Option<FxHashSet<String>>> = Mutex::new(None);
    let agent = agent();
    if agent.java.get().is_none() || agent.jvmti.loader_of(env, class).is_none() {
        return;
    }
    let mut name = agent.jvmti.class_name(class);
    // The JVM appends an address to a hidden class's name.
    name.truncate(name.find('.').unwrap_or(name.len()));
    if EXPOSED.lock().get_or_insert_default().insert(name.clone()) {
        agent.output.note(&Note::ExposedClass(name));
    }
}

/// Wraps `Class.getDeclaredFields0`.
pub fn fields_listed(call: &NativeCall) -> i64 {
    expose(call.env, call.receiver());
    call.proceed()
}

/// Wraps `MethodHandleNatives.resolve`.
pub fn member_resolved(call: &NativeCall) -> i64 {
    const IS_FIELD: i32 = 0x40000;
    static FIELDS: OnceLock<Option<(Field<i32>, Field<Global>)>> = OnceLock::new();

    let env = call.env;
    let result = call.proceed();
    env.despite_exception(|| {
        let member = call.object(1)?;
        let find = || {
            let class = env.class_of(member);
            Some((env.field(class, c"flags", c"I")?, env.field(class, c"clazz", c"Ljava/lang/Class;")?))
        };
        // Resolution has replaced the named class by the declaring one.
        let (flags, class) = FIELDS.get_or_init(find).as_ref()?;
        (flags.get(env, member) & IS_FIELD != 0)
            .then(|| class.get(env, member))?
            .map(|class| expose(env, class))
    });
    result
}
