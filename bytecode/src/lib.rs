//! Reads JVM class files and splices code into their methods.
//!
//! This crate runs inside every class load of a traced JVM. So it borrows from its input, looks inside a
//! method only when asked, and answers malformed bytes with an [`Error`], never a panic.
//!
//! It splices and does not rebuild: constant pool indices, local slots, members and attributes stay as they
//! are, and stack map frames are shifted instead of computed, so that no other class need be loaded.
//!
//! ```
//! use wiretap_bytecode::{ClassFile, Result, Rewriter, op};
//!
//! /// Makes every method call `Probes.enter()` first.
//! fn trace_entries(bytes: &[u8]) -> Result<Vec<u8>> {
//!     let class = ClassFile::parse(bytes)?;
//!     let mut rewriter = Rewriter::new(&class);
//!     let [high, low] = rewriter.method_ref(b"Probes", b"enter", b"()V")?.to_be_bytes();
//!     for (index, method) in class.methods.iter().enumerate() {
//!         if let Some(code) = class.code(method)? {
//!             rewriter.prepend(index, &code, &[op::INVOKESTATIC, high, low], 0)?;
//!         }
//!     }
//!     Ok(rewriter.finish())
//! }
//! ```

#![forbid(unsafe_code)]

pub mod access;
pub mod descriptor;
pub mod op;

mod attributes;
mod bytes;
mod class_file;
mod code;
mod constant_pool;
mod error;
mod flow;
mod instruction;
mod lines;
mod rewrite;
mod stack_map;
mod utf8;

pub use attributes::{Annotation, Bootstrap, Element};
pub use class_file::{ClassFile, Member};
pub use code::{Code, Handler, Variable};
pub use constant_pool::{Constant, ConstantPool, MemberRef};
pub use error::{Error, Result};
pub use flow::construction::{Construction, Initialised, Slot};
pub use flow::effect::effect;
pub use instruction::{Instruction, index_at};
pub use lines::Lines;
pub use rewrite::{Rewriter, Splice, latch};
pub use utf8::{decode_utf8, utf16_units};
