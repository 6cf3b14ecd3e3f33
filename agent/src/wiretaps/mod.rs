//! Which probe goes where. Nothing here touches the JVM: class bytes go in, and class bytes come out.

mod assembler;
mod calls;
mod closed_calls;
mod collections;
mod description;
mod findings;
mod inner;
mod instructions;
mod intrinsics;
pub mod jdk;
mod method;
pub mod points;
mod references;
mod roles;
pub mod traps;

use wiretap_bytecode::{ClassFile, Error, Member, Result, Rewriter, Splice, op};
use wiretap_history::steering::Place;
use wiretap_history::{Class, Event, Kind, Kinds, Note, PointScope};
use wiretap_recorders::Wanted;

pub use self::assembler::SHIM;
use self::assembler::{Assembler, Probe};
use self::description::Description;
use self::method::MethodTap;
use self::points::Points;
pub use self::references::watches_the_program;
use crate::classes::Selection;
use crate::options::Wiretappers;

/// What a run installs in the program's classes.
#[derive(Clone, Copy)]
pub struct Plan {
    /// The events to emit.
    pub kinds: Kinds,
    /// Whether `Enter` names its receiver.
    pub receivers: bool,
    /// Where to preempt, if threads take turns.
    pub points: Option<PointScope>,
    /// Whether the run's inputs are those of `InputScope::Served`.
    pub serves_inputs: bool,
    /// Which corrections the run has, of those that change a run.
    pub revision: u32,
    /// The JDK's feature release.
    pub release: u32,
    /// The findings to make.
    pub wanted: Wanted,
    pub wiretappers: Wiretappers,
    pub selection: &'static Selection,
    /// Whether accesses have the value 0, but for those of the program's fields that are not floating-point.
    pub omits_values: bool,
    /// The places of the run's traps.
    pub traps: &'static [Place],
    /// Whether this is the plan for one of the JDK's classes.
    pub is_jdk: bool,
    /// Whether it is the plan for one of those that is not traced, whose events are all details.
    pub is_inner: bool,
}

impl Plan {
    /// Whether objects carry labels in the place of ids.
    pub fn has_labels(self) -> bool {
        self.wanted.facts || self.wanted.returners_by_object
    }

    /// Whether inputs are served, with the corrections of this revision.
    pub fn serves_as_of(self, revision: u32) -> bool {
        self.serves_inputs && self.revision >= revision
    }

    pub fn changes_jdk(self) -> bool {
        jdk::patches_any(self) || self.selection.traces_jdk() || self.kinds.contains(Kind::InnerReadField)
    }

    /// Whether one of the JDK's classes has points.
    fn preempts_inside(self, class: &[u8]) -> bool {
        self.points == Some(PointScope::Collections) && collections::has_points(class)
    }

    /// Whether one of the JDK's classes has points, traps, or detail events other than in its initialiser.
    pub fn looks_inside(self, class: &[u8]) -> bool {
        let kinds = inner::kinds_in(class, self.kinds);
        kinds.without(Kinds::of(&[Kind::Synchronise])) != Kinds::NONE
            || kinds != Kinds::NONE && roles::has_roles(class)
            || traps::in_class(self.traps, class).next().is_some()
            || self.preempts_inside(class)
    }

    /// The program's classes have their points whether or not they are traced. Of the JDK's, only collections may.
    pub fn for_class(mut self, name: &[u8], is_traced: bool, is_program: bool) -> Plan {
        let inside = inner::kinds_in(name, self.kinds);
        (self.is_jdk, self.is_inner) = (!is_program, !is_program && !is_traced && inside != Kinds::NONE);
        if !is_traced {
            self.kinds = self.kinds.without(self.kinds.without(Kinds::of(&[Kind::Point])));
            self.wanted = Wanted::default();
        }
        if self.is_inner {
            (self.kinds, self.wiretappers) = (self.kinds.union(inside), Wiretappers::default());
        }
        if !is_program {
            (self.points, self.serves_inputs) = (self.points.filter(|_| self.preempts_inside(name)), false);
        }
        self
    }
}

