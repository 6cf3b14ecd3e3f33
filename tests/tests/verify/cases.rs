//! Each file is a case. A name that ends in `_invalid` must be False, and one in `_unknown` Unknown. One in `_endless`
//! is Unknown because time runs out. Any other must be True.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wiretap_tests::{Jdk, Run, Sandbox, files_under};

use crate::{DEBIAN_SOLVERS, compile, program, require, verify};

struct Case {
    name: String,
    arguments: Vec<String>,
}

impl Case {
    fn verdict(&self) -> &'static str {
        match self.name.rsplit('_').next() {
            Some("invalid") => "false",
            Some("unknown" | "endless") => "unknown",
            _ => "true",
        }
    }

    fn with<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        self.arguments.iter().map(String::as_str).chain(options.iter().copied()).collect()
    }

    fn check(&self, sandbox: &Sandbox) -> Result<()> {
        let is_endless = self.name.ends_with("_endless");
        let report =
            require(sandbox, self.verdict(), &self.with(&["-t", if is_endless { "0.5" } else { "60" }]))?;
        ensure!(report["reason"].to_string().contains("time limit") == is_endless, "{}: {report}", self.name);
        Ok(())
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
    let sandbox = Sandbox::primary()?;
    oox_cases()?.iter().try_for_each(|case| case.check(&sandbox))
}

#[test]
fn java_cases_get_their_verdicts() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    java_cases(&sandbox)?.iter().try_for_each(|case| case.check(&sandbox))
}

#[test]
#[ignore = "takes a minute"]
fn java_cases_get_their_verdicts_on_every_jdk() -> Result<()> {
    Jdk::each(|jdk| {
        let sandbox = Sandbox::new(jdk)?;
        java_cases(&sandbox)?.iter().try_for_each(|case| case.check(&sandbox))
    })
}

#[test]
#[ignore = "takes a minute"]
fn printed_inputs_fail_with_the_tasks_own_verifier() -> Result<()> {
    let sandbox = Sandbox::primary()?;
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
    let sandbox = Sandbox::primary()?;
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
    let sandbox = Sandbox::primary()?;
    ["alias_in_loop", "callee_write"].iter().try_for_each(|name| {
        require(&sandbox, "unknown", &[&program(&format!("oox/{name}_invalid.oox")), "--only=proof"])
            .map(drop)
    })
}
