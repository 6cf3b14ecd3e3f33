//! Paths with spaces, quotes, commas and letters that are not ASCII.

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::{Jdk, Product, Run, Sandbox, copy_files, source_file};

const ODD: &str = "ü's 日, x";

/// Each line's exit status, and the line. `$ODD` is a folder, and `$OWN` has the program's classes.
///
/// Only `explore` may lose the program's race, so serial runs have a seed and parallel ones are calm.
const SESSION: [(i32, &str); 14] = [
    (0, r#"wiretap-tools record --seed 1 --out "$ODD/run" -- java -cp "$OWN" Shop"#),
    (0, r#"wiretap-tools record --seed 1 --out "$ODD/by script" -- sh -c 'java -cp "$OWN" Shop'"#),
    (
        0,
        r#"java -javaagent:"$OWN/a b.jar" -Dwiretap.{recorder=CallGraph,outfolder="$ODD/jar"} -cp "$OWN" Shop calm"#,
    ),
    (0, r#"wiretap-tools replay "$ODD/by script"/jvm-*"#),
    (1, r#"wiretap-tools bugs "$ODD/run" --confirm"#),
    (1, r#"wiretap-tools explore --out "$ODD/found" --seed 1 --shrink-runs 1 -- java -cp "$OWN" Shop"#),
    (0, r#"wiretap-tools report "$ODD/run" --analyses none --out "$ODD/run.html""#),
    (0, r#"wiretap-tools traversals "$ODD/run" --out "$ODD/traversals""#),
    (1, r#"wiretap-tools protocols --history "$ODD/run" --jdk-protocols --dot "$ODD/protocols.dot""#),
    (1, r#"wiretap-tools verify "$ODD/Shop.java" --method Shop.order --history "$ODD/refuted""#),
    (0, r#"wiretap-tools collect "$ODD/corpus.toml" --out "$ODD/dataset" --recorder CallGraph"#),
    (0, r#"wiretap-tools merge "$ODD/jar" "$ODD/run" --out "$ODD/merged""#),
    (0, r#"wiretap-tools export "$ODD/dataset" --format csv --out "$ODD/calls.csv""#),
    (0, r#"wiretap-tools diff "$ODD/merged" "$ODD/calls.csv""#),
];

#[test]
fn every_command_takes_odd_paths() -> Result<()> {
    run_session(Jdk::primary(), "C.UTF-8", ODD)
}

/// The JVM itself then opens only paths in ASCII, so the program's own have just a space.
#[test]
fn and_so_on_the_oldest_jdk_in_the_c_locale() -> Result<()> {
    run_session(Jdk::oldest(), "C", "a b")
}

fn run_session(jdk: &'static Jdk, locale: &str, own: &str) -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(jdk, "drop_in/Shop")?;
    let (odd, own) = (sandbox.path(ODD), sandbox.path(own));
    fs::create_dir(&odd)?;
    copy_files(program.classes(), &own)?;
    fs::copy(source_file("drop_in/Shop.java"), odd.join("Shop.java"))?;
    fs::copy(Product::current_jar()?, own.join("a b.jar"))?;
    // A file that this process had open for writing could not be run.
    sandbox.command("cp").args([&sandbox.product.tools, &sandbox.product.agent, &odd]).succeed()?;
    fs::write(
        odd.join("corpus.toml"),
        format!("[[program]]\nname = {ODD:?}\nargs = ['-cp', {own:?}, 'Shop', 'calm']"),
    )?;

    let shell = |line: &str| {
        let mut bash = sandbox.command("bash");
        bash.args(["-c", &format!("PATH=$ODD:$JAVA_HOME/bin:$PATH; {line}")]).current_dir(&odd);
        bash.envs(["ODD", "HOME", "TMPDIR"].map(|name| (name, &odd))).env("OWN", &own);
        bash.env("LC_ALL", locale).env_remove("XDG_CACHE_HOME").run()
    };
    let mut pasted = Vec::new();
    for (status, line) in SESSION {
        let outcome = shell(line)?.with_status(status)?;
        for printed in outcome.stdout.lines().chain(outcome.stderr.lines()) {
            let Some(start) = printed.find("wiretap-tools replay ") else { continue };
            let replay = shell(printed[start..].trim_end_matches(" --debug 5005"))?;
            assert!(matches!(replay.status, 0 | 1 | 123), "{replay}");
            pasted.push(replay);
        }
    }
    assert_eq!(pasted.len(), 3, "bugs, explore and verify each print a replay");
    let shown = pasted[1].stderr.lines().find_map(|line| line.strip_prefix("wiretap-tools: replaying: "));
    let again = shell(shown.context("a replay shows its command")?)?.with_status(1)?;
    assert!(again.stderr.contains("AssertionError: lost") && !again.stderr.contains("LD_PRELOAD"), "{again}");
    Ok(())
}
