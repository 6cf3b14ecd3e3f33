//! Jip's options, and the choice of solver.

use std::path::PathBuf;

use anyhow::Result;
use wiretap_verify::{Merging, Options, Pruning, Side, SolverCommand, SolverKind};

#[derive(clap::Args)]
#[command(next_help_heading = "Strategy")]
pub struct Strategy {
    /// Check every branch for feasibility (the default)
    #[arg(short, long)]
    constant_pruning: bool,
    /// Check one branch in four
    #[arg(short, long)]
    probabilistic_pruning: bool,
    /// Check more branches while that prunes paths, and fewer while it does not
    #[arg(short, long)]
    adaptive_pruning: bool,
    /// Narrow the inputs' intervals this often after each condition; 0 leaves everything to the solver
    #[arg(short, long, value_name = "N", default_value_t = 1)]
    infer_size: u8,
    /// Give each input array of an OOX program exactly N elements
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    symbolic_array_size: Option<u32>,
    /// Which paths to join where they meet
    #[arg(long, value_enum, value_name = "WHICH", default_value_t = Merge::Branches)]
    merge: Merge,
    /// Run only the search, or only the prover
    #[arg(long, value_enum, value_name = "SIDE")]
    only: Option<Only>,
    /// Simplify expressions (always on)
    #[arg(short, long)]
    expression_evaluator: bool,
    /// Remember the solver's answers (always on)
    #[arg(short = 'f', long, visible_alias = "formula-caching")]
    expression_caching: bool,
    /// Put operands and conditions in order first (always on)
    #[arg(long, visible_alias = "equivalent-formula-caching")]
    normalized_expression_caching: bool,
    #[command(flatten)]
    solver: SolverChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    Search,
    Proof,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Merge {
    Never,
    Branches,
    Always,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct SolverChoice {
    /// The solver [default: the first of these on the PATH]
    #[arg(long, value_enum, value_name = "NAME")]
    solver: Option<SolverName>,
    /// Start Z3 as this program
    #[arg(long, value_name = "PROGRAM")]
    z3_arg: Option<PathBuf>,
    /// Start cvc5 as this program
    #[arg(long, value_name = "PROGRAM")]
    cvc5_arg: Option<PathBuf>,
    /// Start CVC4 as this program
    #[arg(long, value_name = "PROGRAM")]
    cvc4_arg: Option<PathBuf>,
    /// Start Yices 2 as this program
    #[arg(long, value_name = "PROGRAM")]
    yices2_arg: Option<PathBuf>,
    /// The same as `--solver z3`: no solver is linked in
    #[arg(long)]
    z3_api: bool,
}

/// In the order of [`SolverKind::ALL`].
#[derive(Clone, Copy, clap::ValueEnum)]
enum SolverName {
    Z3,
    Cvc5,
    Cvc4,
    Yices2,
}

impl Strategy {
    pub fn options(self) -> Result<Options> {
        let pruning = match (self.constant_pruning, self.probabilistic_pruning, self.adaptive_pruning) {
            (false, true, _) => Pruning::Probabilistic,
            (false, false, true) => Pruning::Adaptive,
            _ => Pruning::Constant,
        };
        let merging = match self.merge {
            Merge::Never => Merging::Never,
            Merge::Branches => Merging::Branches,
            Merge::Always => Merging::Always,
        };
        let only = self.only.map(|only| match only {
            Only::Search => Side::Search,
            Only::Proof => Side::Proof,
        });
        let (narrowing_rounds, array_size) = (self.infer_size.into(), self.symbolic_array_size);
        Ok(Options {
            only,
            pruning,
            merging,
            narrowing_rounds,
            array_size,
            ..Options::new(self.solver.find()?)
        })
    }
}

impl SolverChoice {
    fn find(self) -> Result<SolverCommand, wiretap_verify::Error> {
        let programs =
            SolverKind::ALL.into_iter().zip([self.z3_arg, self.cvc5_arg, self.cvc4_arg, self.yices2_arg]);
        let named = self
            .solver
            .or(self.z3_api.then_some(SolverName::Z3))
            .map(|name| (SolverKind::ALL[name as usize], None));
        match programs.filter(|(_, program)| program.is_some()).chain(named).next() {
            Some((kind, program)) => SolverCommand::find(kind, program),
            None => SolverCommand::any(),
        }
    }
}
