//! Each file is a case. A name that ends in `_invalid` must be False, one in `_unknown` Unknown, and any other True.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wiretap_tests::{Jdk, Run, Sandbox, files_under};

use crate::{DEBIAN_SOLVERS, compile, program, require, sandbox, verify};

struct Case {
    name: String,
    arguments: Vec<String>,
}

impl Case {
    fn verdict(&self) -> &'static str {
        match self.name.rsplit('_').next() {
            Some("invalid") => "false",
            Some("unknown") => "unknown",
            _ => "true",
        }
    }

    fn with<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        self.arguments.iter().map(String::as_str).chain(options.iter().copied()).collect()
    }

    fn check(&self, sandbox: &Sandbox) -> Result<()> {
        let limit = if self.verdict() == "unknown" { "0.5" } else { "60" };
        require(sandbox, self.verdict(), &self.with(&["-t", limit])).map(drop)
    }
}

fn sources(folder: &str) -> Result<Vec<(String, String)>> {
    let read =
        |path: &PathBuf| Ok((path.file_stem().unwrap().to_string_lossy().into(), fs::read_to_string(path)?));
    files_under(program(folder).as_ref())?.iter().map(read).collect()
}

fn oox_cases() -> Result<Vec<Case>> {
    let case = |(name, _)| Case { arguments: vec![program(&format!("oox/{name}.oox"))], name };
    Ok(sources("oox")?.into_iter().map(case).collect())
}

/// Each case gets a package, so that one run of `javac` serves all.
fn java_cases(sandbox: &Sandbox) -> Result<Vec<Case>> {
    let mut sources = sources("java")?;
    sources.iter_mut().for_each(|(name, source)| source.insert_str(0, &format!("package {name}; ")));
    compile(sandbox, &sources)?;
    let case =
        |(name, _)| Case { arguments: vec!["--class-path=classes".into(), format!("{name}.Main")], name };
    Ok(sources.into_iter().map(case).collect())
}

#[test]
fn oox_cases_get_their_verdicts() -> Result<()> {
    let sandbox = sandbox()?;
    oox_cases()?.iter().try_for_each(|case| case.check(&sandbox))
}

#[test]
fn java_cases_get_their_verdicts() -> Result<()> {
    let sandbox = sandbox()?;
    java_cases(&sandbox)?.iter().try_for_each(|case| case.check(&sandbox))
}

#[test]
#[ignore = "takes a minute"]
fn java_cases_get_their_verdicts_on_every_jdk() -> Result<()> {
    Jdk::all().iter().try_for_each(|jdk| {
        let sandbox = Sandbox::new(jdk)?;
        java_cases(&sandbox)?
            .iter()
            .try_for_each(|case| case.check(&sandbox).map_err(|error| error.context(jdk.to_string())))
    })
}

#[test]
#[ignore = "takes a minute"]
fn printed_inputs_fail_with_the_tasks_own_verifier() -> Result<()> {
    let sandbox = sandbox()?;
    for case in java_cases(&sandbox)?.iter().filter(|case| case.verdict() == "false") {
        let printed = sandbox.tools(&["verify"]).args(&case.arguments).run()?.stdout;
        let property = format!("-D{}", printed.lines().last().unwrap_or_default());
        let run = sandbox
            .command(sandbox.jdk.tool("java"))
            .args(["-ea", &property, "-cp", "classes", &case.arguments[1]])
            .run()?;
        run.with_status(1)?.require_mention_of(&["java.lang.AssertionError"])?;
    }
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn no_option_or_solver_turns_a_verdict() -> Result<()> {
    let sandbox = sandbox()?;
    for case in oox_cases()?.into_iter().chain(java_cases(&sandbox)?) {
        let solvers = DEBIAN_SOLVERS.map(|solver| vec!["-i0", "--solver", solver]);
        let strategies = ["-p", "-a", "-i3", "-d40", "--merge=never", "--merge=always", "--only=proof"];
        for options in solvers.into_iter().chain(strategies.map(|option| vec![option])) {
            let report = verify(&sandbox, &case.with(&[&options[..], &["-t1"]].concat()))?;
            let verdict = &report["verdict"];
            ensure!(
                verdict == case.verdict() || verdict == "unknown",
                "{} with {options:?}: {report}",
                case.name
            );
        }
    }
    Ok(())
}

/// The search would hide a wrong proof by refuting these first.
#[test]
fn the_prover_sees_writes_through_unknown_references() -> Result<()> {
    let sandbox = sandbox()?;
    ["alias_in_loop", "callee_write"].iter().try_for_each(|name| {
        require(&sandbox, "unknown", &[&program(&format!("oox/{name}_invalid.oox")), "--only=proof", "-t2"])
            .map(drop)
    })
}
