//! Events as probes write them: a tag each, and in a second array only the words that its kind uses.
//!
//! Most events are a tag alone. Every byte here crosses from one core's cache to another's, which at the full
//! size of an [`Event`] would cost more than the probe itself.

use wiretap_history::{Event, Kind};

/// An event's words are its object, value and index, as far as it has them.
pub const MOST_WORDS: usize = 3;

const CODES: usize = 1 << (u32::BITS - Event::SUBJECT_BITS);

/// The code of a `Branch` that is taken, which then needs no word. No kind has it.
const TAKEN_BRANCH: usize = CODES - 1;

#[derive(Default)]
pub struct Packed {
    pub tags: Vec<u32>,
    pub words: Vec<u64>,
}

impl Packed {
    pub fn with_capacity(events: usize) -> Packed {
        // The extra words let the unpacker read without first asking how many there are.
        Packed { tags: Vec::with_capacity(events), words: Vec::with_capacity((events + 1) * MOST_WORDS) }
    }
}

/// How to unpack the events of one code, without a branch: kinds follow each other unpredictably.
#[derive(Clone, Copy, Default)]
struct Shape {
    masks: [u64; MOST_WORDS],
    words: u16,
    value: u16,
    tag_correction: u32,
}

pub struct Unpacker {
    shapes: [Shape; CODES],
}

impl Unpacker {
    /// `receivers` says whether `Enter` has its object. The counts are those of the probes in `Wiretap.java`.
    pub fn new(receivers: bool) -> Unpacker {
        use Kind::*;
        let mut shapes = [Shape::default(); CODES];
        for &kind in Kind::ALL {
            let words = match kind {
                Point | Exit | Unwind | Catch | Call | Return | Branch | Begin | End | FirstEntry => 0,
                Enter => receivers.into(),
                Request | Release | Wait | Notify | NotifyAll => 1,
                ReadField | WriteField | Switch | Acquire | Wake | Fork | Join => 2,
                ReadElement | WriteElement | Allocate => 3,
            };
            let masks = [0, 1, 2].map(|word| if word < words { u64::MAX } else { 0 });
            shapes[kind as usize] = Shape { masks, words, ..Shape::default() };
        }
        let tag_correction = (TAKEN_BRANCH as u32) << Event::SUBJECT_BITS ^ Event::tag(Branch, 0);
        shapes[TAKEN_BRANCH] = Shape { value: 1, tag_correction, ..Shape::default() };
        Unpacker { shapes }
    }

    /// Fills `events` from as many tags, and returns the words that remain. Those must end in `MOST_WORDS` spare.
    pub fn unpack<'w>(&self, tags: &[u32], words: &'w [u64], events: &mut [Event]) -> &'w [u64] {
        let mut next = 0;
        for (&tag, event) in tags.iter().zip(events) {
            let shape = &self.shapes[(tag >> Event::SUBJECT_BITS) as usize];
            let own = &words[next..next + MOST_WORDS];
            *event = Event {
                tag: tag ^ shape.tag_correction,
                object: own[0] & shape.masks[0],
                value: own[1] & shape.masks[1] | u64::from(shape.value),
                index: (own[2] & shape.masks[2]) as u32,
            };
            next += usize::from(shape.words);
        }
        &words[next..]
    }
}

#[cfg(test)]
mod tests {
    use Kind::*;

    use super::*;

    #[test]
    fn each_kind_takes_its_own_words() {
        let tags = [Enter, Branch, ReadElement, Return, WriteField].map(|kind| Event::tag(kind, 9));
        let tags = [&tags[..], &[u32::MAX << Event::SUBJECT_BITS | 9]].concat();
        let mut events = [Event::default(); 6];
        let rest = Unpacker::new(true).unpack(&tags, &[1, 2, 3, 4, 5, 6, 7, 7, 7], &mut events);

        let event = |kind, object, value, index| Event { object, value, index, ..Event::new(kind, 9) };
        let expected = [
            (Enter, 1, 0, 0),
            (Branch, 0, 0, 0),
            (ReadElement, 2, 3, 4),
            (Return, 0, 0, 0),
            (WriteField, 5, 6, 0),
            (Branch, 0, 1, 0),
        ];
        assert_eq!(events, expected.map(|(kind, object, value, index)| event(kind, object, value, index)));
        assert_eq!(rest, [7; 3]);
    }

    #[test]
    fn no_kind_has_the_code_of_a_taken_branch() {
        assert_eq!(Kind::from_code(TAKEN_BRANCH as u8), None);
    }
}
