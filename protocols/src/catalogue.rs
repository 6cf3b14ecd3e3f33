//! Which protocol each class has, and which calls are steps of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{fmt, ptr};

use anyhow::{Context, Error, Result, anyhow, bail};
use regex_lite::Regex;
use rustc_hash::FxHashMap;
use wiretap_bytecode::access::{BRIDGE, ENUM, STATIC, SYNTHETIC};
use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, Element, decode_utf8};
use wiretap_classpath::{Class, ClassPath, Method, Origin};

use crate::{Automaton, Next, StateId, ready, text};

/// Where protocols are looked for, besides annotations.
#[derive(Debug, Default)]
pub struct Search {
    /// Each may hold `internal/class/Name.protocol`. The first wins.
    pub folders: Vec<PathBuf>,
    /// A file of patterns, one a line, for the internal names of classes that are to be left alone.
    pub ignore_file: Option<PathBuf>,
    /// Whether the JDK's classes have their ready protocols.
    pub jdk_protocols: bool,
}

/// The protocol of a class and of its subclasses. Like classes, protocols live as long as the process.
#[derive(Clone, Copy)]
pub struct Protocol(&'static Declared);

struct Declared {
    class: Class,
    automaton: Automaton,
    is_ready: bool,
    has_try: bool,
    can_be_unfinished: bool,
}

/// The classes of a program, and their protocols. Both are read when first asked for.
pub struct Catalogue {
    classes: ClassPath,
    search: Search,
    ignored: Vec<Regex>,
    declared: RefCell<FxHashMap<Class, Option<Protocol>>>,
    inherited: RefCell<FxHashMap<Class, Option<Protocol>>>,
    warnings: RefCell<BTreeSet<String>>,
    /// The first protocol that could not be read. Its class goes without one until [`Self::finish`].
    fault: RefCell<Option<Error>>,
}

impl Catalogue {
    /// Fails if the file of patterns cannot be read.
    pub fn new(classes: ClassPath, search: Search) -> Result<Self> {
        let ignored = search.ignore_file.as_deref().map(read_patterns).transpose()?.unwrap_or_default();
        let (declared, inherited, warnings, fault) = Default::default();
        Ok(Self { classes, search, ignored, declared, inherited, warnings, fault })
    }

    /// The class path.
    pub fn classes(&self) -> &ClassPath {
        &self.classes
    }

    /// The protocol of `class`: its own, or else the nearest supertype's. A ready one comes last.
    pub fn protocol(&self, class: Class) -> Option<Protocol> {
        *self.inherited.borrow_mut().entry(class).or_insert_with(|| {
            let declared = class.supertypes().filter_map(|supertype| self.declared_by(supertype));
            declared.min_by_key(|protocol| protocol.is_ready())
        })
    }

    /// The warnings about the protocols that were asked for, or an error if one of them is malformed.
    pub fn finish(&self) -> Result<Vec<String>> {
        self.fault.take().map_or_else(|| Ok(self.warnings.take().into_iter().collect()), Err)
    }

    /// The protocols that were asked for and found, by the names of their classes.
    pub fn found(&self) -> Vec<Protocol> {
        let mut found: Vec<_> = self.declared.borrow().values().flatten().copied().collect();
        found.sort_by_key(|protocol| protocol.class().name());
        found
    }

    /// Whether any class could have a protocol. This may read all those on the class path.
    pub fn has_any_protocol(&self) -> Result<bool> {
        let has_one = |name: &String| self.protocol_named(name.as_bytes()).is_some();
        let is_found = self.search.jdk_protocols
            || !self.search.folders.is_empty()
            || self.classes.names()?.iter().any(has_one);
        Ok(is_found || self.fault.borrow().is_some())
    }

    /// Whether any protocol that was asked for is not a ready one.
    pub(crate) fn has_own_protocols(&self) -> bool {
        self.declared.borrow().values().flatten().any(|protocol| !protocol.is_ready())
    }

    pub(crate) fn is_ignored(&self, name: &[u8]) -> bool {
        self.ignored.iter().any(|pattern| pattern.is_match(&decode_utf8(name)))
    }

    /// The protocol of a class by name, unless the class is missing.
    pub(crate) fn protocol_named(&self, name: &[u8]) -> Option<Protocol> {
        self.protocol(self.classes.load(name).ok()?)
    }

    /// The protocol of an open file, in place of the one for streams in general.
    pub(crate) fn for_file(&self, protocol: Protocol) -> Protocol {
        self.protocol_named(ready::FILE_CLASS).filter(|_| protocol.is_ready()).unwrap_or(protocol)
    }

    fn declared_by(&self, class: Class) -> Option<Protocol> {
        *self.declared.borrow_mut().entry(class).or_insert_with(|| {
            self.read(class).unwrap_or_else(|fault| {
                self.fault.borrow_mut().get_or_insert(fault);
                None
            })
        })
    }

    fn read(&self, class: Class) -> Result<Option<Protocol>> {
        if self.is_ignored(class.name()) {
            return Ok(None);
        }
        let file_name = format!("{}.protocol", decode_utf8(class.name()));
        let mut files = self.search.folders.iter().map(|folder| folder.join(&file_name));
        let compile = |text: &str| {
            Automaton::compile(text)
                .map_err(|fault| anyhow!("the protocol of {class} is malformed at {fault}"))
        };
        let (automaton, is_ready) = if let Some(text) = annotated(class)? {
            (compile(&text)?, false)
        } else if let Some(file) = files.find(|file| file.is_file()) {
            (Automaton::read(&file)?, false)
        } else if let Some(text) = ready::text(class.name()).filter(|_| self.search.jdk_protocols) {
            (compile(text)?, true)
        } else {
            return Ok(None);
        };
        if !is_ready {
            self.warn_of_misfits(class, &automaton);
        }
        let can_be_unfinished = automaton.states().any(|state| !automaton.is_finished(state));
        let declared =
            Declared { class, can_be_unfinished, has_try: automaton.has_try(), automaton, is_ready };
        Ok(Some(Protocol(Box::leak(Box::new(declared)))))
    }

    fn warn_of_misfits(&self, class: Class, automaton: &Automaton) {
        let warn = |text| self.warnings.borrow_mut().insert(format!("the protocol of {class} {text}"));
        let mut results = FxHashMap::<_, Vec<_>>::default();
        for method in class.supertypes().flat_map(Class::methods) {
            let result = Signature::parse(method.descriptor).map(|signature| signature.result);
            results.entry(decode_utf8(method.name)).or_default().extend(result);
        }
        for name in
            automaton.methods().filter(|name| class.missing.is_empty() && !results.contains_key(*name))
        {
            warn(format!("names {name}, which is no method of the class"));
        }
        for (name, next) in automaton.states().flat_map(|state| automaton.moves(state)) {
            let (Next::ByResult(arms), Some(results)) = (next, results.get(name)) else { continue };
            for (label, _) in arms {
                if !results.iter().any(|result| self.results(result).iter().any(|it| **it == **label)) {
                    warn(format!("chooses on {label}, which {name} cannot return"));
                }
            }
        }
    }

    /// The names by which a choice knows the values of a type.
    pub(crate) fn results(&self, descriptor: &[u8]) -> Vec<String> {
        match descriptor {
            b"Z" | b"Ljava/lang/Boolean;" => vec!["true".into(), "false".into()],
            [b'L', name @ .., b';'] => {
                let fields = self.classes.load(name).into_iter().flat_map(Class::fields);
                fields.filter(|field| field.is(ENUM)).map(|field| decode_utf8(field.name).into()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Protocol {
    /// The class or interface that declares it.
    pub fn class(self) -> Class {
        self.0.class
    }

    /// Whether it comes with Wiretap.
    pub(crate) fn is_ready(self) -> bool {
        self.0.is_ready
    }

    /// Whether it is the ready protocol of locks, which code must leave as it found them. A call that throws
    /// takes no lock.
    pub(crate) fn is_lock(self) -> bool {
        self.is_ready() && self.class().name() == ready::LOCK_CLASS
    }

    /// Whether the calls that `method` makes on its own receiver are no steps. A subclass of a lock is its client.
    pub(crate) fn is_implemented_by(self, method: Method) -> bool {
        !self.is_lock() || self.restricts(&decode_utf8(method.name))
    }

    pub(crate) fn is_iterator(self) -> bool {
        self.is_ready() && self.class().name() == ready::ITERATOR_CLASS
    }

    pub(crate) fn has_try(self) -> bool {
        self.0.has_try
    }

    pub(crate) fn can_be_unfinished(self) -> bool {
        self.0.can_be_unfinished
    }

    /// The states of an object that is closed along with another.
    pub(crate) fn after_close(self, state: StateId) -> Vec<StateId> {
        self.call(state, "close").map_or(vec![state], Next::all)
    }

    /// Whether running `method` is a step, when other code than the object's own calls it.
    pub(crate) fn counts(self, method: Method) -> bool {
        let is_generated = method.is(SYNTHETIC) && !method.is(BRIDGE);
        let is_objects_own = method.class.file.superclass.is_none();
        let name = decode_utf8(method.name);
        !method.is(STATIC)
            && !name.starts_with('<')
            && !is_generated
            && self.restricts(&name)
            && (!is_objects_own || self.methods().any(|named| named == name))
            && !is_unrestricted(method)
    }
}

/// Whether `code` belongs to the implementation of `class`: it is a supertype, or is nested in one.
pub(crate) fn implements(code: Class, class: Class) -> bool {
    class
        .supertypes()
        .filter(|it| it.origin != Origin::Jdk)
        .any(|supertype| matches!(code.name().strip_prefix(supertype.name()), Some([] | [b'$', ..])))
}

/// Whether a compiler made this method only to pass a call on, so that its lines mean nothing to a reader.
pub(crate) fn is_forwarder(access: u16, name: &[u8]) -> bool {
    access & SYNTHETIC != 0
        && (access & BRIDGE != 0 || name.starts_with(b"access$") || name.ends_with(b"$default"))
}

fn is_unrestricted(method: Method) -> bool {
    let supertypes = method.class.supertypes().filter(|class| class.origin != Origin::Jdk);
    supertypes.filter_map(|class| class.method(method.name, method.descriptor)).any(|declared| {
        let annotations = declared.class.file().annotations_of(&declared).unwrap_or_default();
        annotations.iter().any(|annotation| annotation.simple_name() == b"Unrestricted")
    })
}

fn annotated(class: Class) -> Result<Option<String>> {
    let annotations = class.file().annotations().with_context(|| format!("class {class} is malformed"))?;
    let Some(annotation) = annotations.iter().find(|it| it.simple_name() == b"Protocol") else {
        return Ok(None);
    };
    match annotation.element(b"value") {
        Some(Element::Constant(Constant::String(text))) => Ok(Some(decode_utf8(text).into())),
        _ => bail!("the @Protocol of {class} has no text as its value"),
    }
}

fn read_patterns(file: &Path) -> Result<Vec<Regex>> {
    let text = text::read(file)?;
    let lines = wiretap_text::lines(&text).map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let compile = |(line, number)| {
        Regex::new(&format!("^(?:{line})$")).with_context(|| format!("{}, line {number}", file.display()))
    };
    lines.map(compile).collect()
}

impl Deref for Protocol {
    type Target = Automaton;

    fn deref(&self) -> &Automaton {
        &self.0.automaton
    }
}

impl PartialEq for Protocol {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Protocol {}

impl Hash for Protocol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.class().hash(state);
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.class().fmt(f)
    }
}
