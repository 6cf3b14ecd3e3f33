//! Compares the executor with the JVM on generated programs.
//!
//! The JVM tabulates each method over a small square of inputs. The method must then be proved equal to its
//! table, be refuted where one entry is changed, and never be proved to avoid a result that it has.

use std::env;
use std::ops::Range;

use anyhow::{Result, ensure};
use serde_json::json;
use wiretap_tests::{Run, Sandbox};

use crate::generator::{Generator, PRELUDE};
use crate::{DEBIAN_SOLVERS, compile, verify};

const SIDE: usize = 4;
const STRATEGIES: [&str; 7] = ["-c", "-p", "-a", "-i3", "--merge=never", "--merge=always", "--only=search"];

fn tabulate(sandbox: &Sandbox, seeds: Range<u64>, is_hard: bool) -> Result<Vec<Vec<i32>>> {
    let method = |seed| {
        format!(
            "static int f{seed}(int a, int b) {{\n{}\n}}\n",
            Generator::new(seed, is_hard && seed % 4 == 3).method()
        )
    };
    let print = |seed| {
        format!(
            "for (int i = 0; i < {SIDE} * {SIDE}; i++) System.out.println(f{seed}(i / {SIDE}, i % {SIDE}));\n"
        )
    };
    let (methods, prints): (String, String) = seeds.map(|seed| (method(seed), print(seed))).unzip();
    let source = format!(
        "class Made {{ {PRELUDE}\n{methods} public static void main(String[] args) {{\n{prints}}} }}"
    );
    compile(sandbox, &[("Made".into(), source)])?;
    let printed =
        sandbox.command(sandbox.jdk.tool("java")).args(["-cp", "classes", "Made"]).succeed()?.stdout;
    let results: Vec<i32> = printed.lines().map(str::parse).collect::<Result<_, _>>()?;
    Ok(results.chunks(SIDE * SIDE).map(Vec::from).collect())
}

/// The entry that is changed, and whose result is said to be avoided.
fn chosen(seed: u64) -> usize {
    SIDE * SIDE - 1 - seed as usize % 7
}

fn checks(seed: u64, table: &[i32]) -> String {
    let mut changed = table.to_vec();
    changed[chosen(seed)] ^= 1;
    let equals = |table: &[i32]| {
        format!("== new int[] {{{}}}[a * {SIDE} + b]", format!("{table:?}").trim_matches(['[', ']']))
    };
    let check = |(name, claim)| {
        format!(
            "static void {name}{seed}(int a, int b) {{ if (a >= 0 && a < {SIDE} && b >= 0 && b < {SIDE}) assert Made.f{seed}(a, b) {claim}; }}\n"
        )
    };
    [
        ("same", equals(table)),
        ("changed", equals(&changed)),
        ("avoids", format!("!= {}", table[chosen(seed)])),
    ]
    .map(check)
    .concat()
}

/// Returns how many verdicts were Unknown.
fn compare(seeds: Range<u64>, is_hard: bool, limit: &str) -> Result<usize> {
    let sandbox = Sandbox::primary()?;
    let tables = tabulate(&sandbox, seeds.clone(), is_hard)?;
    let methods: String = seeds.clone().zip(&tables).map(|(seed, table)| checks(seed, table)).collect();
    compile(&sandbox, &[("Checks".into(), format!("class Checks {{\n{methods}}}"))])?;
    let has_yices = sandbox.command("yices-smt2").arg("--version").succeed().is_ok();
    let solvers = DEBIAN_SOLVERS
        .into_iter()
        .chain(has_yices.then_some("yices2"))
        .map(|solver| vec!["-i0", "--solver", solver]);
    let options: Vec<_> = solvers.chain(STRATEGIES.map(|option| vec![option])).collect();
    let mut unknown = 0;
    for (seed, options) in seeds.zip(options.iter().cycle()) {
        let run = |name, options: &[&str]| {
            verify(
                &sandbox,
                &[&["--class-path=classes", &format!("--method=Checks.{name}{seed}")], options].concat(),
            )
        };
        let call =
            json!([format!("Checks.changed{seed}({}, {});", chosen(seed) / SIDE, chosen(seed) % SIDE)]);
        for (name, verdict, call) in [("same", "true", json!(null)), ("changed", "false", call)] {
            let report = run(name, &[&options[..], &[limit]].concat())?;
            let is_right = report["verdict"] == verdict && report["counterexample"]["call"] == call;
            let gave_up = report["reason"].as_str().is_some_and(|reason| {
                ["time", "solver answered", "solver died"].iter().any(|excuse| reason.contains(excuse))
                    && !reason.contains("does not fail")
            });
            ensure!(is_right || gave_up, "{name}{seed} with {options:?}: {report}");
            unknown += usize::from(gave_up);
        }
        if is_hard {
            let report = run("avoids", &["--only=proof", "-t1"])?;
            ensure!(report["verdict"] == "unknown", "avoids{seed}: {report}");
        }
    }
    Ok(unknown)
}

#[test]
fn generated_programs_behave_as_on_the_jvm() -> Result<()> {
    assert_eq!(compare(0..10, false, "-t60")?, 0);
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn many_harder_programs_get_no_wrong_verdict() -> Result<()> {
    let first = env::var("WIRETAP_SEED").map_or(Ok(100), |seed| seed.parse())?;
    let unknown = compare(first..first + 110, true, "-t10")?;
    println!("{unknown} of 220 verdicts were Unknown");
    ensure!(unknown < 110, "too few verdicts to compare");
    Ok(())
}
