//! Finds classes in folders, jars and the JDK, and links them as a JVM would (JVMS 5.3 and 5.4).
//!
//! Nothing is read until it is asked for. A class, once loaded, lives as long as the process, so classes,
//! members and names are `Copy` and borrow from nothing. Names are in modified UTF-8, as in class files.
//!
//! ```no_run
//! use wiretap_classpath::{ClassPath, Jdk, Result};
//!
//! fn main() -> Result<()> {
//!     let classes = ClassPath::open("build:lib/*".as_ref(), Some(Jdk::find()?))?;
//!     let size = classes.load(b"java/util/List")?.resolve_method(b"size", b"()I");
//!     let list = classes.load(b"java/util/ArrayList")?;
//!     assert_eq!(size.and_then(|size| list.select(size)).map(|method| method.class), Some(list));
//!     Ok(())
//! }
//! ```

#![forbid(unsafe_code)]

mod class;
mod class_path;
mod error;
mod image;
mod jar;
mod jdk;
mod lambda;
mod member;
mod root;

pub use class::{Class, Loaded, Origin};
pub use class_path::ClassPath;
pub use error::{Error, Result};
pub use jdk::Jdk;
pub use lambda::{HandleKind, Lambda};
pub use member::{Field, Method};
