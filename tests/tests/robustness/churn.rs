//! Threads, loaders and objects come and go. The agent forgets them, and its results lack nothing.

use std::time::Duration;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Jdk, Outcome, Program, Recorder, Run, Sandbox};

use crate::{full_trial, in_rotation, program};

/// Each of `Churn`'s bursts has this many threads and loaders.
const PER_BURST: usize = 20;
const BURSTS: usize = 16;

/// What the agent's share of memory may gain from the second quarter of a run to the last, in kilobytes.
const FLAT: i64 = 3000;

pub fn trials() -> Vec<Trial> {
    let (jdk, jdks) = (Jdk::primary(), Jdk::all().iter().collect::<Vec<_>>());
    let mut trials = in_rotation("churn::edges", 3, &jdks, results);
    trials.extend(in_rotation("churn::facts", 4, &jdks, results).pop());
    trials.push(full_trial("churn::memory::unpaced", jdk, || memory(jdk, 0)));
    trials.push(full_trial("churn::memory::ten_minutes", jdk, || memory(jdk, 1000)));
    trials
}

fn churn(bursts: usize, milliseconds_each: u64) -> Result<Program> {
    let mut churn = program("Churn")?;
    churn.arguments = vec![bursts.to_string(), milliseconds_each.to_string()];
    // The heap is held still, and C2's own memory would come and go.
    let flags = ["-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"];
    churn.jvm_options = flags.map(String::from).into();
    Ok(churn)
}

fn results(jdk: &Jdk, recorders: &[Recorder]) -> Result<()> {
    let (churn, plugins) = (churn(BURSTS, 0)?, BURSTS * PER_BURST + 1);
    let runs = 2 * plugins - 1;
    Recorder::each(recorders, |recorder| {
        let sandbox = Sandbox::new(jdk)?;
        let run = sandbox.traced(recorder.options(), &churn).succeed()?;
        ensure!(run.stderr.is_empty(), "{run}");
        sandbox.require_results_of(recorder)?;
        let count = |file: &str, parts: &[&str]| {
            let lines = sandbox.lines(format!("_wiretap/{file}"))?;
            anyhow::Ok(lines.iter().filter(|line| parts.iter().all(|part| line.contains(part))).count())
        };
        let (found, expected) = match recorder {
            Recorder::CallGraph => (count("calls.tsv", &["Churn$Node.refuse:()V", &format!("\t{runs}")])?, 1),
            Recorder::Facts => {
                (count("facts.tsv", &["Churn.survivor:", "Churn$Plugin.get:()Ljava/lang/Object;!"])?, 1)
            }
            Recorder::PointsTo => (unclosed_calls(&sandbox)?, 0),
            _ => (count("classes.txt", &["Churn$Node"])?, plugins),
        };
        ensure!(found == expected, "expected {expected}, found {found}");
        if recorder.is_serial() {
            sandbox.tools(&["replay", HISTORY]).run()?.require_replay_of(&run)?;
        }
        Ok(())
    })
}

/// It takes a class's names to see that one of its handlers has closed a call.
fn unclosed_calls(sandbox: &Sandbox) -> Result<usize> {
    let mut counts = [0usize; 3];
    for file in wiretap_tests::files_under(&sandbox.path("_wiretap/pointsto"))? {
        std::fs::read(file)?.iter().step_by(5).for_each(|&tag| counts[usize::from(tag)] += 1);
    }
    Ok(counts[0].abs_diff(counts[1]))
}

fn memory(jdk: &Jdk, milliseconds_each: u64) -> Result<()> {
    use Recorder::*;
    let churn = churn(600, milliseconds_each)?;
    let recorders = [Default, History, Reachable, CallGraph, Facts, PointsTo];
    let start = |recorder: Option<Recorder>| {
        let sandbox = Sandbox::new(jdk)?;
        let flag = recorder.map(|recorder| sandbox.product.agent_flag(recorder.options()));
        anyhow::Ok((sandbox.java(flag.as_deref(), &churn).start()?, sandbox))
    };
    let running = [None].into_iter().chain(recorders.map(Some)).map(start).collect::<Result<Vec<_>>>()?;
    let finished =
        running.into_iter().map(|(java, _sandbox)| quarters(&java.finish_within(Duration::from_secs(1800))?));
    let sizes = finished.collect::<Result<Vec<_>>>()?;

    eprintln!("plain: {:?} kB", sizes[0]);
    Recorder::each(&recorders, |recorder| {
        let traced = sizes[1 + recorders.iter().take_while(|&&other| other != recorder).count()];
        let own: [i64; 4] = std::array::from_fn(|quarter| traced[quarter] - sizes[0][quarter]);
        eprintln!("{recorder}: {own:?} kB more");
        ensure!(own[3] - own[1] < FLAT, "the agent's memory grew: {own:?} kB");
        Ok(())
    })
}

/// The mean resident size in each quarter of a run.
fn quarters(run: &Outcome) -> Result<[i64; 4]> {
    ensure!(run.status == 0 && run.stderr.is_empty(), "{run}");
    let sizes = run.stdout.lines().map(str::parse).collect::<Result<Vec<i64>, _>>()?;
    let length = sizes.len() / 4;
    Ok(std::array::from_fn(|quarter| sizes[quarter * length..][..length].iter().sum::<i64>() / length as i64))
}
