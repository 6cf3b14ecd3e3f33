//! What the detector needs to know about each method, instruction and field, worked out once.

use wiretap_bytecode::access;
use wiretap_history::{Class, FieldId, MethodId, Names, Operation, SiteId, ValueType};

use super::libraries;

/// How a read that gives an object helps to name it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Naming {
    /// Not at all: the field is a cursor's, or holds what a closure captured.
    #[default]
    None,
    /// The program declares the field.
    Named,
    /// It is an element, or part of a library's collection.
    Inner,
}

#[derive(Clone, Copy, Default)]
pub struct SiteFacts {
    /// The instruction is in a class that is not traced.
    pub is_in_jdk: bool,
    /// It accesses an element that is a reference.
    pub gives_object: bool,
    /// The instruction could be scanning a structure.
    pub may_scan: bool,
    /// A library's objects that are made during this call belong to the caller.
    pub may_return_collection: bool,
    pub naming: Naming,
    /// The field that it accesses, if that could hold a part of a structure.
    pub field: Option<FieldId>,
}

/// A field's declared type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    OwnClass,
    Anything,
    Other,
}

#[derive(Clone, Copy)]
pub struct FieldFacts {
    pub holds: Holds,
    /// The same for all the fields of a class.
    pub class: u32,
    /// It leads from a node to others of its kind. Its type may say so, or else a run shows it.
    pub is_link: bool,
    /// How often it has been read. It wraps.
    pub reads: u32,
}

pub struct Program<'a> {
    pub names: &'a Names,
    pub fields: Vec<FieldFacts>,
    is_library: Vec<bool>,
    sites: Vec<Option<SiteFacts>>,
}

impl<'a> Program<'a> {
    pub fn new(names: &'a Names) -> Self {
        let (mut fields, mut is_library, mut sites) = (Vec::new(), Vec::new(), 0);
        for (number, class) in (0..).zip(names.classes()) {
            fields.extend(class.fields.iter().map(|field| {
                let named =
                    class.text(field.descriptor).strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
                let holds = match named {
                    Some("java/lang/Object") => Holds::Anything,
                    Some(name) if name == class.name() => Holds::OwnClass,
                    _ => Holds::Other,
                };
                FieldFacts { holds, class: number, is_link: holds == Holds::OwnClass, reads: 0 }
            }));
            is_library.resize(is_library.len() + class.methods.len(), is_library_class(class));
            sites += class.sites.len();
        }
        Program { names, fields, is_library, sites: vec![None; sites] }
    }

    #[inline]
    pub fn is_library(&self, method: MethodId) -> bool {
        self.is_library.get(method as usize).is_none_or(|&is_library| is_library)
    }

    #[inline]
    pub fn site(&mut self, site: SiteId) -> SiteFacts {
        match self.sites.get(site as usize) {
            Some(&Some(facts)) => facts,
            Some(None) => {
                let facts = self.study(site).unwrap_or_default();
                *self.sites[site as usize].insert(facts)
            }
            None => SiteFacts::default(),
        }
    }

    /// Whether the instruction is the whole of a getter that a compiler wrote, whose line is only a declaration.
    pub fn is_in_accessor(&self, site: SiteId) -> bool {
        self.names.site(site).is_some_and(|(class, site)| {
            let (Operation::Field(field), Some(method)) =
                (site.operation, class.methods.get(usize::from(site.method)))
            else {
                return false;
            };
            let (name, field) = (class.text(method.name), class.text(field.name));
            let is_getter = name == field
                || name.strip_prefix("get").is_some_and(|rest| rest.eq_ignore_ascii_case(field));
            let is_by_hand = class.text(class.source_file).ends_with(".java");
            site.offset == 1 && (is_getter && !is_by_hand || name.starts_with("access$"))
        })
    }

    #[cold]
    fn study(&self, id: SiteId) -> Option<SiteFacts> {
        let (class, site) = self.names.site(id)?;
        let method = class.text(class.methods.get(usize::from(site.method))?.name);
        let copies_constants = method == "values" && class.text(class.superclass) == "java/lang/Enum";
        let may_scan = !copies_constants && !libraries::is_search(class.name(), method);
        let facts = SiteFacts { is_in_jdk: !class.traced, may_scan, ..SiteFacts::default() };
        Some(match site.operation {
            Operation::Element(value) => {
                SiteFacts { gives_object: value == ValueType::Reference, naming: Naming::Inner, ..facts }
            }
            Operation::Call(callee) => {
                let may_return_collection = libraries::may_return_collection(class.text(callee.descriptor));
                SiteFacts { may_return_collection, ..facts }
            }
            Operation::Field(named) => {
                let descriptor = class.text(named.descriptor);
                if !descriptor.starts_with(['L', '[']) || descriptor == "Ljava/lang/String;" {
                    return None;
                }
                let field = self.names.field_of(id).filter(|&field| (field as usize) < self.fields.len())?;
                SiteFacts { naming: self.naming_of(field)?, field: Some(field), ..facts }
            }
            _ => facts,
        })
    }

    fn naming_of(&self, field: FieldId) -> Option<Naming> {
        let (class, field) = self.names.field(field)?;
        let is_captured = field.access & access::SYNTHETIC != 0 || class.name().contains("$anonfun$");
        Some(match is_library_class(class) {
            _ if is_captured => Naming::None,
            true if field.access & access::STATIC != 0 || libraries::is_cursor(class.name()) => Naming::None,
            true => Naming::Inner,
            false => Naming::Named,
        })
    }
}

fn is_library_class(class: &Class) -> bool {
    !class.traced || libraries::is_library(class.name())
}
