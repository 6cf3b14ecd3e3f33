//! Real classes with the agent's real probes pass the JVM's verifier.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{Jdk, Outcome, Product, Program, Run, Sandbox, Size, Workload, debian, suite};

use crate::{full_trial, program};

/// Between them, every probe. Facts cannot be had beside ids, nor those beside the Analyzer's labels.
const PLANS: [&str; 3] = [
    "recorder=BinaryHistoryLogger+CallGraph+ReachableMethodsAnalyzer,points=all,\
     detail=references+results+collections+synchronisation",
    "recorder=PointsTo+CallGraph+ReachableMethods",
    "recorder=ReachableMethodsAnalyzer,overapproximation=/dev/null,threads=serial,points=collections",
];

/// The probes of a JDK that is not traced.
const INSIDE_THE_JDK: &str =
    "recorder=BinaryHistoryLogger,points=collections,detail=collections+synchronisation";

/// `sipush 0x7e57` and `ireturn`, which becomes `areturn`.
const CONTROL_CODE: [u8; 4] = [0x11, 0x7e, 0x57, 0xac];
const ARETURN: u8 = 0xb0;

pub fn trials() -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for jdk in Jdk::all() {
        trials.push(full_trial("verifier::image", jdk, || image(jdk)));
        trials.push(full_trial("verifier::workloads", jdk, || workloads(jdk)));
    }
    // Groovy's compiler leaves dead code in synchronized methods, with frames that lack `this`.
    let sample = || {
        let both = debian::jars(&["junit4", "groovy-all"]).into_iter().map(Into::into);
        jars(Jdk::primary(), both.collect(), &["org.junit.", "org.codehaus.groovy.tools.shell.util."])
    };
    trials.push(suite::trial("verifier::sample".into(), Jdk::primary(), 8, sample));
    Ok(trials)
}

fn image(jdk: &Jdk) -> Result<()> {
    let (sandbox, mut linker) = (Sandbox::with(jdk, Product::current()?, Size::Large)?, program("Linker")?);
    let listed = sandbox.java(None, &linker.with_arguments(&["jdk"])).succeed()?.stdout;
    let names: Vec<_> = listed.lines().collect();
    linker.jvm_options = ["-Xbootclasspath/a:spoiled", "-Xshare:off"].map(String::from).into();
    linker.jvm_options.extend((jdk.release > 8).then(|| "--add-modules=ALL-SYSTEM".into()));
    let traced = PLANS.map(|plan| format!("{plan},ignoredprefixes="));
    link(&sandbox, linker, &names, &[&traced[..], &[INSIDE_THE_JDK.into()]].concat())
}

fn workloads(jdk: &Jdk) -> Result<()> {
    let mut all = BTreeSet::new();
    for workload in Workload::all(Size::Tiny)?.iter().filter(|workload| workload.min_jdk() <= jdk.release) {
        all.extend(workload.program(Jdk::primary())?.class_path.into_iter().filter(|entry| entry.is_file()));
    }
    jars(jdk, all, &[""])
}

fn jars(jdk: &Jdk, jars: BTreeSet<PathBuf>, packages: &[&str]) -> Result<()> {
    let (sandbox, mut linker) = (Sandbox::with(jdk, Product::current()?, Size::Large)?, program("Linker")?);
    let listed = sandbox.java(None, &linker.with_arguments(&["jars"])).args(&jars).succeed()?.stdout;
    linker.class_path.extend(jars);
    let names = listed.lines().filter(|name| packages.iter().any(|package| name.starts_with(package)));
    link(&sandbox, linker, &names.collect::<Vec<_>>(), &PLANS.map(String::from))
}

/// Requires that just the same classes fail under each plan as without the agent, a spoiled one among them.
fn link(sandbox: &Sandbox, linker: Program, names: &[&str], plans: &[String]) -> Result<()> {
    let mut control = fs::read(linker.classes().join("Control.class"))?;
    let code = control.windows(CONTROL_CODE.len()).position(|bytes| bytes == CONTROL_CODE);
    control[code.context("Control has other code")? + CONTROL_CODE.len() - 1] = ARETURN;
    fs::create_dir(sandbox.path("spoiled"))?;
    fs::write(sandbox.path("spoiled/Control.class"), control)?;
    fs::write(sandbox.path("names"), names.join("\n") + "\nControl")?;
    let mut linker = linker.with_arguments(&["link", "names"]);
    linker.class_path.insert(0, "spoiled".into());
    let flags =
        ["-XX:+UnlockDiagnosticVMOptions", "-XX:+BytecodeVerificationLocal", "-XX:TieredStopAtLevel=1"];
    linker.jvm_options.extend(flags.map(String::from));

    let run = |java| {
        let outcome = sandbox.run(java)?;
        // The JVM lists these in a random order.
        let stderr =
            outcome.stderr.lines().filter(|line| !line.contains("Using incubator modules")).collect();
        anyhow::Ok(Outcome { stderr, ..outcome })
    };
    let plain = run(sandbox.java(None, &linker))?.with_status(0)?;
    let failures: BTreeMap<_, _> = plain.stdout.lines().filter_map(|line| line.split_once(' ')).collect();
    ensure!(failures.get("Control") == Some(&"VerifyError"), "the verifier did not run\n{plain}");
    let linked: Vec<_> = names.iter().filter(|name| !failures.contains_key(*name)).collect();
    ensure!(linked.len() * 10 > names.len() * 9, "few classes link even without the agent\n{plain}");
    eprintln!("{} of {} classes link on {}", linked.len(), names.len(), sandbox.jdk);

    for plan in plans {
        run(sandbox.traced(plan, &linker))?.require_same_as(&plain)?;
        if plan != INSIDE_THE_JDK {
            let traced: HashSet<_> = sandbox.lines("_wiretap/classes.txt")?.into_iter().collect();
            let untraced: Vec<_> = linked
                .iter()
                .filter(|name| !traced.contains(&name.trim_start_matches("Lib.").replace('.', "/")))
                .collect();
            ensure!(untraced.len() * 50 < linked.len(), "not traced under {plan}: {untraced:?}");
            let skipped = sandbox.lines("_wiretap/skipped.txt")?.len();
            eprintln!("{} are not traced, and skipped.txt has {skipped} lines, under {plan}", untraced.len());
        }
    }
    Ok(())
}
