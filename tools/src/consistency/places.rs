//! What each site accesses: where the heap keeps it, and whether untraced code can write it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_bytecode::access::STATIC;
use wiretap_history::{Class, FieldId, Member, Names, Note, Operation, SiteId, ValueType};

use super::heap::{GROUP_FIELDS, Group, Slot, Width};
use crate::subject::{Field, field_type};

/// Why a field can change without an event.
#[derive(Clone, Copy, Debug)]
pub enum Excuse {
    UntracedClass,
    ExposedClass,
    UnrecordedWrite,
}

/// A field, apart from the object that has it.
#[derive(Clone, Copy, Debug)]
pub struct FieldPlace {
    pub group: Group,
    pub slot: Slot,
    pub of_type: ValueType,
    pub excuse: Option<Excuse>,
}

/// The room for a value. References are shortened to fit a word.
#[inline]
pub fn width(of_type: ValueType) -> Width {
    match of_type {
        ValueType::Boolean | ValueType::Byte => Width::Byte,
        ValueType::Char | ValueType::Short => Width::Half,
        ValueType::Int | ValueType::Float | ValueType::Reference => Width::Word,
        ValueType::Long | ValueType::Double => Width::Double,
    }
}

/// Tables by site. A field is resolved when its site first runs, which most sites never do.
pub struct Places<'a> {
    names: &'a Names,
    exposed_classes: FxHashSet<String>,
    written_unrecorded: FxHashSet<FieldId>,
    elements: Vec<Option<(ValueType, Width)>>,
    fields: Vec<Option<FieldPlace>>,
    declared: FxHashMap<FieldId, FieldPlace>,
    /// The fields whose declaration is unknown, by their spelling.
    unresolved: FxHashMap<String, FieldPlace>,
    groups: u32,
}

impl<'a> Places<'a> {
    pub fn new(names: &'a Names, notes: &[Note]) -> Places<'a> {
        let sites = names.classes().iter().flat_map(|class| &class.sites);
        let elements = Vec::from_iter(sites.map(|site| match site.operation {
            Operation::Element(of_type) => Some((of_type, width(of_type))),
            _ => None,
        }));
        let (mut exposed_classes, mut written_unrecorded) = (FxHashSet::default(), FxHashSet::default());
        for note in notes {
            match note {
                Note::ExposedClass(name) => exposed_classes.extend([name.clone()]),
                Note::UnrecordedWrite(site) => written_unrecorded.extend(names.field_of(*site)),
                _ => {}
            }
        }
        Places {
            names,
            exposed_classes,
            written_unrecorded,
            fields: vec![None; elements.len()],
            elements,
            declared: FxHashMap::default(),
            unresolved: FxHashMap::default(),
            groups: 0,
        }
    }

    /// The type of the elements accessed at `site`, if any are.
    #[inline]
    pub fn element(&self, site: SiteId) -> Option<(ValueType, Width)> {
        *self.elements.get(site as usize)?
    }

    /// The field accessed at `site`, if one is.
    #[inline]
    pub fn field(&mut self, site: SiteId) -> Option<&FieldPlace> {
        if self.fields.get(site as usize)?.is_none() {
            self.fields[site as usize] = self.resolve(site);
        }
        self.fields[site as usize].as_ref()
    }

    #[cold]
    fn resolve(&mut self, site: SiteId) -> Option<FieldPlace> {
        let Some(id) = self.names.field_of(site) else {
            let Field { name, of_type, .. } = Field::at(site, self.names)?;
            if !self.unresolved.contains_key(&name) {
                let (group, slots) = self.new_group([of_type]);
                let place =
                    FieldPlace { group, slot: slots[0], of_type, excuse: Some(Excuse::UntracedClass) };
                self.unresolved.insert(name.clone(), place);
            }
            return Some(self.unresolved[&name]);
        };
        if !self.declared.contains_key(&id) {
            let (class, field) = self.names.field(id)?;
            self.lay_out(class, field.access & STATIC);
        }
        self.declared.get(&id).copied()
    }

    /// Places all static fields of `class`, or all its others.
    fn lay_out(&mut self, class: &Class, static_flag: u16) {
        let excuse = if !class.traced {
            Some(Excuse::UntracedClass)
        } else if self.exposed_classes.contains(class.name()) || class.methods.iter().any(Member::is_native) {
            Some(Excuse::ExposedClass)
        } else {
            None
        };
        let mut fields: Vec<_> = (class.fields.iter().zip(class.first_field..))
            .filter(|(field, _)| field.access & STATIC == static_flag)
            .filter_map(|(field, id)| Some((id, field_type(class.text(field.descriptor))?)))
            .collect();
        fields.sort_by_key(|&(_, of_type)| Reverse(width(of_type).bytes()));
        for fields in fields.chunks(GROUP_FIELDS) {
            let (group, slots) = self.new_group(fields.iter().map(|&(_, of_type)| of_type));
            for (&(id, of_type), slot) in fields.iter().zip(slots) {
                let excuse =
                    excuse.or(self.written_unrecorded.contains(&id).then_some(Excuse::UnrecordedWrite));
                self.declared.insert(id, FieldPlace { group, slot, of_type, excuse });
            }
        }
    }

    /// Packs fields of these types. They come widest first, which aligns each without padding.
    fn new_group(&mut self, types: impl IntoIterator<Item = ValueType>) -> (Group, Vec<Slot>) {
        let (mut slots, mut bytes) = (Vec::new(), 0);
        for width in types.into_iter().map(width) {
            slots.push(Slot { rank: slots.len() as u8, offset: bytes as u8, width });
            bytes += width.bytes();
        }
        self.groups += 1;
        (Group { number: self.groups - 1, words: bytes.div_ceil(4) as u8 }, slots)
    }
}
