//! Names the places that `Unsafe` knows by their offsets.

use std::iter::successors;

use wiretap_bytecode::access;

use crate::agent;
use crate::jvm::{Env, NativeCall, Object};

/// The first release that aligns an array's elements to their own size, and not to a word.
const TIGHT_ARRAYS: u32 = 23;

/// `WiretapPlaces.locate`.
pub fn locate(call: &NativeCall) -> i64 {
    let (env, jvmti) = (call.env, agent().jvmti);
    let Some(base) = call.object(1) else { return 0 };
    let (class, offset) = (env.class_of(base), call.number(2) as usize);
    let field = match jvmti.class_name(class).as_bytes() {
        [b'[', element, ..] => return array_layout(*element),
        b"java/lang/Class" => field_at(env, base, offset, true),
        _ => successors(Some(class), |&class| jvmti.superclass_of(env, class))
            .find_map(|class| field_at(env, class, offset, false)),
    };
    field.map_or(0, |field| i64::from(field) + 1)
}

fn array_layout(element: u8) -> i64 {
    let is_on = |flag| agent().hotspot().switch(flag) == Some(true);
    let scale = match element {
        b'B' | b'Z' => 0,
        b'C' | b'S' => 1,
        b'I' | b'F' => 2,
        b'L' | b'[' if is_on(c"UseCompressedOops") => 2,
        _ => 3,
    };
    // Padding of less than an element is lost in the division.
    let start = match (is_on(c"UseCompactObjectHeaders"), is_on(c"UseCompressedClassPointers")) {
        (true, _) => 12,
        (_, true) => 16,
        _ if agent().plan.release >= TIGHT_ARRAYS => 20,
        _ => 24,
    };
    start << 8 | scale
}

/// The id of the field that `class` declares at `offset`.
fn field_at(env: Env, class: Object, offset: usize, is_static: bool) -> Option<u32> {
    let (agent, jvmti) = (agent(), agent().jvmti);
    let fields = jvmti.fields_of(class)?;
    let field = fields
        .iter()
        .find(|field| (field.offset, field.access & access::STATIC != 0) == (offset, is_static))?;
    let loader = agent.java().origins.id_of(env, class);
    agent.catalog.with_names(|names| {
        let known =
            names.named(&jvmti.class_name(class)).find(|known| known.loaders.first() == Some(&loader))?;
        let index = known.fields.iter().position(|member| known.text(member.name) == field.name)?;
        Some(known.first_field + index as u32)
    })
}
