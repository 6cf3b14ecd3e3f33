//! The calls that only `debug` needs.
