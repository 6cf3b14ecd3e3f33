//! End-to-end tests on real JVMs.
