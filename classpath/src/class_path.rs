//! Loading classes by name.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_bytecode::{ClassFile, MemberRef, decode_utf8};

use crate::root::{Root, jars_in};
use crate::{Class, Error, Field, Jdk, Method, Origin, Result};

/// The longest chain of supertypes.
const MAX_DEPTH: usize = 256;

const OBJECT: &[u8] = b"java/lang/Object";

/// The JDK's classes, and then a program's. Threads can share it.
pub struct ClassPath {
    roots: Vec<Root>,
    loaded: RwLock<FxHashMap<Box<[u8]>, Result<Class>>>,
    count: AtomicU32,
}

impl ClassPath {
    /// Opens a class path as `java` reads it: folders, jars and `folder/*`, separated by colons, and whatever
    /// the jars' manifests add. Unlike `java`, it refuses an entry that does not exist.
    pub fn open(path: &OsStr, jdk: Option<Jdk>) -> Result<Self> {
        Self::of(env::split_paths(path), jdk)
    }

    /// Like [`open`](Self::open), with the entries apart. With none, there is only the JDK.
    pub fn of(entries: impl IntoIterator<Item = PathBuf>, jdk: Option<Jdk>) -> Result<Self> {
        let release = jdk.as_ref().map_or(8, |jdk| jdk.release);
        let boot = jdk.into_iter().flat_map(|jdk| jdk.roots);
        let mut roots: Vec<_> = boot.map(|path| Root::new(path, Origin::Jdk, release)).collect();
        let mut seen = FxHashSet::default();
        let mut named = Vec::new();
        for entry in entries {
            for path in expand(entry)? {
                if seen.insert(path.canonicalize().map_err(|error| Error::unreadable(&path, error))?) {
                    named.push(Root::new(path, Origin::Named, release));
                }
            }
        }
        // A jar's dependencies come right after it.
        named.reverse();
        while let Some(root) = named.pop() {
            let dependencies = match root.attribute("Class-Path") {
                Err(_) if root.origin == Origin::Dependency => continue,
                dependencies => dependencies?.unwrap_or_default(),
            };
            let real = root.path.canonicalize().unwrap_or_default();
            for dependency in dependencies.split_whitespace().rev() {
                let path = real.with_file_name("").join(dependency.trim_start_matches("file:"));
                if path.canonicalize().is_ok_and(|real| seen.insert(real)) {
                    named.push(Root::new(path, Origin::Dependency, release));
                }
            }
            roots.push(root);
        }
        Ok(Self { roots, loaded: RwLock::default(), count: AtomicU32::new(0) })
    }

    /// The class called `name`, such as `java/lang/String`, with its supertypes.
    pub fn load(&self, name: &[u8]) -> Result<Class> {
        self.load_below(name, &mut Vec::new())
    }

    /// Adds a class that the tool brings along, as if it were the JDK's.
    pub fn add_to_jdk(&self, bytes: &'static [u8]) -> Result<Class> {
        let file = ClassFile::parse(bytes)
            .map_err(|fault| Error::Malformed { name: "a built-in class".into(), fault })?;
        let name = file.name;
        let class = self.link(file, Origin::Jdk, &mut Vec::new());
        self.loaded.write().entry(name.into()).or_insert(class).clone()
    }

    /// The method that an instruction names, if its class has one. An array has the methods of `Object`.
    pub fn method(&self, named: MemberRef) -> Result<Option<Method>> {
        let owner = if named.owner.starts_with(b"[") { OBJECT } else { named.owner };
        Ok(self.load(owner)?.resolve_method(named.name, named.descriptor))
    }

    /// The field that an instruction names, if its class has one.
    pub fn field(&self, named: MemberRef) -> Result<Option<Field>> {
        Ok(self.load(named.owner)?.resolve_field(named.name, named.descriptor))
    }

