//! Names a structure as the program would: by the way to it from a parameter, a static field or a local variable.

use wiretap_history::{FieldId, MethodId, SiteId};

use super::Object;
use super::debug_info::DebugInfo;
use super::heap::{Edge, Heap};
use super::program::{Holds, Program};
use super::stack::{Parameter, Stack};

/// How many objects to climb through, and how many of the program's fields a name may have.
const LONGEST_CLIMB: usize = 16;
const MOST_FIELDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Parameter(MethodId, Parameter),
    Static(FieldId),
    Allocation(SiteId),
    /// Code that is not traced made the object, or it has been forgotten.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// One of the program's fields, and an instruction that read it.
    Field(FieldId, SiteId),
    /// An element of an array or a collection.
    Element,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AccessPath {
    pub root: Root,
    /// From the structure back to the root.
    pub steps: Vec<Step>,
}

/// The roots other than the owner's parameters and static fields, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    Unknown,
    Allocation,
    Parameter,
    Variable,
}

/// Climbs from `object` to what the activation at depth `owner` knows it by.
pub fn access_path(
    mut object: Object,
    (stack, owner): (&Stack, usize),
    heap: &Heap,
    program: &mut Program,
    debug_info: &mut DebugInfo,
) -> AccessPath {
    let parameter =
        |depth, object| Some(Root::Parameter(stack.at(depth).method, stack.parameter(depth, object)?));
    let (mut steps, mut fields, mut best) = (Vec::new(), 0, (Merit::Unknown, Root::Unknown, 0));
    for _ in 0..LONGEST_CLIMB {
        if let Some(root) = parameter(owner, object) {
            return AccessPath { root, steps };
        }
        let record = heap.get(object);
        let reader = stack.program_at(stack.depth()).and_then(|reader| parameter(reader, object));
        let (merit, root) = match (record.allocation, reader) {
            (Some(site), _) if debug_info.variable_after(site).is_some() => {
                (Merit::Variable, Root::Allocation(site))
            }
            (Some(site), _) => (Merit::Allocation, Root::Allocation(site)),
            (None, Some(root)) => (Merit::Parameter, root),
            (None, None) => (Merit::Unknown, Root::Unknown),
        };
        // A path through the program's fields says more than the allocation that it leads to.
        if merit >= best.0 || steps[best.2..].iter().any(|step| *step != Step::Element) {
            best = (merit, root, steps.len());
        }

        let Some(Edge { holder, site }) = record.named.or(record.inner) else { break };
        match program.site(site).field {
            Some(field) if holder == 0 => return AccessPath { root: Root::Static(field), steps },
            Some(field) if program.fields[field as usize].holds == Holds::OwnClass && steps.is_empty() => {}
            Some(_) if record.named.is_some() && fields == MOST_FIELDS => break,
            Some(field) if record.named.is_some() => {
                steps.push(Step::Field(field, site));
                fields += 1;
            }
            Some(field) if program.fields[field as usize].holds != Holds::Anything => {}
            _ if steps.last() == Some(&Step::Element) => {}
            _ => steps.push(Step::Element),
        }
        object = holder;
    }
    steps.truncate(best.2);
    AccessPath { root: best.1, steps }
}
