//! Times the workloads under each recorder.

fn main() {}
