//! Names of hidden classes, such as lambdas', that are the same in every replay.
//!
//! The JVM ends such a name with an address. `Class.getName` and stack traces take it from a cache in the `Class`,
//! so that is filled first, with a name of the same form.

use crate::agent;
use crate::jvm::{Env, Global, Object};

/// Names a class that has just been loaded, after its hash and its place among its namesakes.
pub fn settle(env: Env, class: Object, hash: i32, place: u64) -> Option<()> {
    let name = repeatable(&agent().jvmti.class_name(class), hash, place)?;
    let cache = env.field::<Global>(env.class_of(class), c"name", c"Ljava/lang/String;")?;
    cache.set(env, class, Some(env.new_text(&name)?));
    Some(())
}

/// `internal` is JVMTI's name. `None` if that is not a hidden class's.
fn repeatable(internal: &str, hash: i32, place: u64) -> Option<String> {
    let (stem, suffix) = internal.rsplit_once(['.', '/']).filter(|_| !internal.starts_with('['))?;
    let suffix = match suffix.strip_prefix("0x") {
        Some(_) => format!("0x{:016x}", place << 32 | hash as u64),
        // JDK 8 has the class's identity hash there.
        None => suffix.parse::<u32>().ok().map(|_| hash.to_string())?,
    };
    // Up to JDK 20 lambdas are numbered as they are linked, those of class loading among them.
    let stem = match stem.rsplit_once("$$Lambda$") {
        Some((host, _)) => format!("{host}$$Lambda${place}"),
        None => stem.into(),
    };
    Some(format!("{}/{suffix}", stem.replace('/', ".")))
}

#[cfg(test)]
mod tests {
    use super::repeatable;

    #[test]
    fn a_name_keeps_the_form_of_its_release() {
        for (internal, name) in [
            ("a/B$$Lambda$9/1418481495", Some("a.B$$Lambda$2/255")),
            ("a/B$$Lambda$9/0x0000000840060840", Some("a.B$$Lambda$2/0x00000002000000ff")),
            ("a/B$$Lambda.0x00007fa4b4001c20", Some("a.B$$Lambda/0x00000002000000ff")),
            ("a/B$$Lambda$1", None),
            ("[La/B$$Lambda.0x00007fa4b4001c20;", None),
        ] {
            assert_eq!(repeatable(internal, 255, 2).as_deref(), name);
        }
    }
}
