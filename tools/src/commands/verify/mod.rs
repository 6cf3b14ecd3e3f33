//! `verify`, `print-cfg` and `bench`, and `jip`, which takes the same three in Jip's order of arguments.

mod input;
mod output;
mod strategy;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use wiretap_tools::printable::{self, Printable};
use wiretap_verify::{Bytecode, Counterexample, Options, Target, Verdict};

use super::{Status, seconds};
use crate::console;
use crate::destination::{self, Readers};
use input::{Input, Program};
use output::{Row, Summary};
use strategy::Strategy;

/// Prove that a program cannot fail, or find inputs on which it does
///
/// Takes OOX, class files, Java source or an SV-COMP task. Exits 0 for True (proved for all inputs), 1 for
/// False (a counterexample, which was replayed), 2 for bad input and 3 for Unknown.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools verify sort.oox\n  \
                        wiretap-tools verify --class-path build Main --witness witness.graphml\n  \
                        wiretap-tools verify --class-path build --method Search.indexOf --exceptions")]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    verify: Verify,
    #[command(flatten)]
    strategy: Strategy,
}

/// Print a program's control-flow graph in DOT
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools print-cfg sort.oox | dot -Tsvg > sort.svg")]
pub struct GraphArguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    graph: Graph,
}

/// Verify a program at each of a range of depths, and print a row of figures for each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools bench sort.oox 20 60 10")]
pub struct BenchArguments {
    #[command(flatten)]
    program: Program,
    #[command(flatten)]
    bench: Bench,
    #[command(flatten)]
    strategy: Strategy,
}

/// Run `verify`, `print-cfg` or `bench` with arguments in Jip's order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools jip -c -i 1 sort.oox verify -d 100")]
pub struct JipArguments {
    #[command(flatten)]
    program: Program,
    #[command(flatten)]
    strategy: Strategy,
    #[command(subcommand)]
    mode: Mode,
}

#[derive(clap::Subcommand)]
enum Mode {
    /// Prove that the program cannot fail, or find inputs on which it does
    Verify(Verify),
    /// Print the control-flow graph in DOT
    PrintCfg(Graph),
    /// Print a row of figures for each depth
    Bench(Bench),
}

