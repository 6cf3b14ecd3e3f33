//! Writes a run for other tools.

pub mod csv;
pub mod doop;
pub mod dot;
pub mod jcg;
pub mod tamiflex;

use wiretap_recorders::rows::{Edge, Via};

/// Whether a traced method asked for the call. Formats that attach edges to call sites can hold no other.
pub(crate) fn has_call_site(edge: &Edge) -> bool {
    edge.via != Via::Jvm && !edge.caller.is_empty()
}
