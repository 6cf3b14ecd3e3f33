//! Turns a folder of Java files into tests, one for each file and JDK.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Completion, Trial};

use crate::{Case, Jdk, Sandbox, files_under, repository};

/// A test of `check` for each case in `tests/cases/<folder>` and each JDK, named `<case>::jdk<release>`. Those that
/// are not due are ignored.
pub fn case_trials(
    folder: &str,
    check: fn(&Case, &'static Jdk) -> Result<()>,
    is_due: fn(usize, u32, &Jdk) -> bool,
) -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for (row, file) in files_under(&repository().join("tests/cases").join(folder))?.into_iter().enumerate() {
        let case = Arc::new(Case::load(&file)?);
        for jdk in Jdk::all() {
            let (case, is_due) = (Arc::clone(&case), is_due(row, case.min_jdk, jdk));
            let trial = trial(format!("{}::{jdk}", case.name), jdk, case.min_jdk, move || check(&case, jdk));
            trials.push(trial.with_ignored_flag(!is_due));
        }
    }
    Ok(trials)
}

/// Whether `jdk` has its turn at the test in this row, among those that are new enough.
pub fn on_one_jdk(row: usize, min_jdk: u32, jdk: &Jdk) -> bool {
    Jdk::all().iter().filter(|able| able.release >= min_jdk).cycle().nth(row) == Some(jdk)
}

/// A test that is reported as ignored, with the reason, if `jdk` is older than `min_jdk`.
pub fn trial(
    name: String,
    jdk: &Jdk,
    min_jdk: u32,
    test: impl FnOnce() -> Result<()> + Send + 'static,
) -> Trial {
    if jdk.release < min_jdk {
        return Trial::ignorable_test(name, move || {
            Ok(Completion::ignored_with(format!("needs JDK {min_jdk}")))
        });
    }
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

/// A test named `<name>::jdk<release>`, in a sandbox of its own.
pub fn sandboxed(
    name: &str,
    jdk: &'static Jdk,
    test: impl FnOnce(&Sandbox) -> Result<()> + Send + 'static,
) -> Trial {
    trial(format!("{name}::{jdk}"), jdk, 8, move || test(&Sandbox::new(jdk)?))
}

/// Runs the tests that the command line selects.
pub fn run(trials: Vec<Trial>) -> Result<ExitCode> {
    ensure!(!trials.is_empty(), "this suite found no tests");
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
