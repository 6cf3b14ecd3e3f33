//! Races a search for counterexamples, in rounds of growing bounds, against attempts at a proof.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use crate::deadline::Deadline;
use crate::engine::{Executor, Gaps, Stop};
use crate::{Options, Proof, Report, Side, Subject, Verdict, proof};

/// The executor's calls nest as the program's do. Only the part that is used is ever mapped.
const STACK: usize = 1 << 30;
const FIRST_BOUND: u32 = 2;
/// Most programs need no proof beyond the search, so that has a head start of this bound or this time.
const HEAD_START: (u32, Duration) = (16, Duration::from_millis(150));

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).expect("a thread can be started")
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| spawn(scope, work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub fn verify(subject: &dyn Subject, options: &Options) -> Report {
    let (started, deadline) = (Instant::now(), &Deadline::after(options.time));
    let (is_hard, wait) = mpsc::channel();
    let (searched, proved) = thread::scope(|scope| {
        let prover = spawn(scope, move || {
            let is_needed = wait.recv_timeout(HEAD_START.1) != Err(RecvTimeoutError::Disconnected);
            let is_wanted = options.depth.is_none() && options.only != Some(Side::Search);
            let proof = (is_needed && is_wanted).then(|| proof::prove(subject, options, deadline))?;
            proof.inspect(|_| deadline.cancel())
        });
        let searched = spawn(scope, move || {
            let mut executor = Executor::for_search(subject, options, deadline.clone());
            let verdict = search(&mut executor, options, &is_hard);
            match verdict {
                Verdict::Unknown { .. } => _ = is_hard.send(()),
                _ => deadline.cancel(),
            }
            Report { verdict, statistics: executor.statistics() }
        });
        (searched.join(), prover.join().ok().flatten())
    });
    let mut report = searched.unwrap_or_else(|_| Report {
        verdict: Verdict::Unknown { reason: "the executor failed; the bytecode may be ill-typed".into() },
        statistics: Default::default(),
    });
    if let (Verdict::Unknown { .. }, Some(proof)) = (&report.verdict, proved) {
        report.verdict = Verdict::True { proof };
    }
    report.statistics.seconds = started.elapsed().as_secs_f64();
    report
}

fn search(executor: &mut Executor, options: &Options, is_hard: &Sender<()>) -> Verdict {
    if options.only == Some(Side::Proof) {
        return Verdict::Unknown { reason: "no proof was found, and no counterexample sought".into() };
    }
    let (mut bound, mut last_gap) = (FIRST_BOUND, None);
    let limit = loop {
        match executor.search(bound, Duration::from_secs(2 * u64::from(bound))) {
            Ok(()) => match &executor.gaps {
                Gaps { passing: None, lasting: None } => return Verdict::True { proof: Proof::AllPaths },
                Gaps { passing: None, lasting: Some(reason) } => {
                    return Verdict::Unknown { reason: reason.clone() };
                }
                // The loops of quantifiers and of the JDK pass no statement, so the depth alone would never end them.
                Gaps { passing: Some(reason), lasting }
                    if options
                        .depth
                        .is_some_and(|depth| bound >= HEAD_START.0 && u64::from(bound) >= depth) =>
                {
                    return Verdict::Unknown { reason: lasting.as_ref().unwrap_or(reason).clone() };
                }
                Gaps { passing, .. } => last_gap.clone_from(passing),
            },
            Err(Stop::Refuted(counterexample)) => return Verdict::False { counterexample },
            Err(Stop::OutOfMemory) => break "the search grew too large".into(),
            Err(Stop::OutOfTime | Stop::Restart) => {
                break format!("the time limit of {:?} was reached", options.time);
            }
        }
        if bound >= HEAD_START.0 {
            _ = is_hard.send(());
        }
        bound = bound.saturating_add(bound / 2);
    };
    let gap = executor.gaps.lasting.take().or(last_gap);
    Verdict::Unknown { reason: gap.map_or(limit.clone(), |gap| format!("{limit}; {gap}")) }
}
