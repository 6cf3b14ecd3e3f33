//! Finds the traversals in a JVM history, looking at each event once.
//!
//! Travioli analyses every activation's reads anew, which a stack that is a hundred frames deep multiplies by a
//! hundred. Here a *watch* follows the reads of one instruction in one context as they come, and cuts them into
//! runs. Only when runs repeat is the stack asked which activation holds them all, and what it calls the
//! structure.

mod array_run;
mod cache;
mod debug_info;
mod detector;
mod heap;
mod libraries;
mod link_run;
mod naming;
mod program;
mod sightings;
mod stack;
mod watch;
mod writer;

use wiretap_history::{Detail, Kind, Kinds};

pub use self::detector::Detector;

/// The agent's option `detail` that adds what the analysis needs.
pub const DETAIL: &str = "references+collections";

/// The kinds of event that the analysis reads.
pub const KINDS: Kinds = {
    use Kind::*;
    let control = Kinds::of(&[Enter, Exit, Unwind, Catch, Call, Return, Branch]);
    let heap = Kinds::of(&[Allocate, ReadField, WriteField, ReadElement, WriteElement]);
    control.union(heap).union(Detail::References.kinds()).union(Detail::Collections.kinds())
};

/// The low half of an object's id, which tells apart any objects that are in use together. 0 is null.
type Object = u32;
/// A count of events.
type Time = u64;