/// Whether `name` is one of the words of `list`.
pub fn lists(list: &str, name: &[u8]) -> bool {
    list.split(' ').any(|listed| listed.as_bytes() == name)
}

/// What a method gives up, step by step, while it is too large for its probes.
const SACRIFICES: [(Kinds, &str); 4] = {
    use Kind::*;
    [
        (
            Kinds::of(&[Branch, Switch, Allocate, Argument, Receiver, Result, LibraryCall]),
            "branches and allocations",
        ),
        (
            Kinds::of(&[ReadField, WriteField, ReadElement, WriteElement, ReadRange, WriteRange, RawRead]),
            "branches, allocations, reads and writes",
        ),
        (
            Kinds::of(&[Call, Return, Catch, Request, Acquire, Release, Synchronise]),
            "everything but its entry and exit",
        ),
        (Kinds::of(&[Enter, Exit, Unwind]), "everything but its first entry"),
    ]
};

/// The outcome for one class.
pub struct Tapped {
    pub class: Class,
    /// `None` if the class needs or allows no change.
    pub bytes: Option<Vec<u8>>,
    /// What could not be traced.
    pub notes: Vec<Note>,
}

/// Describes a class and rewrites it. `class` brings the loaders and the first free ids.
pub fn tap(file: &ClassFile, class: Class, plan: Plan) -> Tapped {
    let mut description = Description::new(file, class);
    if !description.class.traced && plan.points.is_none() && !plan.is_inner && !plan.looks_inside(file.name) {
        return Tapped { class: description.class, bytes: None, notes: Vec::new() };
    }
    let mut tap = ClassTap {
        file,
        plan,
        description: &mut description,
        assembler: Assembler::new(Rewriter::new(file)),
        splice: Splice::default(),
        notes: Vec::new(),
        changed: false,
    };
    let outcome = tap.all_methods();
    let ClassTap { assembler, mut notes, changed, .. } = tap;
    let bytes = match outcome {
        Ok(()) => changed.then(|| assembler.rewriter.finish()),
        Err(reason) => {
            description.class.sites.clear();
            let name = description.class.name().to_owned();
            notes = vec![Note::ExposedClass(name.clone()), Note::Skipped { what: name, reason }];
            None
        }
    };
    Tapped { class: description.class, bytes, notes }
}

struct ClassTap<'t, 'c, 'a> {
    file: &'c ClassFile<'a>,
    plan: Plan,
    description: &'t mut Description,
    assembler: Assembler<'c, 'a>,
    splice: Splice,
    notes: Vec<Note>,
    changed: bool,
}

impl<'a> ClassTap<'_, '_, 'a> {
    fn all_methods(&mut self) -> std::result::Result<(), String> {
        // These come first, so that a nearly full pool has the same points under any wiretaps.
        if let Some(scope) = self.plan.points {
            let tickets = [Probe::LeaveTicket, Probe::VoidTicket]
                .into_iter()
                .filter(|_| scope == PointScope::Collections);
            for probe in [self.point_probe(), Probe::Headroom].into_iter().chain(tickets) {
                self.assembler.link(probe).map_err(|error| error.to_string())?;
            }
        }
        for (index, method) in self.file.methods.iter().enumerate() {
            if let Err(error) = self.method(index, method) {
                self.skip(index, error.to_string());
            }
        }
        let class = &self.description.class;
        let ids = [(class.first_method, class.methods.len()), (class.first_site, class.sites.len())];
        if ids.iter().any(|&(first, count)| first as usize + count > 1 << Event::SUBJECT_BITS) {
            return Err("the run has used up its method or instruction ids".into());
        }
        Ok(())
    }

