//! The original agent's names for its probes, and the events that they stand for here.

use anyhow::Result;
use wiretap_history::Kind::{self, *};
use wiretap_history::Kinds;

use super::choose;

/// Which values an access needs to have for its event to be wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Any,
    References,
    Primitives,
}

const READS: &[Kind] = &[ReadField, ReadElement];
const WRITES: &[Kind] = &[WriteField, WriteElement];
const RETURN_METHOD: &str = "ReturnMethod";

const WIRETAPPERS: [(&str, &[Kind], Values); 18] = [
    ("EnterMethod", &[Enter, FirstEntry], Values::Any),
    ("ExitMethod", &[Exit, Unwind], Values::Any),
    ("ReadObject", READS, Values::References),
    ("ReadPrimitive", READS, Values::Primitives),
    ("WriteObject", WRITES, Values::References),
    ("WritePrimitive", WRITES, Values::Primitives),
    ("YieldObject", &[Allocate], Values::Any),
    ("Branch", &[Branch, Switch], Values::Any),
    ("AcquireLock", &[Acquire], Values::Any),
    ("ReleaseLock", &[Release], Values::Any),
    ("RequestLock", &[Request], Values::Any),
    ("WaitLock", &[Wait, Wake, Notify, NotifyAll], Values::Any),
    ("JoinThread", &[Join, End], Values::Any),
    ("ForkThread", &[Fork, Begin], Values::Any),
    (RETURN_METHOD, &[], Values::Any),
    ("CallMethod", &[Call, Return, Catch, Exit, Unwind], Values::Any),
    ("OrderRead", &[], Values::Any),
    ("OrderWrite", &[], Values::Any),
];

/// The probes that the user allows.
#[derive(Clone, Copy)]
pub struct Wiretappers {
    /// With accesses of references.
    pub for_references: Kinds,
    /// With accesses of primitive values.
    pub for_primitives: Kinds,
    pub has_return_method: bool,
}

impl Default for Wiretappers {
    fn default() -> Wiretappers {
        let all = Kinds::STORED.union(Kinds::of(&[FirstEntry]));
        Wiretappers { for_references: all, for_primitives: all, has_return_method: true }
    }
}

impl Wiretappers {
    pub fn named<'n>(names: impl Iterator<Item = &'n str>) -> Result<Wiretappers> {
        let always = Kinds::DETAILS.union(Kinds::of(&[Point]));
        let mut chosen =
            Wiretappers { for_references: always, for_primitives: always, has_return_method: false };
        for name in names {
            let (name, kinds, values) =
                choose("wiretappers", name, WIRETAPPERS.map(|entry| (entry.0, entry)))?;
            for (set, other) in [
                (&mut chosen.for_references, Values::Primitives),
                (&mut chosen.for_primitives, Values::References),
            ] {
                if values != other {
                    *set = set.union(Kinds::of(kinds));
                }
            }
            chosen.has_return_method |= name == RETURN_METHOD;
        }
        Ok(chosen)
    }

    /// Those of `kinds` that are allowed for some value.
    pub fn allow(self, kinds: Kinds) -> Kinds {
        kinds.without(kinds.without(self.for_references.union(self.for_primitives)))
    }
}
