//! What the command prints and writes, and its look-ups.

use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use anyhow::Result;
use rustix::process::Signal;
use serde_json::json;
use wiretap_tests::{Jdk, Run, Sandbox};

use crate::{compile, json, own_file, traversals};

/// A function that is given a list of two cells, and walks it three times.
fn write_travioli_folder(sandbox: &Sandbox) -> Result<()> {
    let walks = "G,1,4,3,3,-2,5,O\nG,1,4,5,5,-2,null,P\n".repeat(3);
    let trace = format!(
        "P,1,1,5,5,-2,null,P\nP,1,1,3,3,-2,5,O\nC,1,2,1,3,7,9\nD,1,3,9,-1,3,O\nR,1,3,9,-1,3,O\n{walks}E,1,3,0,U\n"
    );
    let spans = r#"{"1": {"1": [1,1,1,9], "2": [2,1,2,9], "3": [3,1,5,2], "4": [4,3,4,9], "originalCodeFileName": "a.js"}}"#;
    fs::create_dir(sandbox.path(".travioli"))?;
    for (name, content) in
        [("trace.csv", &*trace), ("strings.json", r#"["list", "<\"next\">"]"#), ("smap.json", spans)]
    {
        fs::write(sandbox.path(".travioli").join(name), content)?;
    }
    Ok(())
}

#[test]
fn one_step_ranks_quotes_and_shows_growth() -> Result<()> {
    let (sandbox, program) = (Sandbox::primary()?, compile("Grows.java")?);
    let java = format!("{} {}", Jdk::primary().tool("java").display(), program.command_line().join(" "));
    let small = json(&sandbox, &format!("--out small -- {java} 20"), 1)?;
    let summary = |index: usize| {
        ["method", "file", "line", "structure", "reads"].map(|key| small["redundant"][index][key].clone())
    };
    assert_eq!(json!(summary(0)), json!(["Grows.factors", "Grows.java", 16, "<global>.Grows.PRIMES", 3990]));
    assert_eq!(summary(1)[3], "(Grows.distinct(Grows.java:9)).seen");

    sandbox.traced("", &program.with_arguments(&["80"])).succeed()?;
    let line = format!("_wiretap small --source-path {}", own_file("").display());
    let text = traversals(&sandbox, &line, 1)?.stdout;
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let place = [
        "at Grows.distinct(Grows.java:10)",
        "for (int i = 0; i < n; i++) if (!seen.contains(i)) seen.add(i);",
        "from Grows.main(Grows.java:22)",
    ];
    assert_eq!(lines[2..5], place, "{text}");
    assert!(lines[5].starts_with("grows faster than linearly, as n^1.9"), "{text}");
    assert!(lines[12].starts_with("grows linearly at most, as n^1.0"), "{text}");
    assert_eq!(traversals(&sandbox, "aec 0", 0)?.stdout, "Grows.distinct(Grows.java:10)\n");

    sandbox.tools(&["report", "--analyses", "traversals", "--out", "page.html"]).succeed()?;
    let page = fs::read_to_string(sandbox.path("page.html"))?;
    assert!(page.contains("Redundant traversal of (Grows.distinct(Grows.java:9)).seen"));
    assert!(page.contains("ellipse cx"));
    Ok(())
}

#[test]
fn a_program_that_does_not_start_gets_no_verdict() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let line = format!("-- {} Missing", Jdk::primary().tool("java").display());
    traversals(&sandbox, &line, 2)?.require_mention_of(&["before any of the program's code ran"])
}

#[test]
fn a_signal_stops_the_analysis_that_follows_a_recording() -> Result<()> {
    let (sandbox, program) = (Sandbox::primary()?, compile("Grows.java")?);
    // The lock on the history holds the analysis up.
    let script = r#""$@" 3; exec 9<"$(echo _wiretap/jvm-*/wiretap.hist)"; flock 9; sleep 60 &"#;
    let mut command = sandbox.command("sh");
    command.args(["-c", r#"exec "$@" 2>&1"#, "sh"]).arg(&sandbox.product.tools);
    command.args(["traversals", "--", "sh", "-c", script, "sh"]).arg(Jdk::primary().tool("java"));
    let running = command.args(program.command_line()).start()?;
    running.await_output("waiting for another command")?;
    running.signal(Signal::TERM)?;
    running.finish()?.with_status(143).map(drop)
}

#[test]
fn a_travioli_folder_gives_traviolis_files() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    write_travioli_folder(&sandbox)?;
    traversals(&sandbox, "", 1)?;
    let expected = [
        "+ Data structure: (a.js[3:1-5:2]).list {sampled traversal} {sampled redundancy}",
        "(1) Redundant Traversal point [2] upto 6 times",
        "    - a.js[4:3-4:9]",
        "    # Analyzed Function: a.js[3:1-5:2]",
        "    # Access Graph: ag_1:3",
        "    # Reached from the following AECs: 3",
        "    # Last written at the following AECs: 4",
        "",
        "Done! Analyzed 1 activations of 1 functions.",
        "Traversed 1 data structures in 1 functions, across 1 RAECs.",
        "Redundantly traversed 1 data structures in 1 functions, across 1 RAECs.",
    ];
    assert_eq!(sandbox.lines(".travioli/traversals/traversals.out")?, expected);
    assert_eq!(traversals(&sandbox, "aec 3", 0)?.stdout, "a.js[4:3-4:9]\na.js[2:1-2:9]\n");
    assert_eq!(json(&sandbox, "loc 1 1", 0)?, json!({"locations": ["a.js[1:1-1:9]"]}));
    assert!(traversals(&sandbox, "aec 5", 2)?.stderr.contains("there are only 5 contexts"));
    assert_eq!(json(&sandbox, r"--exclude a\.js", 0)?, json!({"redundant": [], "traversals": []}));
    Ok(())
}

#[test]
fn a_look_up_reads_the_latest_results() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    write_travioli_folder(&sandbox)?;
    traversals(&sandbox, r"--out _wiretap --exclude a\.js", 0)?;
    traversals(&sandbox, "aec 3", 2)?;
    File::open(sandbox.path("_wiretap/aec.json"))?.set_modified(UNIX_EPOCH)?;
    traversals(&sandbox, ".travioli", 1)?;
    traversals(&sandbox, "aec 3", 0).map(drop)
}

#[test]
fn graphs_are_drawn_with_and_without_graphviz() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    write_travioli_folder(&sandbox)?;
    traversals(&sandbox, "--out out", 1)?;
    let mut bare = sandbox.tools(&["traversals", "dot", "--out", "out"]);
    assert_eq!(bare.env("PATH", "").succeed()?.stdout, "out/ag_1:3.svg\n");
    assert!(fs::read_to_string(sandbox.path("out/ag_1:3.svg"))?.contains(r#">&lt;"next"&gt;</text>"#));

    traversals(&sandbox, "dot 1:3 --out out", 0)?;
    for (file, start) in [("out/ag_1:3.png", b"\x89PNG"), ("out/ag_1:3.pdf", b"%PDF")] {
        assert!(fs::read(sandbox.path(file))?.starts_with(start), "{file}");
    }
    traversals(&sandbox, "--out out", 1)?;
    assert!(!sandbox.path("out/ag_1:3.png").exists());
    Ok(())
}

#[test]
fn other_peoples_files_are_kept_and_bad_input_is_named() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    write_travioli_folder(&sandbox)?;
    fs::write(sandbox.path(".travioli/traversals.out"), "Travioli's")?;
    assert!(traversals(&sandbox, "--out .travioli", 2)?.stderr.contains("Wiretap did not write it"));
    assert_eq!(sandbox.lines(".travioli/traversals.out")?, ["Travioli's"]);

    fs::write(sandbox.path(".travioli/strings.json"), "[]")?;
    assert!(traversals(&sandbox, "", 2)?.stderr.contains("trace.csv: line 1: there is no string -2"));
    assert!(traversals(&sandbox, "--exclude (", 2)?.stderr.contains("no regular expression"));
    Ok(())
}
