//! What the subcommands of `wiretap-tools` do, apart from their command lines.

pub mod census;
pub mod consistency;
pub mod debug;
pub mod launch;
pub mod listing;
pub mod original;
pub mod query;
pub mod subject;
pub mod summary;
pub mod value;

pub use wiretap_findings::printable;
