//! A hash of a run's events that does not depend on the order in which its classes loaded.
//!
//! It tells runs apart; it is not cryptographic.

use std::hint::select_unpredictable;
use std::ops::Range;

use wiretap_history::{Batch, Event, Kind, Names};

use crate::census::KIND_CODES;
use crate::subject::{Subject, UnknownSubject};

/// Odd numbers with no pattern in their bits: the fractions of the golden ratio and of some square roots.
const KEYS: [u64; 4] =
    [0x9e37_79b9_7f4a_7c15, 0xbb67_ae85_84ca_a73b, 0x3c6e_f372_fe94_f82b, 0xa54f_f53a_5f1d_36f1];

/// The hash so far.
pub struct Digest {
    state: u64,
    /// A hash of each subject's name: first of no subject, then of the methods, then of the sites.
    subjects: Vec<u64>,
    /// By a kind's code.
    tables: [Table; KIND_CODES],
}

/// How to hash the events of one kind.
struct Table {
    /// The part of [`Digest::subjects`] that their ids index.
    subjects: Range<usize>,
    /// A hash of the kind.
    kind: u64,
}

impl Digest {
    pub fn new(names: &Names) -> Digest {
        let (mut subjects, mut sites) = (vec![KEYS[0]], Vec::new());
        for class in names.classes() {
            let first = subjects.len();
            let owner = hash_text(KEYS[0], class.name());
            subjects.extend(class.methods.iter().map(|method| {
                hash_text(hash_text(owner, class.text(method.name)), class.text(method.descriptor))
            }));
            sites.extend(class.sites.iter().map(|site| {
                let method = subjects.get(first + usize::from(site.method)).unwrap_or(&owner);
                fold(method ^ site.offset as u64, KEYS[1])
            }));
        }
        let first_site = subjects.len();
        subjects.append(&mut sites);
        let tables = std::array::from_fn(|code| Table {
            subjects: match Kind::from_code(code as u8).map(Subject::of) {
                Some(Subject::Method) => 1..first_site,
                Some(Subject::Site) => first_site..subjects.len(),
                Some(Subject::Absent) | None => 0..1,
            },
            kind: fold(code as u64 ^ KEYS[2], KEYS[3]),
        });
        Digest { state: KEYS[0], subjects, tables }
    }

    /// Adds the events of `batch`, and shows each to `visit`. Where batches end makes no difference.
    #[inline]
    pub fn add(&mut self, batch: Batch, mut visit: impl FnMut(&Event)) -> Result<(), UnknownSubject> {
        let thread = fold(u64::from(batch.thread) ^ KEYS[1], KEYS[2]);
        let mut state = self.state;
        for event in batch.events {
            let Table { subjects, kind } = &self.tables[usize::from(event.code())];
            let at = subjects.start + event.subject() as usize;
            if at >= subjects.end {
                return Err(UnknownSubject(event.kind()));
            }
            // Each number meets a hash of its own, so that changes in two of them cannot cancel out.
            let hash =
                fold(self.subjects[at] ^ kind ^ event.object, thread ^ event.value) ^ u64::from(event.index);
            // Only this step waits for the event before. It is one-to-one, so it never loses a difference.
            let next = (state.rotate_left(29) ^ hash).wrapping_mul(KEYS[0]);
            state = select_unpredictable(event.code() == Kind::Point as u8, state, next);
            visit(event);
        }
        self.state = state;
        Ok(())
    }

    pub fn value(&self) -> u64 {
        self.state
    }
}

/// Both halves of the full product, so that every bit of the result depends on most bits of each factor.
#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

fn hash_text(seed: u64, text: &str) -> u64 {
    text.bytes()
        .fold(fold(seed ^ text.len() as u64, KEYS[2]), |hash, byte| fold(hash ^ u64::from(byte), KEYS[3]))
}
