//! What an access at each site means for prediction.

use rustc_hash::FxHashMap;
use wiretap_bytecode::access::{FINAL, STATIC, SYNTHETIC};
use wiretap_history::{Class, FieldId, Member, Names, Operation, SiteId};

use super::collections;

/// Stands for every field whose class is unknown.
const UNKNOWN_FIELD: FieldId = FieldId::MAX / 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Its races are reported.
    Plain,
    /// It only makes a read depend on its write.
    Quiet,
    /// Its reads depend on all earlier writes.
    Volatile,
    /// Its value is there before its object is shared.
    Final,
}

/// A class of the run, by its address in the [`Names`].
pub type ClassKey = usize;

pub fn key_of(class: &Class) -> ClassKey {
    std::ptr::from_ref(class).addr()
}

#[derive(Clone, Copy)]
pub struct Facts {
    pub manner: Manner,
    pub field: FieldId,
    /// One more than the number of the thread that has last been ordered after the field's class's initialiser.
    pub last_user: u32,
}

pub struct Sites<'n> {
    pub names: &'n Names,
    /// By site, once it has been seen.
    facts: Vec<Option<Facts>>,
    /// The location of each site in the JDK, for each of the program's calls that has led to it.
    locations: FxHashMap<(SiteId, SiteId), u32>,
    /// For the ids of a damaged history.
    spare: Option<Facts>,
}

impl<'n> Sites<'n> {
    pub fn new(names: &'n Names) -> Sites<'n> {
        let count = names.classes().iter().map(|class| class.sites.len()).sum();
        Sites { names, facts: vec![None; count], locations: FxHashMap::default(), spare: None }
    }

    #[inline]
    pub fn facts(&mut self, site: SiteId) -> &mut Facts {
        let names = self.names;
        self.facts.get_mut(site as usize).unwrap_or(&mut self.spare).get_or_insert_with(|| learn(names, site))
    }

    /// The program's sites are their own locations.
    pub fn location_inside(&mut self, caller: SiteId, site: SiteId) -> u32 {
        let next = (self.facts.len() + self.locations.len()) as u32;
        *self.locations.entry((caller, site)).or_insert(next)
    }

    /// The class of a static field of the program's.
    pub fn holder_of(&self, field: FieldId) -> Option<&'n Class> {
        let (class, member) = self.names.field(field)?;
        (class.traced && member.access & STATIC != 0).then_some(class)
    }
}

#[cold]
fn learn(names: &Names, id: SiteId) -> Facts {
    let mut facts = Facts { manner: Manner::Quiet, field: UNKNOWN_FIELD, last_user: 0 };
    let Some((class, site)) = names.site(id) else { return facts };
    let is_reported = class.traced || collections::is_unsynchronised(class.name());
    if !matches!(site.operation, Operation::Field(_)) {
        facts.manner = if is_reported { Manner::Plain } else { Manner::Quiet };
    } else if let Some((field, (owner, member))) =
        names.field_of(id).and_then(|it| Some((it, names.field(it)?)))
    {
        facts.field = field;
        facts.manner = match member.access {
            access if access & FINAL != 0 => Manner::Final,
            _ if member.is_volatile() => Manner::Volatile,
            _ if is_reported && !is_cache(owner, member) => Manner::Plain,
            _ => Manner::Quiet,
        };
    }
    facts
}

/// Whether a compiler or the JDK races on this field on purpose.
fn is_cache(owner: &Class, field: &Member) -> bool {
    field.access & (SYNTHETIC | STATIC) == SYNTHETIC | STATIC
        || !owner.traced && collections::is_view(owner.text(field.name))
}