#[derive(clap::Args)]
struct Verify {
    /// Explore only paths of up to this many statements, and seek no other proof
    #[arg(short, long, value_name = "N")]
    depth: Option<u64>,
    #[command(flatten)]
    common: Common,
    /// Print each state on stderr
    #[arg(short, long)]
    verbose: bool,
    /// Write a Java counterexample as an SV-COMP witness: YAML if FILE ends in .yml or .yaml, else GraphML
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    /// Write a Java counterexample as a JUnit 4 test, whose class is named after FILE
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Record a Java counterexample's run in this folder, for `replay --debug`
    #[arg(long, value_name = "DIR")]
    history: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Graph {
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Bench {
    /// The first depth
    start: u64,
    /// The last depth [default: START]
    end: Option<u64>,
    /// The distance between depths
    #[arg(default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    step: u32,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Give up after this long
    #[arg(short, long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Print a JSON object for each verdict
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { input, verify, strategy }: Arguments) -> Result<Status> {
    verify.run(&input.open()?, strategy.options()?)
}

pub fn print_cfg(GraphArguments { input, graph }: GraphArguments) -> Result<Status> {
    graph.run(&input.open()?)
}

pub fn bench(BenchArguments { program, bench, strategy }: BenchArguments) -> Result<Status> {
    bench.run(&program.open()?, strategy.options()?)
}

pub fn jip(JipArguments { program, strategy, mode }: JipArguments) -> Result<Status> {
    let target = program.open()?;
    match mode {
        Mode::Verify(verify) => verify.run(&target, strategy.options()?),
        Mode::PrintCfg(graph) => graph.run(&target),
        Mode::Bench(bench) => bench.run(&target, strategy.options()?),
    }
}

/// Shows the source that an error is about, if it is about any.
pub fn quote(error: &anyhow::Error) {
    for line in error.downcast_ref().map(wiretap_verify::Error::quotation).unwrap_or_default() {
        _ = writeln!(io::stderr(), "{}", Printable(line));
    }
}

impl Verify {
    fn run(&self, target: &Target, options: Options) -> Result<Status> {
        let wants_files = [&self.witness, &self.junit, &self.history].iter().any(|path| path.is_some());
        match target {
            Target::Oox(_) => ensure!(!wants_files, "--witness, --junit and --history are for Java programs"),
            Target::Bytecode(_) => {
                ensure!(options.array_size.is_none(), "--symbolic-array-size is for OOX programs")
            }
        }
        let test_class = self.junit.as_deref().map(class_name).transpose()?;
        let observer =
            self.verbose.then_some::<fn(&str)>(|state| _ = writeln!(io::stderr(), "{}", Printable(state)));
        let report =
            target.verify(&Options { depth: self.depth, time: self.common.timeout, observer, ..options });
        console::report(&Summary(&report), self.common.json)?;
        Ok(match &report.verdict {
            Verdict::True { .. } => Status::Clean,
            Verdict::Unknown { .. } => Status::Undecided,
            Verdict::False { counterexample } => {
                self.save(target, counterexample, test_class)?;
                Status::Findings
            }
        })
    }

    fn save(&self, target: &Target, counterexample: &Counterexample, test_class: Option<&str>) -> Result<()> {
        let (Target::Bytecode(bytecode), Some(run)) = (target, &counterexample.java) else { return Ok(()) };
        let write = |path: &Path, text: String| {
            destination::write(path, Readers::Anyone, |out| out.write_all(text.as_bytes()))
        };
        if let Some(path) = &self.witness {
            write(
                path,
                if input::is_yaml(path) {
                    bytecode.yaml_witness(counterexample, run)
                } else {
                    bytecode.graphml_witness(run)
                },
            )?;
        }
        if let Some((path, name)) = self.junit.as_ref().zip(test_class) {
            write(path, bytecode.junit_test(run, name))?;
        }
        if let Some(folder) = &self.history {
            let mut record = Command::new(env::current_exe()?);
            record.args(["record", "--out"]).arg(folder).arg("--").args(bytecode.replay_command(run)?);
            let output = record
                .envs([Bytecode::LOCALE])
                .stdin(Stdio::null())
                .output()
                .context("cannot start the recording")?;
            if output.status.code() != Some(1) {
                bail!("cannot record the counterexample: {}", String::from_utf8_lossy(&output.stderr).trim());
            }
            console::tell(format_args!(
                "to debug it: wiretap-tools replay {} --debug 5005",
                printable::shell_path(folder)
            ));
        }
        Ok(())
    }
}

fn class_name(file: &Path) -> Result<&str> {
    let is_identifier = |name: &&str| {
        !name.starts_with(char::is_numeric) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let name = file.file_stem().and_then(|stem| stem.to_str()).filter(is_identifier);
    name.with_context(|| format!("{} cannot name a Java class", file.display()))
}

impl Graph {
    fn run(&self, target: &Target) -> Result<Status> {
        let dot = target.control_flow_graph();
        let text = if self.json { printable::json(&json!({"dot": dot})) + "\n" } else { dot };
        console::print(&text)?;
        Ok(Status::Clean)
    }
}

impl Bench {
    fn run(&self, target: &Target, options: Options) -> Result<Status> {
        let end = self.end.unwrap_or(self.start);
        ensure!(self.start <= end, "the last depth, {end}, is less than the first");
        for limit in (self.start..=end).step_by(self.step as usize) {
            let report =
                target.verify(&Options { depth: Some(limit), time: self.common.timeout, ..options.clone() });
            console::report(&Row { limit, report, is_first: limit == self.start }, self.common.json)?;
        }
        Ok(Status::Clean)
    }
}
