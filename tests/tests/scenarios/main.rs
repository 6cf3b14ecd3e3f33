//! Whole programs replay when the world that they ran in is gone. Their sources are in `programs/scenarios`.
//!
//! These are slow, so they run only on the primary JDK unless `WIRETAP_JDKS` names others. Each is recorded and
//! replayed `WIRETAP_REPEATS` times, every third time with all cores busy.

mod busy;
mod javac;
mod junit;
mod languages;
mod launches;
mod repetition;
mod services;

use std::process::ExitCode;
use std::{env, slice};

use anyhow::{Context, Result};
use wiretap_tests::{Jdk, Sandbox, Scenario, settings, suite};

type Test = fn(&Sandbox) -> Result<()>;

/// Each test's name, and the oldest release that runs it.
const TESTS: [(&str, u32, Test); 12] = [
    ("jetty", 8, |sandbox| services::replays_alone(sandbox, Scenario::Jetty)),
    ("h2_file", 11, |sandbox| services::replays_alone(sandbox, Scenario::H2File)),
    ("nothing_is_sent", 8, services::nothing_is_sent),
    ("junit_jacoco_mockito", 11, junit::with_two_agents),
    ("javac", 8, javac::hundred_files),
    ("kotlin", 8, languages::kotlin),
    ("scala", 8, languages::scala),
    ("launch::jar", 8, launches::jar),
    ("launch::argument_file", 11, launches::argument_file),
    ("launch::java_agent", 8, launches::java_agent),
    ("launch::wildcard", 8, launches::wildcard),
    ("launch::module_path", 11, launches::module_path),
];

fn main() -> Result<ExitCode> {
    let jdks =
        if env::var_os("WIRETAP_JDKS").is_some() { Jdk::all() } else { slice::from_ref(Jdk::primary()) };
    let trials = jdks.iter().flat_map(|jdk| {
        TESTS.map(|(name, min_jdk, test)| {
            suite::trial(format!("{name}::{jdk}"), jdk, min_jdk, move || repeat(test, jdk))
        })
    });
    suite::run(trials.collect())
}

fn repeat(test: Test, jdk: &Jdk) -> Result<()> {
    (1..=settings::repeats()).try_for_each(|round| {
        let once = || test(&Sandbox::new(jdk)?).with_context(|| format!("round {round}"));
        if round % 3 == 0 { busy::during(once) } else { once() }
    })
}
