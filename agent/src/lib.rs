//! The JVMTI agent, libwiretap.so.
