//! Compares each read with the last known value of its place.

use rustc_hash::FxHashMap;
use serde::Serialize;
use wiretap_history::{Event, Kind, Names, Note, ObjectId, ValueType};

use super::Fault;
use super::heap::{Heap, Width};
use super::places::{Excuse, Places};
use crate::subject::{Field, UnknownSubject};
use crate::value::Value;

/// What became of the reads that broke no rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reads {
    /// Saw the last known value.
    pub confirmed: u64,
    /// Were the first access to their place, which held a default, a constant or a clone's copy.
    pub first_seen: u64,
    /// Saw another value, in a place that can change without an event.
    pub written_by_untraced_code: UntracedWrites,
}

/// Reads of values that untraced code wrote, by the reason that it could.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct UntracedWrites {
    /// Any array can be passed to the JDK.
    pub array_elements: u64,
    /// The field is declared by a class that is not traced, or not known.
    pub untraced_classes: u64,
    /// The field's class has a native method, or was opened to reflection or a handle.
    pub exposed_classes: u64,
    /// Some instruction writes the field without an event.
    pub unrecorded_writes: u64,
}

/// Follows the reads and writes of a history whose events are in their true order.
pub struct Memory<'a> {
    names: &'a Names,
    places: Places<'a>,
    heap: Heap,
    references: ShortReferences,
    reads: Reads,
}

impl<'a> Memory<'a> {
    pub fn new(names: &'a Names, notes: &[Note]) -> Memory<'a> {
        let places = Places::new(names, notes);
        Memory {
            names,
            places,
            heap: Heap::new(),
            references: ShortReferences::default(),
            reads: Reads::default(),
        }
    }

    pub fn reads(&self) -> Reads {
        self.reads
    }

    /// Applies a read or write of a field. Even a wrong value is adopted, so that it is reported once.
    #[inline]
    pub fn access_field(&mut self, event: &Event) -> Result<Result<(), Fault>, UnknownSubject> {
        let place = self.places.field(event.subject()).ok_or_else(|| UnknownSubject(event.kind()))?;
        let bits = self.stored_bits(event.value, place.of_type, place.slot.width);
        let old = self.heap.replace_field(event.object, place.group, place.slot, bits);
        if let Some(old) = self.surprise(event.kind() == Kind::ReadField, old, bits) {
            let untraced = &mut self.reads.written_by_untraced_code;
            match place.excuse {
                Some(Excuse::UntracedClass) => untraced.untraced_classes += 1,
                Some(Excuse::ExposedClass) => untraced.exposed_classes += 1,
                Some(Excuse::UnrecordedWrite) => untraced.unrecorded_writes += 1,
                None => return self.wrong_value(event, old).map(Err),
            }
        }
        Ok(Ok(()))
    }

    /// Applies a read or write of an array element.
    #[inline]
    pub fn access_element(&mut self, event: &Event) -> Result<(), UnknownSubject> {
        let (of_type, width) =
            self.places.element(event.subject()).ok_or_else(|| UnknownSubject(event.kind()))?;
        let bits = self.stored_bits(event.value, of_type, width);
        let old = self.heap.replace_element(event.object, event.index, width, bits);
        if self.surprise(event.kind() == Kind::ReadElement, old, bits).is_some() {
            self.reads.written_by_untraced_code.array_elements += 1;
        }
        Ok(())
    }

    #[inline]
    fn stored_bits(&mut self, value: u64, of_type: ValueType, width: Width) -> u64 {
        // One branch that is almost never taken, rather than one on the type.
        if (of_type == ValueType::Reference) & (value >= ShortReferences::FIRST) {
            self.references.shorten(value)
        } else {
            value & width.mask()
        }
    }

    /// Counts a read that needs no explanation. For one that does, returns the bits that it should have seen.
    #[inline]
    fn surprise(&mut self, is_read: bool, old: Option<u64>, bits: u64) -> Option<u64> {
        let (is_known, is_same) = (old.is_some(), old.unwrap_or(!bits) == bits);
        self.reads.confirmed += u64::from(is_read & is_same);
        self.reads.first_seen += u64::from(is_read & !is_known);
        if is_read & is_known & !is_same { old } else { None }
    }

    #[cold]
    fn wrong_value(&self, read: &Event, old: u64) -> Result<Fault, UnknownSubject> {
        let Field { name, of_type, .. } =
            Field::at(read.subject(), self.names).ok_or(UnknownSubject(read.kind()))?;
        let expected = if of_type == ValueType::Reference { self.references.restore(old) } else { old };
        Ok(Fault::WrongValue {
            field: name,
            expected: Value { of_type, bits: expected },
            found: Value { of_type, bits: read.value },
        })
    }
}

/// Stand-ins of 32 bits for the rare ids that need more than 31.
#[derive(Default)]
struct ShortReferences {
    stand_ins: FxHashMap<ObjectId, u64>,
    objects: Vec<ObjectId>,
}

impl ShortReferences {
    /// The first stand-in. Ids below it stand for themselves.
    const FIRST: u64 = 1 << 31;

    #[cold]
    fn shorten(&mut self, object: ObjectId) -> u64 {
        *self.stand_ins.entry(object).or_insert_with(|| {
            self.objects.push(object);
            Self::FIRST + self.objects.len() as u64 - 1
        })
    }

    fn restore(&self, bits: u64) -> ObjectId {
        bits.checked_sub(Self::FIRST).map_or(bits, |rank| self.objects[rank as usize])
    }
}
