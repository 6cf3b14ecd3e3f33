//! The native method of the launcher in `wiretap.jar`.
