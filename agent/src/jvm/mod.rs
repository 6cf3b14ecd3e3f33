//! Safe wrappers around the JVM. With `platform` and `events::lanes`, this is all of the agent's `unsafe`.
#![allow(unsafe_code)]

pub mod debugger;
mod entry_points;
mod hotspot;
mod jni;
mod jvmti;
mod launcher;
mod natives;
mod reflection;
mod weak;

pub use entry_points::{guarded, is_library_name, on_load};
pub use hotspot::HotSpot;
pub use jni::{Argument, Env, Field, Global, Method, Object, StaticField, StaticMethod};
pub use jvmti::{Capabilities, Jvmti, Notification, Vm};
pub(crate) use natives::trampolines;
pub use natives::{Handler, NativeCall};
pub use weak::{Weak, WeakTable};
