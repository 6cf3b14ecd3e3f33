//! Times each subcommand of `wiretap-tools`, typed as a user would type it.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;
use wiretap_tests::{Product, Program, Run, Sandbox, Workload, repository};

use crate::figures::{Figure, Figures, Table};
use crate::measure::Bench;

/// Each a name, and a line for the shell, in which `"$@"` is the workload's `java` command. They run in order in one
/// folder, so the first that needs events pays for the replay that gets them.
const ON_A_WORKLOAD: &[(&str, &str)] = &[
    ("record", r#"wiretap-tools record -- "$@""#),
    ("replay", "wiretap-tools replay _wiretap"),
    ("info", "wiretap-tools info _wiretap"),
    ("bugs", "wiretap-tools bugs _wiretap"),
    ("dataraces, again", "wiretap-tools dataraces _wiretap"),
    ("deadlocks, again", "wiretap-tools deadlocks _wiretap"),
    ("size", "wiretap-tools size _wiretap"),
    ("count, again", "wiretap-tools count _wiretap"),
    ("check, again", "wiretap-tools check _wiretap/events-+([0-9a-f]).hist"),
    ("parse, a million lines", "wiretap-tools parse _wiretap --from 50% | head -n 1000000"),
    ("lockset, a million lines", "wiretap-tools lockset _wiretap | head -n 1000000"),
    ("stack", "wiretap-tools stack _wiretap --at 50%"),
    (
        "why",
        r#"field=$(wiretap-tools parse _wiretap --from 50% --kind write-field | head -n 1 | grep -oE '[^ ]+:[^ ]+ =')
           wiretap-tools why _wiretap --field "${field%%:*}""#,
    ),
    ("export, perfetto", "wiretap-tools export _wiretap --format perfetto --out run.pftrace"),
    ("traversals", "wiretap-tools traversals _wiretap"),
    ("protocols, of the run", "wiretap-tools protocols --history _wiretap --jdk-protocols"),
    ("report", "wiretap-tools report _wiretap"),
    ("protocols, static", r#"wiretap-tools protocols --class-path "$3" --all --jdk-protocols"#),
    ("explore, 3 runs", r#"wiretap-tools explore --runs 3 --out explored -- "$@""#),
    ("collect", "wiretap-tools collect corpus.toml --recorder CallGraph --out dataset"),
    ("export, csv", "wiretap-tools export dataset --format csv --out tables"),
    ("merge", "wiretap-tools merge dataset --out merged"),
    ("diff", "wiretap-tools diff dataset merged"),
];

/// As above, for those that take no workload. `$1` is the folder of the verifier's cases.
const ALONE: &[(&str, &str)] = &[
    ("verify, OOX", r#"wiretap-tools verify "$1/oox/clamp.oox""#),
    ("verify, OOX with invariants", r#"wiretap-tools verify "$1/oox/insertion.oox""#),
    ("verify, bytecode", "wiretap-tools verify --class-path midpoint_invalid"),
    ("verify, the JDK's bytecode", "wiretap-tools verify --class-path streams"),
    ("jip", r#"wiretap-tools jip "$1/oox/bubble.oox" verify -d 100"#),
    ("bench", r#"wiretap-tools bench "$1/oox/bubble.oox" 20 200 20"#),
    ("print-cfg", r#"wiretap-tools print-cfg "$1/oox/bubble.oox""#),
    ("completions", "wiretap-tools completions bash"),
    ("man", "wiretap-tools man"),
    ("agent-path", "wiretap-tools agent-path"),
];
const VERIFIED_CLASSES: [&str; 2] = ["midpoint_invalid", "streams"];

/// The statuses for nothing found, findings, and undecided.
const ANSWERS: [i32; 3] = [0, 1, 3];

/// A new subcommand needs a line above.
pub fn require_a_line_for_each(product: &Product) -> Result<()> {
    let help = std::process::Command::new(&product.tools).arg("--help").succeed()?.stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in listed.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
        let typed = format!("wiretap-tools {name}");
        let is_timed = ON_A_WORKLOAD.iter().chain(ALONE).any(|(_, line)| line.contains(&typed));
        ensure!(is_timed, "the benchmark has no line for `{typed}`");
    }
    Ok(())
}

pub fn on_workload(bench: &Bench, workload: &Workload) -> Result<Table> {
    let (sandbox, program) = (bench.sandbox(workload.size)?, workload.program(bench.jdk)?);
    let java = bench.jdk.tool("java").to_string_lossy().into_owned();
    write_manifest(&sandbox, &program)?;
    let plain = sandbox.run(sandbox.java(None, &program))?.with_status(0)?.wall_time.as_secs_f64();
    let arguments = [vec![java], program.command_line()].concat();
    let mut table = time(&sandbox, format!("commands on {}", workload.name), ON_A_WORKLOAD, &arguments)?;
    for (_, figures) in &mut table.rows {
        figures.insert(Figure::Ratio, figures[&Figure::Seconds] / plain);
    }
    Ok(table)
}

pub fn alone(bench: &Bench) -> Result<Table> {
    let (sandbox, cases) =
        (bench.sandbox(wiretap_tests::Size::Tiny)?, repository().join("tests/cases/verify"));
    for name in VERIFIED_CLASSES {
        fs::create_dir(sandbox.path(name))?;
        let sources = [cases.join("Verifier.java"), cases.join(format!("java/{name}.java"))];
        sandbox.command(bench.jdk.tool("javac")).args(["-g", "-d", name]).args(sources).succeed()?;
    }
    time(&sandbox, "other commands".into(), ALONE, &[cases.to_string_lossy().into_owned()])
}

fn write_manifest(sandbox: &Sandbox, program: &Program) -> Result<()> {
    // TOML reads an array of strings as JSON writes it.
    let manifest = format!("[[program]]\nname = \"workload\"\nargs = {}\n", json!(program.command_line()));
    Ok(fs::write(sandbox.path("corpus.toml"), manifest)?)
}

fn time(sandbox: &Sandbox, title: String, lines: &[(&str, &str)], arguments: &[String]) -> Result<Table> {
    let mut rows = Vec::new();
    for (name, line) in lines {
        let script = format!("wiretap-tools() {{ \"$TOOLS\" \"$@\"; }}\n{{ {line}; }} >/dev/null");
        let mut shell = sandbox.command("bash");
        shell
            .env("TOOLS", &sandbox.product.tools)
            .args(["-O", "extglob", "-o", "pipefail", "-c", &script, name])
            .args(arguments);
        let outcome = sandbox.run(shell)?;
        ensure!(ANSWERS.contains(&outcome.status), "'{name}' failed\n{outcome}");
        let figures = Figures::from([
            (Figure::Seconds, outcome.wall_time.as_secs_f64()),
            (Figure::CpuSeconds, outcome.cpu_time.as_secs_f64()),
            (Figure::PeakMb, outcome.peak_rss as f64 / 1e6),
            (Figure::Status, outcome.status.into()),
        ]);
        rows.push((name.to_string(), figures));
    }
    Ok(Table { title, rows })
}
