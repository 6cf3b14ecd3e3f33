//! Options, Jip's commands, and bad input.

use std::fs;

use anyhow::Result;
use wiretap_tests::{Run, Sandbox};

use crate::{program, require};

fn write_main(sandbox: &Sandbox, main: &str) -> Result<()> {
    Ok(fs::write(sandbox.path("p.oox"), format!("class Main {{\n  static void main{main}\n}}\n"))?)
}

#[test]
fn jips_order_of_arguments_and_its_options_work() -> Result<()> {
    let (sandbox, case) = (Sandbox::primary()?, program("oox/power_invalid.oox"));
    let options = ["-e", "-c", "-p", "-a", "-i", "2", "-f", "--equivalent-formula-caching", "--z3-api"];
    let refuted = sandbox
        .tools(&["jip"])
        .args(options)
        .args([&case, "verify", "-d", "200", "-t", "60", "-v"])
        .run()?
        .with_status(1)?;
    assert!(
        refuted.stdout.ends_with("e -> 9\n") && refuted.stderr.contains("Main.twoTo"),
        "{}",
        refuted.stdout
    );
    let rows = sandbox.tools(&["jip", &case, "bench", "10", "90", "80"]).succeed()?.stdout;
    let verdicts: Vec<_> = rows.lines().filter_map(|row| row.split_whitespace().last()).collect();
    assert_eq!(verdicts, ["verdict", "Unknown", "False"]);
    let graph = sandbox.tools(&["jip", &case, "print-cfg"]).succeed()?.stdout;
    assert_eq!(graph, sandbox.tools(&["print-cfg", &case]).succeed()?.stdout);
    fs::write(sandbox.path("cfg.dot"), graph)?;
    assert!(sandbox.command("dot").args(["-Tsvg", "cfg.dot"]).succeed()?.stdout.contains("Main.twoTo"));
    Ok(())
}

#[test]
fn a_depth_limit_gives_unknown_and_no_proof() -> Result<()> {
    let report = require(&Sandbox::primary()?, "unknown", &[&program("oox/triangle.oox"), "-d", "10"])?;
    assert!(report["reason"].to_string().contains("depth limit of 10"), "{report}");
    Ok(())
}

#[test]
fn a_depth_limit_also_ends_the_loop_of_a_quantifier() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    write_main(
        &sandbox,
        "(int[] a) requires(#a > 0) { int first := a[0]; assert exists a, i, v : v == first; }",
    )?;
    let report = require(&sandbox, "unknown", &["p.oox", "-d", "10"])?;
    assert!(report["reason"].to_string().starts_with("\"a loop goes on past the bound"), "{report}");
    Ok(())
}

#[test]
fn a_java_file_without_main_starts_at_its_own_class() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let source =
        "package a; public class Odd { public static void main(String[] args) { assert args.length == 1; } }";
    fs::write(sandbox.path("Odd.java"), source)?;
    require(&sandbox, "false", &["Odd.java"]).map(drop)
}

#[test]
fn the_dialect_and_the_array_size_change_the_meaning() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for (main, option) in [
        ("() { assert 5 - 2 - 1 == 4; }", "--jip"),
        ("(int x) ensures(x > 0) { assert x > 0; }", "--jip"),
        ("(int x) { Main.f(x); } static void f(int y) requires(y > 0) { ; }", "--jip"),
        ("(int[] a) { int v := a[2]; }", "-s3"),
    ] {
        write_main(&sandbox, main)?;
        require(&sandbox, "false", &["p.oox"])?;
        require(&sandbox, "true", &["p.oox", option])?;
    }
    Ok(())
}

#[test]
fn errors_quote_their_line() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for (main, place, message) in [
        ("() { int x := 1 }", "p.oox:2:34", "expected `;`, found `}`"),
        ("() { int x := true; }", "p.oox:2:28", "expected `int`, found `bool`"),
        ("() { x = 1; }", "p.oox:2:26", "assign with `:=`"),
        ("(Cell c) { ; }", "p.oox:2:25", "there is no class `Cell`"),
        ("(int[] a) { assert a[0] > 0; }", "p.oox:2:38", "assign it to a variable first"),
        ("() { Main.main(1); }", "p.oox:2:29", "takes 0 arguments, not 1"),
    ] {
        write_main(&sandbox, main)?;
        sandbox
            .tools(&["verify", "p.oox"])
            .run()?
            .with_status(2)?
            .require_mention_of(&[place, message, main, "^"])?;
    }
    write_main(&sandbox, &format!("() {{ assert {}true; }}", "!(".repeat(1_000_000)))?;
    sandbox.tools(&["verify", "p.oox"]).run()?.with_status(2)?.require_mention_of(&["nested more than"])
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() -> Result<()> {
    let (sandbox, source) = (Sandbox::primary()?, fs::read_to_string(program("oox/overrun_invalid.oox"))?);
    let marked = format!("\u{feff}{}", source.replace('\n', "  \r\n"));
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(sandbox.path("p.oox"), bytes)?;
        assert_eq!(require(&sandbox, "false", &["p.oox"])?["counterexample"]["position"]["line"], 8);
    }
    Ok(())
}
