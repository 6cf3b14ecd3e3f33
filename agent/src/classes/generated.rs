//! Names for the classes that the JDK generates. The JVM's own have counts and addresses, and differ from run to run.

use parking_lot::Mutex;
use wiretap_bytecode::{ClassFile, decode_utf8};

use crate::jvm::{Env, Object, WeakTable};

const LAMBDA: &str = "$$Lambda";

/// The exported name of each such class, by its name in the JVM.
#[derive(Default)]
pub struct GeneratedNames(Mutex<WeakTable<String, String>>);

impl GeneratedNames {
    /// `owner` lives as long as the class does.
    pub fn add(&self, env: Env, in_jvm: String, exported: String, owner: Object) {
        self.0.lock().insert(env, in_jvm, exported, owner);
    }

    /// The name under which tables have a class. A hidden one loses its address.
    pub fn exported_name(&self, in_jvm: &str) -> String {
        self.0.lock().get(in_jvm).cloned().unwrap_or_else(|| match in_jvm.find(LAMBDA) {
            Some(start) if !in_jvm.starts_with('[') => in_jvm[..start + LAMBDA.len()].into(),
            _ => in_jvm.split('.').next().unwrap_or_default().into(),
        })
    }
}

/// A lambda's class is named after its interfaces and the method that it calls, and a proxy's after its interfaces.
pub fn name_for(file: &ClassFile) -> String {
    let (name, mut hasher) = (decode_utf8(file.name), crc32fast::Hasher::new());
    file.interfaces.iter().for_each(|interface| hasher.update(interface));
    if file.superclass == Some(b"java/lang/reflect/Proxy") {
        return format!("$Proxy${:08x}", hasher.finalize());
    }
    let Some(start) = name.find(LAMBDA) else { return name.into() };
    let members = (1..file.pool.len()).filter_map(|index| file.pool.member_ref(index as u16).ok());
    let is_own =
        |owner: &[u8], name: &[u8]| owner == file.name || (owner, name) == (b"java/lang/Object", b"<init>");
    for called in members.filter(|member| !is_own(member.owner, member.name)) {
        [called.owner, called.name, called.descriptor].into_iter().for_each(|part| hasher.update(part));
    }
    format!("{}{LAMBDA}${:08x}", &name[..start], hasher.finalize())
}