    fn point_probe(&self) -> Probe {
        if self.plan.kinds.contains(Kind::Point) { Probe::MarkedPoint } else { Probe::Point }
    }

    fn method(&mut self, index: usize, method: &Member<'a>) -> Result<()> {
        let Some(code) = self.file.code(method)? else { return Ok(()) };
        let has_only_roles =
            self.plan.kinds.without(Kinds::of(&[Kind::Point])) == Kinds::of(&[Kind::Synchronise]);
        if self.plan.is_inner
            && has_only_roles
            && self.plan.points.is_none()
            && !roles::has_role(self.file.name, method.name)
        {
            return Ok(());
        }
        if (method.name, method.descriptor, code.bytes) == (b"finalize", b"()V", &[op::RETURN]) {
            if self.description.class.traced || !self.plan.is_jdk {
                self.skip(
                    index,
                    "empty: with a probe, the JVM would finalize every instance of its class".into(),
                );
            }
            return Ok(());
        }
        if intrinsics::must_keep_its_code(self.file.name, method) {
            self.skip(index, "the JVM runs its own code for it".into());
            return Ok(());
        }
        if intrinsics::may_bypass_probes(self.file.name, method) {
            self.skip(index, "the JVM may run its own code for it, which has no probes".into());
        }
        let only_first_entry = self.plan.kinds == Kinds::of(&[Kind::FirstEntry])
            && self.plan.points.is_none()
            && self.plan.traps.is_empty()
            && self.plan.wanted == Wanted::default();
        if only_first_entry && method.name != method::ADDED_BY_JACOCO && !method::is_load_class(method) {
            let id = self.description.class.first_method + index as u32;
            let probe = self.assembler.begin(&[]).int(id).call(Probe::FirstEntry)?.to_vec();
            self.assembler.rewriter.prepend_latched(index, &code, &probe, 2)?;
            self.changed = true;
            return Ok(());
        }

        let instructions = code.instructions()?;
        let mut points = match self.plan.points {
            Some(scope) => Points::place(scope, self.file, method, &code, &instructions)?,
            None => Points::default(),
        };
        if self.plan.serves_inputs && !points.add_references(self.file, &code, &instructions)? {
            self.skip(index, "too large for the probes of its weak references".into());
        }
        if points.thinned {
            self.skip(index, "too large for all its preemption points".into());
        }
        let mut tap = MethodTap::new(self, index, method, &code, &instructions, &points)?;
        let mut lost = None;
        if (tap.class.file.name, method.name) == (b"java/lang/Object", b"<init>")
            && tap.kinds.intersects(Kinds::HISTORY)
        {
            tap.give_up(Kinds::STORED);
            lost = Some("the JIT allows no handler in it, so it has no events but its first entry".into());
        }
        let mut outcome = tap.install();
        for (kinds, what) in SACRIFICES {
            let Err(error @ (Error::CodeTooLarge { .. } | Error::PoolFull | Error::TableFull { .. })) =
                outcome
            else {
                break;
            };
            lost = Some(format!("{error}; its events lack {what}"));
            tap.give_up(kinds);
            if kinds.contains(Kind::Call) && std::mem::take(&mut tap.wanted) != Wanted::default() {
                lost = Some(format!("{error}; it has no call edges or facts, and its events lack {what}"));
            }
            outcome = tap.install();
        }
        if let Err(error) = outcome {
            // The points alone must stay, or this run would count differently from its recording.
            tap.give_up(Kinds::of(&[Kind::FirstEntry]));
            tap.give_up(Kinds::STORED);
            tap.wanted = Wanted::default();
            tap.install().map_err(|_| error)?;
            lost = Some(error.to_string());
        }
        if let Some(reason) = lost {
            self.skip(index, reason);
        }
        Ok(())
    }

    fn skip(&mut self, index: usize, reason: String) {
        self.notes.push(Note::Skipped { what: self.description.method_name(index), reason });
    }
}
