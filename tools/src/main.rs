//! Records, replays and inspects runs of JVM programs.

fn main() {}
