//! Lowers reads and writes of shared places.

use rustc_hash::FxHashMap;
use wiretap_history::{Event, FieldId, ObjectId};

use super::sharing::Use;
use super::sites::Manner;
use super::steps::Steps;
use crate::{Action, Location};

/// Few enough to stay in the processor's cache.
const RECENT_BITS: u32 = 15;

#[derive(Clone, Copy)]
pub enum Slot {
    Field(FieldId),
    Element(u32),
}

/// An access, as far as its event does not tell.
#[derive(Clone, Copy)]
pub struct Access {
    pub object: ObjectId,
    pub slot: Slot,
    pub sharing: Use,
    pub writes: bool,
    pub manner: Manner,
    /// Whether the event has the value, and every write that the program makes itself has an event.
    pub is_checked: bool,
}

/// An access that has had its step.
#[derive(Clone, Copy, Default)]
struct Recent {
    object: ObjectId,
    /// The event's tag, above the field or index.
    what: u64,
    /// The stretch, or for an object that no longer changes the thread's number, inverted.
    when: u32,
    variable: u32,
    /// Its place in `Accesses::values`, plus one.
    value: u32,
    /// The count of settlements when a repeat was last owed.
    owed_at: u32,
}

pub struct Accesses {
    recent: Box<[Recent; 1 << RECENT_BITS]>,
    /// What the program last wrote to each of its fields, if that is still known.
    values: Vec<Option<u64>>,
    value_places: FxHashMap<u32, u32>,
}

impl Accesses {
    pub fn new() -> Accesses {
        let recent = vec![Recent::default(); 1 << RECENT_BITS].try_into();
        let recent = recent.unwrap_or_else(|_| unreachable!("the length is right"));
        Accesses { recent, values: Vec::new(), value_places: FxHashMap::default() }
    }

    /// `location` is asked only if the access makes a step that can race.
    #[inline(always)]
    pub fn take(
        &mut self,
        steps: &mut Steps,
        event: &Event,
        access: Access,
        location: impl FnOnce() -> Location,
    ) {
        let (Slot::Field(part) | Slot::Element(part)) = access.slot;
        let what = u64::from(event.tag) << 32 | u64::from(part);
        let hash =
            (access.object.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ what).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let at = (hash >> (u64::BITS - RECENT_BITS)) as usize;
        let when = if access.writes || access.sharing.is_changing() { steps.stretch } else { !steps.me };

        let recent = &mut self.recent[at];
        if (recent.object, recent.what, recent.when) != (access.object, what, when) {
            let location = if access.manner == Manner::Plain { location() } else { 0 };
            let (variable, value) = self.make_step(steps, event, access, location);
            self.recent[at] = Recent { object: access.object, what, when, variable, value, owed_at: 0 };
        } else if access.writes {
            if std::mem::replace(&mut recent.owed_at, steps.settlements) != steps.settlements {
                steps.owe(recent.variable);
            }
            if let Some(value) = self.values.get_mut((recent.value as usize).wrapping_sub(1)) {
                *value = access.is_checked.then_some(event.value);
            }
        }
    }

    /// Returns the variable, and the `Recent::value`.
    #[inline(never)]
    fn make_step(
        &mut self,
        steps: &mut Steps,
        event: &Event,
        access: Access,
        location: Location,
    ) -> (u32, u32) {
        let (variable, value) = match access.slot {
            Slot::Element(index) => (steps.variables.element(access.object, index), 0),
            Slot::Field(field) => {
                let variable = steps.variables.field(access.object, field, access.sharing.is_cloned());
                (variable, self.check_value(steps, variable, event, access))
            }
        };
        match (access.manner, access.writes) {
            (Manner::Volatile, true) => steps.lead(Action::Update, variable, location),
            (Manner::Volatile, false) => steps.follow(Action::QuietRead, variable, location),
            (Manner::Plain, true) => steps.access(Action::Write, variable, location),
            (Manner::Plain, false) => steps.access(Action::Read, variable, location),
            (_, true) => steps.access(Action::QuietWrite, variable, location),
            (_, false) => steps.access(Action::QuietRead, variable, location),
        }
        (variable, value)
    }

    /// A read that sees another value than was written shows a write by native code, in no known thread.
    fn check_value(&mut self, steps: &mut Steps, variable: u32, event: &Event, access: Access) -> u32 {
        let place = match access.writes && access.is_checked {
            true => *self.value_places.entry(variable).or_insert_with(|| {
                self.values.push(None);
                self.values.len() as u32
            }),
            false => self.value_places.get(&variable).copied().unwrap_or(0),
        };
        if let Some(value) = self.values.get_mut((place as usize).wrapping_sub(1)) {
            if access.writes {
                *value = access.is_checked.then_some(event.value);
            } else if access.is_checked && value.take_if(|value| *value != event.value).is_some() {
                steps.follow_all();
                steps.lead(Action::QuietWrite, variable, 0);
            }
        }
        place
    }
}
