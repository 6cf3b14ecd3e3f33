//! Finds the classes and fields that a user names.

use std::collections::BTreeSet;
use std::iter;

use anyhow::{Result, bail, ensure};
use wiretap_bytecode::access::STATIC;
use wiretap_history::{Class, FieldId, Names, Note, Operation, SiteId};

/// How many names an error lists.
const MOST_LISTED: usize = 8;

/// `a/B$C`, `a.B$C` and `a.B.C` are one name.
fn dotted(name: &str) -> String {
    name.trim().replace(['/', '$'], ".")
}

fn listed(names: BTreeSet<String>) -> String {
    let more = (names.len() > MOST_LISTED).then(|| "...".to_owned());
    names.into_iter().take(MOST_LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

/// The classes with this full name, or else those whose names end so. The program's win over the JDK's.
pub fn classes<'a>(name: &str, names: &'a Names) -> Result<Vec<&'a Class>> {
    let (full, tail) = (dotted(name), format!(".{}", dotted(name)));
    let rank = |class: &Class| match dotted(class.name()) {
        name if name == full => Some(0),
        name if name.ends_with(&tail) => Some(if class.traced { 1 } else { 2 }),
        _ => None,
    };
    let ranked: Vec<_> = names.classes().iter().filter_map(|class| Some((rank(class)?, &**class))).collect();
    let Some(best) = ranked.iter().map(|&(rank, _)| rank).min() else {
        bail!("the run loaded no class named {}", name.trim())
    };
    Ok(ranked.into_iter().filter(|&(rank, _)| rank == best).map(|(_, class)| class).collect())
}

/// The fields that a name means: one for each loader of the class, or more if the name is short.
pub struct FieldChoice<'a> {
    names: &'a Names,
    simple_name: String,
    fields: Vec<(FieldId, &'a Class)>,
}

impl<'a> FieldChoice<'a> {
    /// Reads `Cls.name` or `name`, perhaps with `:descriptor` after it. The class may have inherited the field.
    pub fn new(spelling: &str, names: &'a Names) -> Result<FieldChoice<'a>> {
        let spelling = spelling.trim();
        let (path, descriptor) = spelling.split_once(':').map_or((spelling, None), |(a, b)| (a, Some(b)));
        let (owner, name) = path.rsplit_once(['.', '#']).map_or((None, path), |(a, b)| (Some(a), b));
        let declared_in = |class: &'a Class| {
            let index = class.fields.iter().position(|field| {
                class.text(field.name) == name
                    && descriptor.is_none_or(|it| it == class.text(field.descriptor))
            })?;
            Some((class.first_field.checked_add(index as u32)?, class))
        };
        let fields: Vec<_> = match owner {
            Some(owner) => {
                let owners = classes(owner, names)?;
                let found: Vec<_> =
                    owners.iter().filter_map(|&class| lineage(class, names).find_map(declared_in)).collect();
                let own =
                    owners.iter().flat_map(|class| class.fields.iter().map(|it| class.text(it.name).into()));
                ensure!(
                    !found.is_empty(),
                    "{owner} has no field {name}; it declares: {}",
                    listed(own.collect())
                );
                found
            }
            None => names.classes().iter().filter(|it| it.traced).filter_map(|it| declared_in(it)).collect(),
        };
        ensure!(!fields.is_empty(), "no traced class has a field named {name}");
        Ok(FieldChoice { names, simple_name: name.into(), fields })
    }

    /// The one field's full name, as in `a.B.x`. Fails if the classes have different names.
    pub fn full_name(&self) -> Result<String> {
        let spell = |class: &Class| format!("{}.{}", class.name().replace('/', "."), self.simple_name);
        let spellings: BTreeSet<_> = self.owners().map(spell).collect();
        ensure!(spellings.len() == 1, "several fields have that name: {}", listed(spellings));
        Ok(listed(spellings))
    }

    /// The classes that declare the fields.
    pub fn owners(&self) -> impl Iterator<Item = &'a Class> {
        self.fields.iter().map(|&(_, class)| class)
    }

    /// Whether the fields belong to no object.
    pub fn is_static(&self) -> bool {
        self.fields.iter().all(|&(id, _)| self.names.field(id).is_some_and(|(_, it)| it.access & STATIC != 0))
    }

    /// Why the fields may have had writes that left no event.
    pub fn gap(&self, notes: &[Note]) -> Option<&'static str> {
        if self.owners().any(|class| !class.traced) {
            Some("its class is not traced")
        } else if self.owners().any(|class| notes.contains(&Note::ExposedClass(class.name().into()))) {
            Some("its class was opened to reflection, a handle or native code")
        } else if self.sites().any(|site| notes.contains(&Note::UnrecordedWrite(site))) {
            Some("an instruction that writes it has no probe")
        } else {
            None
        }
    }

    /// The sites that read or write the fields.
    pub fn sites(&self) -> impl Iterator<Item = SiteId> {
        let namesakes = self.names.classes().iter().flat_map(|class| {
            iter::zip(class.first_site.., &class.sites).filter_map(|(id, site)| match site.operation {
                Operation::Field(field) if class.text(field.name) == self.simple_name => Some(id),
                _ => None,
            })
        });
        namesakes.filter(|&site| self.fields.iter().any(|&(id, _)| self.names.field_of(site) == Some(id)))
    }
}

/// `class`, then its superclasses. A damaged history's could form a cycle.
fn lineage<'a>(class: &'a Class, names: &'a Names) -> impl Iterator<Item = &'a Class> {
    let superclass = |class: &&'a Class| {
        let mut candidates = names.named(class.text(class.superclass));
        candidates.clone().find(|it| class.loaders.ends_with(&it.loaders)).or_else(|| candidates.next())
    };
    iter::successors(Some(class), superclass).take(names.classes().len())
}
