//! The Recorder trait and the recorders that ship with Wiretap.
