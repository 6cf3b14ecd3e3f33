//! The solvers that can be used, and how each is started.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::Error;

/// A family of SMT solvers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolverKind {
    /// Z3, the only one that also solves Horn clauses.
    Z3,
    /// cvc5.
    Cvc5,
    /// CVC4.
    Cvc4,
    /// Yices 2, which has no floats.
    Yices2,
}

impl SolverKind {
    /// In order of preference.
    pub const ALL: [Self; 4] = [Self::Z3, Self::Cvc5, Self::Cvc4, Self::Yices2];

    fn executable(self) -> &'static str {
        match self {
            Self::Z3 => "z3",
            Self::Cvc5 => "cvc5",
            Self::Cvc4 => "cvc4",
            Self::Yices2 => "yices-smt2",
        }
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            // Z3's incremental core answers easy queries sooner, and its tactics hard ones.
            Self::Z3 => &["-in", "-smt2", "-memory:4096", "combined_solver.solver2_timeout=150"],
            Self::Cvc5 | Self::Cvc4 => &["--lang=smt2", "--incremental", "--nl-ext-tplanes"],
            Self::Yices2 => &["--incremental"],
        }
    }
}

/// An installed solver.
#[derive(Clone, Debug)]
pub struct SolverCommand {
    pub(crate) kind: SolverKind,
    pub(crate) path: PathBuf,
}

impl SolverCommand {
    /// The first solver that is on the `PATH`.
    pub fn any() -> Result<Self, Error> {
        SolverKind::ALL.into_iter().find_map(|kind| Self::find(kind, None).ok()).ok_or(Error::NoSolver)
    }

    /// A solver of this kind, under its usual name or as `executable`.
    pub fn find(kind: SolverKind, executable: Option<PathBuf>) -> Result<Self, Error> {
        let name = executable.unwrap_or_else(|| kind.executable().into());
        let path = if name.components().count() > 1 {
            Some(name.clone()).filter(|path| path.is_file())
        } else {
            let folders = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&folders).map(|folder| folder.join(&name)).find(|path| path.is_file())
        };
        Ok(Self { kind, path: path.ok_or(Error::MissingSolver(name))? })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(self.kind.arguments());
        command
    }
}
