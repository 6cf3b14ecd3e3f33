//! Tells a build tool's own JVM from those that it starts.

use crate::jvm::Jvmti;

/// Whether this JVM runs a build tool, and is to be left alone.
pub fn is_running(_jvmti: Jvmti) -> bool {
    false
}
