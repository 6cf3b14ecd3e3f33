//! Times a prover on a generated trace that is never stored, or prints that trace in the STD format.
//!
//!     cargo run --release -p wiretap-predict --example scale -- SHAPE STEPS syncp|shb|hb|wcp|osr|deadlocks|std
//!
//! The shape `read` takes the path of an STD file in place of the steps.

mod shapes;

use std::cell::Cell;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, bail};
use wiretap_predict::formats::{RapidFormat, RapidRun};
use wiretap_predict::{Action, Limits, Prover, Step, Trace, deadlocks, races};

use shapes::{SHAPES, Shape};

struct Generated {
    shape: Shape,
    steps: u64,
    scans: Cell<u32>,
}

impl Trace for Generated {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        self.scans.set(self.scans.get() + 1);
        self.shape.generate(self.steps, take);
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [shape, steps, task] = &arguments[..] else { bail!("usage: scale SHAPE STEPS TASK") };
    if shape == "read" {
        return run(&RapidRun::read(std::fs::File::open(steps)?, RapidFormat::Std)?, task);
    }
    let &(_, shape) = SHAPES.iter().find(|(name, _)| name == shape).context("no such shape")?;
    let trace = Generated { shape, steps: steps.parse::<f64>()? as u64, scans: Cell::new(0) };
    run(&trace, task)?;
    eprintln!("{} scans", trace.scans.get());
    Ok(())
}

fn run(trace: &dyn Trace, task: &str) -> Result<()> {
    let prover = match task {
        "std" => return print(trace),
        "generate" => return trace.scan(&mut |steps| _ = std::hint::black_box(steps)),
        "deadlocks" => {
            let found = deadlocks(trace, Limits::default())?;
            let (predicted, undecided) = (found.deadlocks.len(), found.undecided.len());
            println!("{predicted} deadlocks, {undecided} undecided, limit at {:?}", found.gave_up_at);
            return Ok(());
        }
        "syncp" => Prover::SyncP,
        "shb" => Prover::Shb,
        "hb" => Prover::Hb,
        "wcp" => Prover::Wcp,
        "osr" => Prover::Osr,
        _ => bail!("no such task"),
    };
    let found = races(trace, prover, Limits::default())?;
    println!("{} races, {} racy events", found.races.len(), found.racy_events);
    Ok(())
}

fn print(trace: &dyn Trace) -> Result<()> {
    let (mut out, mut outcome) = (BufWriter::new(io::stdout().lock()), Ok(()));
    trace.scan(&mut |steps| {
        for &Step { thread, action, operand, location } in steps {
            let operation = match action {
                Action::Read => "r(V",
                Action::Write => "w(V",
                Action::Acquire => "acq(L",
                Action::Release => "rel(L",
                Action::Fork => "fork(T",
                _ => unreachable!("no shape has another action"),
            };
            if outcome.is_ok() {
                outcome = writeln!(out, "T{thread}|{operation}{operand})|{location}");
            }
        }
    })?;
    Ok(outcome.and_then(|()| out.flush())?)
}
