//! Picks events by thread, kind, class, field and object.

use std::iter;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;
use wiretap_findings::ThreadNames;
use wiretap_history::{Class, Event, Kind, Kinds, Names, Note, ObjectId, Operation, ThreadId};

use super::lookup::{self, FieldChoice};
use crate::census::event_kinds;
use crate::subject::Subject;

// The filters of `parse`. An event must pass each, by any one of its values. A doc comment would become the help.
#[allow(missing_docs)]
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[group(skip)]
pub struct Criteria {
    /// Only these threads, by number (1 or t1) or by name
    #[arg(long, value_name = "THREAD,...", value_delimiter = ',')]
    pub thread: Vec<String>,
    /// Only these kinds; `read` and `write` mean both fields and elements
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', value_parser = kinds_named)]
    pub kind: Vec<Kinds>,
    /// Only events in the code of these classes, and those that use their fields, call them or create them
    #[arg(long, value_name = "CLASS,...", value_delimiter = ',')]
    pub class: Vec<String>,
    /// Only reads and writes of these fields
    #[arg(long, value_name = "CLASS.NAME,...", value_delimiter = ',')]
    pub field: Vec<String>,
    /// Only events on these objects
    #[arg(long, value_name = "ID,...", value_delimiter = ',', value_parser = object_id)]
    pub object: Vec<ObjectId>,
}

/// Reads an object's number, with or without the `#` that it prints with.
pub fn object_id(text: &str) -> Result<ObjectId> {
    text.trim().trim_start_matches('#').parse().ok().context(
        "expected an object's number, such as 12 or '#12'. For the number of a finding's object, \
         give the finding's position to `parse --from P --to P`",
    )
}

fn kinds_named(name: &str) -> Result<Kinds> {
    let name = name.trim().to_ascii_lowercase().replace('_', "-");
    let known = || event_kinds(Kinds::of(Kind::ALL)).iter().filter(|&kind| kind != Kind::FirstEntry);
    let spellings = [format!("{name}-field"), format!("{name}-element"), name];
    let kinds: Vec<_> = known().filter(|kind| spellings.iter().any(|it| it == kind.name())).collect();
    ensure!(!kinds.is_empty(), "the kinds are {}", known().map(Kind::name).collect::<Vec<_>>().join(", "));
    Ok(Kinds::of(&kinds))
}

/// A set of methods or sites.
#[derive(Default)]
pub(super) struct Ids(Vec<bool>);

impl Ids {
    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize).is_some_and(|&is_member| is_member)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<u32> for Ids {
    fn from_iter<I: IntoIterator<Item = u32>>(ids: I) -> Ids {
        let mut members = Vec::new();
        for id in ids.into_iter().filter(|id| id >> Event::SUBJECT_BITS == 0).map(|id| id as usize) {
            members.resize(members.len().max(id + 1), false);
            members[id] = true;
        }
        Ids(members)
    }
}

/// The methods and sites that events must be about.
struct Subjects {
    methods: Ids,
    sites: Ids,
}

/// [`Criteria`] in terms of one history's numbers. An empty list lets everything pass.
pub struct Filter {
    threads: Vec<ThreadId>,
    kinds: Kinds,
    objects: Vec<ObjectId>,
    subjects: Vec<Subjects>,
}

impl Filter {
    /// Fails if the run has no thread, class or field of a given name.
    pub fn new(criteria: &Criteria, names: &Names, notes: &[Note]) -> Result<Filter> {
        let threads = criteria.thread.iter().map(|thread| threads_named(thread.trim(), notes));
        let all = event_kinds(Kinds::of(Kind::ALL));
        let mut subjects = Vec::new();
        if !criteria.field.is_empty() {
            let fields = criteria.field.iter().map(|field| FieldChoice::new(field, names));
            let sites = fields.collect::<Result<Vec<_>>>()?.iter().flat_map(FieldChoice::sites).collect();
            subjects.push(Subjects { methods: Ids::default(), sites });
        }
        if !criteria.class.is_empty() {
            let classes = criteria.class.iter().map(|class| lookup::classes(class, names));
            subjects.push(subjects_of(&classes.collect::<Result<Vec<_>>>()?.concat(), names));
        }
        Ok(Filter {
            threads: threads.collect::<Result<Vec<_>>>()?.concat(),
            kinds: criteria.kind.iter().copied().reduce(Kinds::union).unwrap_or(all),
            objects: criteria.object.clone(),
            subjects,
        })
    }

    /// Whether any event of `thread` can pass.
    pub fn takes_thread(&self, thread: ThreadId) -> bool {
        self.threads.is_empty() || self.threads.contains(&thread)
    }

    /// Whether `event` passes, given that its thread does.
    #[inline]
    pub fn takes(&self, event: &Event) -> bool {
        // Kinds come in no order that a processor can predict, so what seldom holds is tested first.
        let is_about = |Subjects { methods, sites }: &Subjects| {
            let (is_method, is_site) = (methods.contains(event.subject()), sites.contains(event.subject()));
            (is_method || is_site)
                && match Subject::of(event.kind()) {
                    Subject::Absent => false,
                    Subject::Method => is_method,
                    Subject::Site => is_site,
                }
        };
        (self.objects.is_empty() || self.objects.contains(&event.object))
            && self.subjects.iter().all(is_about)
            && self.kinds.contains(event.kind())
    }
}

fn threads_named(name: &str, notes: &[Note]) -> Result<Vec<ThreadId>> {
    if let Ok(number) = name.strip_prefix('t').unwrap_or(name).parse() {
        return Ok(vec![number]);
    }
    let threads: Vec<_> = ThreadNames::among(notes).find(name).collect();
    ensure!(!threads.is_empty(), "the run has no thread named {name}; `info` lists them");
    Ok(threads)
}

fn subjects_of(chosen: &[&Class], names: &Names) -> Subjects {
    let chosen_names: FxHashSet<_> = chosen.iter().map(|class| class.name()).collect();
    let is_chosen = |name: &str| chosen_names.contains(name);
    let field_names: FxHashSet<_> =
        chosen.iter().flat_map(|class| class.fields.iter().map(|field| class.text(field.name))).collect();
    let declares = |site| names.field_of(site).and_then(|it| names.field(it)).map(|(owner, _)| owner.name());
    let sites = names.classes().iter().flat_map(|class| {
        let (is_own, field_names) = (is_chosen(class.name()), &field_names);
        let involved =
            iter::zip(class.first_site.., &class.sites).filter(move |(id, site)| match site.operation {
                _ if is_own => true,
                Operation::Field(field) => {
                    field_names.contains(class.text(field.name)) && declares(*id).is_some_and(is_chosen)
                }
                Operation::Call(callee) | Operation::SuperCall(callee) => is_chosen(class.text(callee.owner)),
                Operation::Allocate(created) => is_chosen(class.text(created)),
                _ => false,
            });
        involved.map(|(id, _)| id)
    });
    let methods = chosen.iter().flat_map(|class| (class.first_method..).take(class.methods.len()));
    Subjects { methods: methods.collect(), sites: sites.collect() }
}
