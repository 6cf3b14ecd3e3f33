//! What users can ask for as classes load: copies of them, a check of the rewriting, and a list.

use std::io::{self, Write};
use std::path::Path;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_bytecode::{ClassFile, Construction};
use wiretap_recorders::Folder;

use crate::jvm::Env;
use crate::options::ClassOptions;
use crate::{agent, tell};

#[derive(Default)]
pub struct Inspection {
    rewritten: Option<Copies>,
    generated: Option<Copies>,
    verifies: bool,
    is_verbose: bool,
}

/// A folder of class files. Of two classes with one name, it gets the first.
struct Copies {
    folder: Folder,
    saved: Mutex<FxHashSet<String>>,
}

impl Inspection {
    pub fn new(options: &ClassOptions, output: &Folder) -> io::Result<Inspection> {
        let copies = |path: &Path| {
            io::Result::Ok(Copies { folder: output.within("", Some(path))?, saved: Mutex::default() })
        };
        Ok(Inspection {
            rewritten: options.rewritten_folder.as_deref().map(copies).transpose()?,
            generated: options.generated_folder.as_deref().map(copies).transpose()?,
            verifies: options.verifies,
            is_verbose: options.is_verbose,
        })
    }

    pub fn rewritten(&self, name: &str, original: &[u8], bytes: &[u8]) {
        self.rewritten.as_ref().inspect(|copies| copies.save(name, bytes));
        if self.is_verbose {
            tell(format!("rewrote {}: {} bytes, from {}", name.escape_debug(), bytes.len(), original.len()));
        }
        if let Some(Err(error)) = self.verifies.then(|| verify(bytes)) {
            tell(format!("the rewritten class {} fails its check: {error}", name.escape_debug()));
        }
    }

    pub fn saves_generated(&self) -> bool {
        self.generated.is_some()
    }

    /// Saves a class that is being defined, unless one of the JDK's loaders has just read it from a file.
    pub fn defined(&self, env: Env, name: &str, bytes: &[u8]) {
        self.generated
            .as_ref()
            .filter(|_| !is_defining_from_file(env))
            .inspect(|copies| copies.save(name, bytes));
    }
}

fn is_defining_from_file(env: Env) -> bool {
    const READERS: [&str; 3] =
        ["java/net/URLClassLoader", "jdk/internal/loader/BuiltinClassLoader", "jdk/internal/loader/Loader"];
    let jvmti = agent().jvmti;
    let defining = jvmti
        .stack(None, 6)
        .into_iter()
        .take_while(|&method| jvmti.method_name(method).0.starts_with("defineClass"));
    defining
        .filter_map(|method| jvmti.declaring_class(env, method))
        .any(|class| READERS.contains(&&*jvmti.class_name(class)))
}

/// Decodes every method, and follows its stack and its objects under construction along every path.
fn verify(bytes: &[u8]) -> wiretap_bytecode::Result<()> {
    let file = ClassFile::parse(bytes)?;
    for method in &file.methods {
        if let Some(code) = file.code(method)? {
            Construction::analyse(&file, method, &code, &code.instructions()?)?;
        }
    }
    Ok(())
}

impl Copies {
    fn save(&self, name: &str, bytes: &[u8]) {
        // The JVM has yet to refuse a name that would lead out of the folder.
        let is_valid = name.split('/').all(|part| !part.is_empty() && !part.contains(['.', '\n']));
        let mut saved = self.saved.lock();
        if is_valid && saved.insert(name.into()) {
            let written = name
                .match_indices('/')
                .try_for_each(|(end, _)| self.folder.create_directory(&name[..end]))
                .and_then(|()| self.folder.create(&format!("{name}.class"))?.write_all(bytes));
            written.unwrap_or_else(|error| agent().output.skip(name, format!("no copy was saved: {error}")));
        }
    }
}
