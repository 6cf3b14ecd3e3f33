//! Access flags of classes, fields and methods (JVMS 4.1, 4.5 and 4.6).

/// Accessible from any package.
pub const PUBLIC: u16 = 0x0001;
/// Accessible only within the class and its nest.
pub const PRIVATE: u16 = 0x0002;
/// Accessible within the package and subclasses.
pub const PROTECTED: u16 = 0x0004;
/// A member of the class, not of its instances.
pub const STATIC: u16 = 0x0008;
/// Never extended, overridden or reassigned.
pub const FINAL: u16 = 0x0010;
/// On a class: `invokespecial` has its modern meaning.
pub const SUPER: u16 = 0x0020;
/// On a method: a call holds the monitor of the receiver or class.
pub const SYNCHRONIZED: u16 = 0x0020;
/// On a field: accesses are synchronisation actions.
pub const VOLATILE: u16 = 0x0040;
/// On a method: a compiler's forwarder to an override.
pub const BRIDGE: u16 = 0x0040;
/// On a field: left out of serialisation.
pub const TRANSIENT: u16 = 0x0080;
/// On a method: takes a variable number of arguments.
pub const VARARGS: u16 = 0x0080;
/// Implemented outside the JVM.
pub const NATIVE: u16 = 0x0100;
/// An interface, not a class.
pub const INTERFACE: u16 = 0x0200;
/// Has no instances, or no code.
pub const ABSTRACT: u16 = 0x0400;
/// Declared `strictfp`.
pub const STRICT: u16 = 0x0800;
/// Not present in the source.
pub const SYNTHETIC: u16 = 0x1000;
/// An annotation interface.
pub const ANNOTATION: u16 = 0x2000;
/// An enum class or one of its constants.
pub const ENUM: u16 = 0x4000;
/// A module descriptor, not a class.
pub const MODULE: u16 = 0x8000;
