//! Call edges, points-to facts, and where objects came from.
//!
//! None of these is an event. The shim looks each up in native memory, and calls the agent only for what is new, so
//! their cost in time is a look-up, and in space follows the program and not the length of its run.

pub mod calls;
mod common;
pub mod facts;
mod frames;
mod memory;
pub mod returners;

use wiretap_history::{MethodId, Names, Operation, SiteId};
use wiretap_recorders::{Finding, Wanted};

pub use self::frames::Frames;
use crate::agent;
use crate::classes::Unloaded;

pub struct Findings {
    pub frames: Frames,
    /// `None` unless edges or facts are wanted.
    calls: Option<calls::Calls>,
    facts: Option<facts::Facts>,
    returners: returners::Returners,
}

impl Findings {
    pub fn new(wanted: Wanted) -> Findings {
        Findings {
            frames: Frames::default(),
            calls: (wanted.edges || wanted.facts).then(calls::Calls::new),
            facts: wanted.facts.then(facts::Facts::new),
            returners: returners::Returners::new(wanted.returners_by_object),
        }
    }

    /// Drops what is kept by the ids of these classes.
    pub fn forget(&self, unloaded: &Unloaded) {
        self.frames.clear();
        self.calls.as_ref().inspect(|calls| calls.forget(unloaded));
        self.facts.as_ref().inspect(|facts| facts.forget(unloaded));
        self.returners.forget(unloaded);
    }

    /// The addresses and sizes that the shim asks for as it starts.
    pub fn setting(&self, name: &str) -> Option<usize> {
        Some(match name {
            "slots" => self.calls.as_ref()?.slots.as_ptr() as usize,
            "slot count" => memory::SLOTS,
            "no table" => memory::NO_TABLE.as_ptr() as usize,
            "no counters" => self.calls.as_ref()?.shared_counters(),
            "common count" => {
                if agent().plan.wanted.edges {
                    memory::COMMON
                } else {
                    1
                }
            }
            "known" => memory::KNOWN.as_ptr() as usize,
            _ => return None,
        })
    }
}

fn report(finding: Finding) {
    let output = &agent().output;
    output.report(output.recorders.found(finding));
}

/// An instruction, by names.
#[derive(Clone, Default)]
struct Place {
    method: String,
    offset: Option<u32>,
    line: Option<u32>,
    /// The method that it calls, or the class that it allocates.
    subject: String,
}

fn method_name(names: &Names, id: MethodId) -> String {
    let mut name = String::new();
    names.method(id).inspect(|(class, method)| class.spell(method, &mut name));
    name
}

fn place(names: &Names, id: SiteId) -> Place {
    let Some((class, site)) = names.site(id) else { return Place::default() };
    let subject = match site.operation {
        Operation::Call(member) | Operation::SuperCall(member) | Operation::Field(member) => {
            [class.text(member.owner), ".", class.text(member.name), ":", class.text(member.descriptor)]
                .concat()
        }
        Operation::Allocate(name) => class.text(name).into(),
        _ => String::new(),
    };
    Place {
        method: method_name(names, class.first_method + u32::from(site.method)),
        offset: site.offset.try_into().ok(),
        line: (site.line != 0).then_some(site.line.into()),
        subject,
    }
}