    /// Whether `checkcast` lets an object of one type pass as another. Both are named as in a constant pool:
    /// `java/lang/String`, `[I` or `[Ljava/lang/String;`.
    pub fn is_assignable(&self, mut from: &[u8], mut to: &[u8]) -> Result<bool> {
        while from != to {
            match (from, to) {
                ([b'[', from_element @ ..], [b'[', to_element @ ..]) => {
                    let (Some(a), Some(b)) = (reference(from_element), reference(to_element)) else {
                        return Ok(false);
                    };
                    (from, to) = (a, b);
                }
                ([b'[', ..], _) => {
                    return Ok(matches!(to, OBJECT | b"java/lang/Cloneable" | b"java/io/Serializable"));
                }
                _ => return Ok(to == OBJECT || self.load(from)?.inherits(to)),
            }
        }
        Ok(true)
    }

    /// The names of the classes in the entries that were named, sorted. This reads every folder.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for root in self.roots.iter().filter(|root| root.origin == Origin::Named) {
            let files = root.files()?;
            let classes = files.iter().filter_map(|file| file.strip_suffix(".class"));
            let real =
                classes.filter(|name| !name.starts_with("META-INF/") && !name.ends_with("module-info"));
            names.extend(real.map(String::from));
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The class that the first jar with a `Main-Class` names.
    pub fn main_class(&self) -> Option<&str> {
        let mut named = self.roots.iter().filter(|root| root.origin == Origin::Named);
        named.find_map(|root| root.attribute("Main-Class").ok().flatten())
    }

    fn load_below(&self, name: &[u8], subtypes: &mut Vec<&'static [u8]>) -> Result<Class> {
        if let Some(known) = self.loaded.read().get(name) {
            return known.clone();
        }
        if subtypes.contains(&name) || subtypes.len() > MAX_DEPTH {
            return Err(Error::Circular { name: decode_utf8(name).into(), limit: MAX_DEPTH });
        }
        let class = self.define(name, subtypes);
        // Of two threads that load a class at once, the first to get here wins.
        self.loaded.write().entry(name.into()).or_insert(class).clone()
    }

    fn define(&self, name: &[u8], subtypes: &mut Vec<&'static [u8]>) -> Result<Class> {
        let text = decode_utf8(name);
        let (bytes, origin) = self.read(&text)?;
        let file = ClassFile::parse(bytes.leak())
            .map_err(|fault| Error::Malformed { name: text.to_string(), fault })?;
        if file.name != name {
            return Err(Error::WrongName { name: text.into(), found: decode_utf8(file.name).into() });
        }
        self.link(file, origin, subtypes)
    }

    fn link(
        &self,
        file: ClassFile<'static>,
        origin: Origin,
        subtypes: &mut Vec<&'static [u8]>,
    ) -> Result<Class> {
        subtypes.push(file.name);
        let supertypes = file.superclass.iter().chain(&file.interfaces);
        let supertypes = supertypes.map(|name| match self.load_below(name, subtypes) {
            Err(Error::NotFound { .. }) => Ok(None),
            loaded => loaded.map(Some),
        });
        let supertypes: Result<Vec<_>> = supertypes.collect();
        subtypes.pop();
        Ok(Class::new(self.count.fetch_add(1, Ordering::Relaxed), file, origin, &supertypes?))
    }

    fn read(&self, name: &str) -> Result<(Vec<u8>, Origin)> {
        // No class has such a name, and it could lead out of a folder.
        if !name.contains(['.', '\0']) && !name.starts_with(['/', '[']) {
            let file = format!("{name}.class");
            for root in &self.roots {
                if let Some(bytes) = root.read(&file)? {
                    return Ok((bytes, root.origin));
                }
            }
        }
        Err(Error::NotFound { name: name.into() })
    }
}

/// The entries that one entry of a class path stands for.
fn expand(entry: PathBuf) -> Result<Vec<PathBuf>> {
    let entry = if entry.as_os_str().is_empty() { ".".into() } else { entry };
    if !entry.ends_with("*") {
        return Ok(vec![entry]);
    }
    let folder = Path::new(".").join(entry.with_file_name(""));
    jars_in(&folder).map_err(|error| Error::unreadable(&folder, error))
}

/// The name of the class or array that a descriptor stands for.
fn reference(descriptor: &[u8]) -> Option<&[u8]> {
    match descriptor {
        [b'L', name @ .., b';'] => Some(name),
        [b'[', ..] => Some(descriptor),
        _ => None,
    }
}
