//! Verifies OOX programs and JVM bytecode by symbolic execution.
//!
//! Both languages are lowered to one intermediate form (`ir`), which one executor runs (`engine`) on
//! symbolic values (`term`), with the help of an SMT solver (`smt`). What unrolling cannot settle goes to
//! `proof` as Horn clauses.
//!
//! ```no_run
//! use wiretap_verify::{Dialect, Error, Oox, Options, SolverCommand, Target, Verdict};
//!
//! let source = "class Main { static void main(int x) { assert x * x >= 0; } }";
//! let target = Target::Oox(Oox::parse("square.oox", source, Dialect::Standard)?.into());
//! let report = target.verify(&Options::new(SolverCommand::any()?));
//! assert!(matches!(report.verdict, Verdict::True { .. }));
//! # Ok::<(), Error>(())
//! ```

#![forbid(unsafe_code)]

mod deadline;
mod driver;
mod engine;
mod error;
mod files;
mod ir;
mod java;
mod oox;
mod options;
mod proof;
mod report;
mod smt;
mod task;
mod term;

pub use engine::Position;
pub use error::{Error, SourceError};
pub use java::{Bytecode, Entry, JavaRun, Property};
pub use oox::{Dialect, Oox};
pub use options::{Merging, Options, Pruning, Side};
pub use report::{Assignment, Counterexample, Proof, Report, Statistics, Verdict};
pub use smt::{SolverCommand, SolverKind};
pub use task::Task;

use driver::on_deep_stack;

/// A program in either language.
pub enum Target {
    /// OOX source.
    Oox(Box<Oox>),
    /// Class files.
    Bytecode(Box<Bytecode>),
}

impl Target {
    /// Proves the program, refutes it, or says why it could do neither.
    pub fn verify(&self, options: &Options) -> Report {
        driver::verify(self.subject(), options)
    }

    /// The control-flow graph of the intermediate form, in DOT.
    pub fn control_flow_graph(&self) -> String {
        on_deep_stack(|| ir::dot(&mut *self.subject().program()))
    }

    fn subject(&self) -> &dyn Subject {
        match self {
            Self::Oox(oox) => &**oox,
            Self::Bytecode(bytecode) => &**bytecode,
        }
    }
}

/// What the executor needs from a language.
trait Subject: Sync {
    fn program(&self) -> Box<dyn ir::Program + '_>;

    /// Runs the real program on `inputs`, which should make it fail at `position`. The error says what
    /// happened instead.
    fn replay(
        &self,
        inputs: &[engine::Input],
        position: Position,
        deadline: &deadline::Deadline,
    ) -> Result<Counterexample, String>;
}
