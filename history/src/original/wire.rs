//! An event's bytes: thread, order, tag and payload, all big-endian.

use super::{Event, Operation, Place, Value};

/// The sizes of the shortest event, which is all head, and of the longest.
pub const HEAD: usize = 9;
pub const LONGEST: usize = 25;

// The low half of a tag. The high half is the type of an access's value.
const SYNCH: u8 = 0;
const FORK: u8 = 1;
const JOIN: u8 = 2;
const REQUEST: u8 = 3;
const ACQUIRE: u8 = 4;
const RELEASE: u8 = 5;
const BEGIN: u8 = 6;
const END: u8 = 7;
const BRANCH: u8 = 8;
const ENTER: u8 = 10;
const READ_FIELD: u8 = 12;
const WRITE_FIELD: u8 = 13;
const READ_ELEMENT: u8 = 14;
const WRITE_ELEMENT: u8 = 15;

/// By type.
const VALUE_SIZES: [usize; 8] = [1, 1, 2, 4, 8, 4, 8, 4];

/// The size of an event with this tag; `None` if no event has it.
#[inline]
pub fn size(tag: u8) -> Option<usize> {
    const SIZES: [u8; 256] = {
        let (mut sizes, mut tag) = ([0; 256], 0);
        while tag < 0x80 {
            sizes[tag] = match (tag as u8 & 15, tag >> 4) {
                (SYNCH..=RELEASE, 0) => HEAD + 4,
                (BEGIN..=BRANCH, 0) => HEAD,
                (ENTER, 0) => HEAD + 8,
                (READ_FIELD.., of_type) => HEAD + 8 + VALUE_SIZES[of_type],
                _ => 0,
            } as u8;
            tag += 1;
        }
        sizes
    };
    Some(usize::from(SIZES[usize::from(tag)])).filter(|&size| size > 0)
}

/// The event at the start of `bytes`, whose tag has a [`size`]. What lies beyond that size does not matter.
#[inline]
pub fn decode(bytes: &[u8; LONGEST]) -> Event {
    let word = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let (tag, first, second) = (bytes[HEAD - 1], word(HEAD), word(HEAD + 4) as i32);
    let value = || {
        let high = word(HEAD + 8);
        let wide = u64::from(high) << 32 | u64::from(word(HEAD + 12));
        match tag >> 4 {
            0 => Value::Byte((high >> 24) as u8),
            1 => Value::Char((high >> 24) as u8),
            2 => Value::Short((high >> 16) as u16),
            3 => Value::Int(high),
            4 => Value::Long(wide),
            5 => Value::Float(high),
            6 => Value::Double(wide),
            _ => Value::Object(high),
        }
    };
    let operation = match tag & 15 {
        SYNCH => Operation::Synch(first as i32),
        FORK => Operation::Fork(first as i32),
        JOIN => Operation::Join(first as i32),
        REQUEST => Operation::Request(first),
        ACQUIRE => Operation::Acquire(first),
        RELEASE => Operation::Release(first),
        BEGIN => Operation::Begin,
        END => Operation::End,
        BRANCH => Operation::Branch,
        ENTER => Operation::Enter(first, second),
        READ_FIELD => Operation::Read(Place::of_field(first, second), value()),
        WRITE_FIELD => Operation::Write(Place::of_field(first, second), value()),
        READ_ELEMENT => Operation::Read(Place::Element(first, second), value()),
        _ => Operation::Write(Place::Element(first, second), value()),
    };
    Event { thread: word(0) as i32, order: word(4) as i32, operation }
}

impl Event {
    /// Appends the event as a history holds it.
    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) {
        let (tag, first, second, value) = match self.operation {
            Operation::Synch(mark) => (SYNCH, mark as u32, 0, 0),
            Operation::Fork(other) => (FORK, other as u32, 0, 0),
            Operation::Join(other) => (JOIN, other as u32, 0, 0),
            Operation::Request(monitor) => (REQUEST, monitor, 0, 0),
            Operation::Acquire(monitor) => (ACQUIRE, monitor, 0, 0),
            Operation::Release(monitor) => (RELEASE, monitor, 0, 0),
            Operation::Begin => (BEGIN, 0, 0, 0),
            Operation::End => (END, 0, 0, 0),
            Operation::Branch => (BRANCH, 0, 0, 0),
            Operation::Enter(receiver, method) => (ENTER, receiver, method, 0),
            Operation::Read(place, value) => access([READ_FIELD, READ_ELEMENT], place, value),
            Operation::Write(place, value) => access([WRITE_FIELD, WRITE_ELEMENT], place, value),
        };
        let mut bytes = [0; LONGEST];
        bytes[..4].copy_from_slice(&self.thread.to_be_bytes());
        bytes[4..8].copy_from_slice(&self.order.to_be_bytes());
        bytes[HEAD - 1] = tag;
        bytes[HEAD..][..4].copy_from_slice(&first.to_be_bytes());
        bytes[HEAD + 4..][..4].copy_from_slice(&second.to_be_bytes());
        bytes[HEAD + 8..].copy_from_slice(&value.to_be_bytes());
        // A copy of a fixed size needs no call.
        let end = out.len() + size(tag).expect("the tag is one of the above");
        out.extend_from_slice(&bytes);
        out.truncate(end);
    }
}

/// The tag and payload of an access, with the value in the highest bytes.
#[inline]
fn access([of_field, of_element]: [u8; 2], place: Place, value: Value) -> (u8, u32, i32, u64) {
    let (kind, object, member) = match place {
        Place::Field(object, field) => (of_field, object, field),
        Place::Static(field) => (of_field, 0, field),
        Place::Element(array, index) => (of_element, array, index),
    };
    let (of_type, bits): (u8, u64) = match value {
        Value::Byte(bits) => (0, bits.into()),
        Value::Char(bits) => (1, bits.into()),
        Value::Short(bits) => (2, bits.into()),
        Value::Int(bits) => (3, bits.into()),
        Value::Long(bits) => (4, bits),
        Value::Float(bits) => (5, bits.into()),
        Value::Double(bits) => (6, bits),
        Value::Object(bits) => (7, bits.into()),
    };
    (of_type << 4 | kind, object, member, bits << (64 - 8 * VALUE_SIZES[usize::from(of_type)]))
}
