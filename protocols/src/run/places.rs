//! Ties a history's sites and methods to the classes on the class path.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wiretap_bytecode::MemberRef;
use wiretap_bytecode::access::{ABSTRACT, ENUM};
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::{Class, Method};
use wiretap_history::{MethodId, Names, Operation, SiteId};

use crate::catalogue::is_forwarder;
use crate::ready::{self, Factory};
use crate::{Catalogue, Protocol, Unchecked};

/// Each answer is worked out once.
pub struct Places<'a> {
    catalogue: &'a Catalogue,
    pub names: &'a Names,
    calls: Memo<Option<CallSite<'a>>>,
    methods: Memo<Option<Entered<'a>>>,
    allocations: Memo<Option<(Class, Protocol)>>,
    constants: Memo<Option<&'a str>>,
    handlers: Memo<Rc<[u16]>>,
    counted: FxHashMap<(Protocol, Method), bool>,
}

#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub name: &'a str,
    pub named: MemberRef<'a>,
    pub owner: Option<Class>,
    pub protocol: Option<Protocol>,
    pub resolved: Option<Method>,
    /// The descriptor of the result, if the method is on the class path.
    pub result: &'static [u8],
    /// Whether the receiver could be a lambda.
    pub is_functional: bool,
    /// With the class and protocol of what it makes.
    pub factory: Option<(Factory, Class, Protocol)>,
}

#[derive(Clone, Copy)]
pub struct Entered<'a> {
    pub method: Method,
    pub name: &'a str,
    pub result: &'static [u8],
    pub protocol: Option<Protocol>,
}

/// A table by site or method.
struct Memo<T>(Vec<Option<T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&mut self, id: u32, compute: impl FnOnce() -> T) -> T {
        if let Some(Some(known)) = self.0.get(id as usize) {
            return known.clone();
        }
        self.0.resize(self.0.len().max(id as usize + 1), None);
        self.0[id as usize].insert(compute()).clone()
    }
}

impl<'a> Places<'a> {
    pub fn new(catalogue: &'a Catalogue, names: &'a Names) -> Self {
        let (calls, methods, allocations, constants, handlers, counted) = Default::default();
        Self { catalogue, names, calls, methods, allocations, constants, handlers, counted }
    }

    pub fn call(&mut self, site: SiteId) -> Option<CallSite<'a>> {
        let (catalogue, found) = (self.catalogue, self.names);
        self.calls.get(site, || {
            let (class, site) = found.site(site)?;
            let (Operation::Call(callee) | Operation::SuperCall(callee)) = site.operation else {
                return None;
            };
            let [owner, name, descriptor] =
                [callee.owner, callee.name, callee.descriptor].map(|it| class.text(it));
            let named = MemberRef {
                owner: owner.as_bytes(),
                name: name.as_bytes(),
                descriptor: descriptor.as_bytes(),
            };
            let owner = catalogue.classes().load(named.owner).ok();
            let resolved = owner.and_then(|owner| owner.resolve_method(named.name, named.descriptor));
            let result = resolved.map_or(&b"V"[..], result_of);
            let made = |factory| {
                let class = catalogue.classes().load(result.strip_prefix(b"L")?.strip_suffix(b";")?).ok()?;
                Some((factory, class, catalogue.protocol(class)?))
            };
            Some(CallSite {
                name,
                named,
                owner,
                protocol: owner.and_then(|owner| catalogue.protocol(owner)),
                resolved,
                result,
                is_functional: resolved.is_some_and(is_functional),
                factory: owner.and_then(|owner| ready::factory(owner, named.name)).and_then(made),
            })
        })
    }

    pub fn method(&mut self, id: MethodId) -> Option<Entered<'a>> {
        let (catalogue, names) = (self.catalogue, self.names);
        self.methods.get(id, || {
            let (class, member) = names.method(id)?;
            let (name, descriptor) = (class.text(member.name), class.text(member.descriptor));
            let method = catalogue
                .classes()
                .load(class.name().as_bytes())
                .ok()?
                .method(name.as_bytes(), descriptor.as_bytes())?;
            Some(Entered {
                method,
                name,
                result: result_of(method),
                protocol: catalogue.protocol(method.class),
            })
        })
    }

    /// What a `new` makes, if that has a protocol.
    pub fn allocated(&mut self, site: SiteId) -> Option<(Class, Protocol)> {
        let (catalogue, names) = (self.catalogue, self.names);
        self.allocations.get(site, || {
            let (class, site) = names.site(site)?;
            let Operation::Allocate(name) = site.operation else { return None };
            let made = catalogue.classes().load(class.text(name).as_bytes()).ok()?;
            Some((made, catalogue.protocol(made)?))
        })
    }

    /// The name of the enum constant that a site writes.
    pub fn enum_constant(&mut self, site: SiteId) -> Option<&'a str> {
        let names = self.names;
        self.constants.get(site, || {
            let (class, field) = names.field(names.field_of(site)?)?;
            (field.access & ENUM != 0).then(|| class.text(field.name))
        })
    }

    /// The offsets of the handlers that cover a site.
    pub fn handlers(&mut self, site: SiteId) -> Rc<[u16]> {
        let method = self.names.method_of(site).and_then(|method| self.method(method));
        let names = self.names;
        self.handlers.get(site, || {
            let offset = names.site(site).map_or(0, |(_, site)| site.offset as u32);
            let handlers =
                method.and_then(|it| it.method.code().ok()?).map_or(Vec::new(), |code| code.handlers);
            handlers.iter().filter(|handler| handler.covers(offset)).map(|handler| handler.handler).collect()
        })
    }

    pub fn counts(&mut self, protocol: Protocol, method: Method) -> bool {
        *self.counted.entry((protocol, method)).or_insert_with(|| protocol.counts(method))
    }

    /// The classes that ran, but whose protocols cannot be known.
    pub fn unchecked(&self) -> Vec<Unchecked> {
        let ran =
            self.names.classes().iter().filter(|class| class.traced && !class.name().contains("$Proxy"));
        let names = ran.map(|class| class.name().as_bytes()).filter(|name| !self.catalogue.is_ignored(name));
        let faults = names.filter_map(|name| self.catalogue.classes().load(name).err());
        faults.map(|fault| Unchecked { at: None, reason: fault.to_string() }).collect()
    }
}

/// Whether call chains show a site. If not, its caller is blamed.
pub fn is_shown(names: &Names, site: SiteId) -> bool {
    let method = names.method_of(site).and_then(|method| names.method(method));
    method.is_some_and(|(class, method)| !is_forwarder(method.access, class.text(method.name).as_bytes()))
}

fn result_of(method: Method) -> &'static [u8] {
    Signature::parse(method.descriptor).map_or(b"V", |signature| signature.result)
}

fn is_functional(method: Method) -> bool {
    let mut others = method.class.methods().filter(|&other| other != method && other.name != b"equals");
    method.class.is_interface() && method.is(ABSTRACT) && !others.any(|other| other.is(ABSTRACT))
}
