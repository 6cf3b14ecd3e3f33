//! Events as probes write them: a tag each, and in a second array only the words that its kind uses.
//!
//! Most events are a tag alone. Every byte here crosses from one core's cache to another's, which at the full
//! size of an [`Event`] would cost more than the probe itself.

use wiretap_history::{Event, Kind, Kinds};

/// An event's words are its object, value and index, as far as it has them.
pub const MOST_WORDS: usize = 3;

/// How many events are unpacked at a time: few enough to stay in the fastest cache.
const BATCH_LENGTH: usize = 1024;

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
#[repr(C, align(64))]
struct Shape {
    /// For the object and the value: the bits to take from the words, and the bits to set.
    keep: [u64; 2],
    set: [u64; 2],
    keep_index: u32,
    tag_correction: u32,
    words: usize,
}

pub struct Unpacker {
    shapes: [Shape; CODES],
    /// Whether no wanted kind has more, so that the rest of each event stays 0.
    has_tags_only: bool,
    events: [Event; BATCH_LENGTH],
}

impl Unpacker {
    /// `receivers` says whether `Enter` has its object. The counts are those of the probes in `Wiretap.java`.
    pub fn new(kinds: Kinds, receivers: bool) -> Unpacker {
        use Kind::*;
        let mut shapes = [Shape::default(); CODES];
        for &kind in Kind::ALL {
            let words = match kind {
                Point | Exit | Unwind | Catch | Call | Return | Branch | Begin | End | FirstEntry
                | LibraryCall => 0,
                Enter => receivers.into(),
                Request | Release | Wait | Notify | NotifyAll | Receiver | Contend | InnerRelease => 1,
                ReadField | WriteField | Switch | Acquire | Wake | Fork | Join => 2,
                Result | InnerReadField | InnerWriteField | InnerAcquire | Sighting => 2,
                ReadElement | WriteElement | Allocate | InnerReadElement | InnerWriteElement
                | InnerAllocate => 3,
                Argument | ReadRange | WriteRange | RawRead | RawWrite | Synchronise => 3,
            };
            let [object, value, index] = [0, 1, 2].map(|word| if word < words { u64::MAX } else { 0 });
            shapes[kind as usize] =
                Shape { keep: [object, value], keep_index: index as u32, words, ..Shape::default() };
        }
        let tag_correction = (TAKEN_BRANCH as u32) << Event::SUBJECT_BITS ^ Event::tag(Branch, 0);
        shapes[TAKEN_BRANCH] = Shape { set: [0, 1], tag_correction, ..Shape::default() };
        let has_tags_only = kinds.iter().all(|kind| kind != Branch && shapes[kind as usize].words == 0);
        Unpacker { shapes, has_tags_only, events: [Event::default(); BATCH_LENGTH] }
    }

    /// Gives `take` the events of these tags, some at a time, and returns the words that remain.
    ///
    /// `words` must end in `MOST_WORDS` spare ones.
    pub fn unpack<'w>(
        &mut self,
        tags: &[u32],
        mut words: &'w [u64],
        mut take: impl FnMut(&[Event]),
    ) -> &'w [u64] {
        for tags in tags.chunks(BATCH_LENGTH) {
            let events = &mut self.events[..tags.len()];
            if self.has_tags_only {
                events.iter_mut().zip(tags).for_each(|(event, &tag)| event.tag = tag);
            } else {
                words = fill(events, tags, words, &self.shapes);
            }
            take(events);
        }
        words
    }
}

fn fill<'w>(events: &mut [Event], tags: &[u32], words: &'w [u64], shapes: &[Shape; CODES]) -> &'w [u64] {
    let (mut next, last) = (0, words.len().checked_sub(MOST_WORDS).expect("the spare words"));
    for (event, &tag) in events.iter_mut().zip(tags) {
        let shape = &shapes[(tag >> Event::SUBJECT_BITS) as usize];
        assert!(next <= last, "the probes wrote fewer words than their kinds have");
        let own = &words[next..][..MOST_WORDS];
        let [object, value] = [0, 1].map(|word| own[word] & shape.keep[word] | shape.set[word]);
        *event =
            Event { tag: tag ^ shape.tag_correction, index: own[2] as u32 & shape.keep_index, object, value };
        next += shape.words;
    }
    &words[next..]
}

#[cfg(test)]
mod tests {
    use Kind::*;

    use super::*;

    #[test]
    fn each_kind_takes_its_own_words() {
        let tags = [Enter, Branch, ReadElement, Return, WriteField].map(|kind| Event::tag(kind, 9));
        let tags = [&tags[..], &[u32::MAX << Event::SUBJECT_BITS | 9]].concat();
        let (mut events, words) = (Vec::<Event>::new(), [1, 2, 3, 4, 5, 6, 7, 7, 7]);
        let rest = Unpacker::new(Kinds::HISTORY, true).unpack(&tags, &words, |some| events.extend(some));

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
