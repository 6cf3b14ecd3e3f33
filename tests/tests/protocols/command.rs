//! Options, output and bad input.

use std::fs;

use anyhow::Result;
use serde_json::json;
use wiretap_tests::{Run, Sandbox};

use crate::{case, check, compiled, protocols, record};

#[test]
fn a_violation_says_all_about_itself() -> Result<()> {
    let sandbox = compiled(&[case("standalone/Fields.java")])?;
    let sources = case("standalone").display().to_string();
    let report = |arguments: &[&str]| {
        protocols(&sandbox, &[&["--source-path", &sources], arguments].concat())?.with_status(1)
    };
    let text = "Fields.java:23: illegal-call: Log.write is not allowed here\n    log.write(v);\n  state      end\n  \
        allowed    nothing\n  made at    Fields.<init>(Fields.java:12)\n  chain      Fields.report(Fields.java:23)\n             \
        Fields.main(Fields.java:31)\n";
    assert_eq!(report(&["--class-path", "classes", "Fields"])?.stdout, format!("{text}\n1 violation\n"));
    let sarif = report(&["--class-path", "classes", "Fields", "--sarif"])?.json_member("runs")?;
    assert_eq!(sarif[0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 23);

    // The plain recording has no events, so they come from a replay.
    sandbox
        .tools(&["record", "--"])
        .arg(sandbox.jdk.tool("java"))
        .args(["-cp", "classes", "Fields"])
        .succeed()?;
    assert!(report(&["--history", "_wiretap"])?.stdout.starts_with(text));
    let violations = report(&["--history", "_wiretap", "--json"])?.json_member("violations")?;
    let position = violations[0]["position"].as_str().unwrap_or_default();
    let stack = sandbox.tools(&["stack", "--at", position, "_wiretap"]).succeed()?.stdout;
    assert!(stack.contains("Fields.report(Fields.java:23)") && stack.contains("Fields.java:31"), "{stack}");
    sandbox.tools(&["report", "_wiretap", "--analyses", "protocols", "--out", "page.html"]).succeed()?;
    assert!(fs::read_to_string(sandbox.path("page.html"))?.contains("Log.write is not allowed here"));
    Ok(())
}

#[test]
fn a_violation_among_objects_not_told_apart_is_only_possible() -> Result<()> {
    let sandbox = compiled(&[case("scenes/Crowds.java"), case("scenes/Subjects.java")])?;
    let report = |scene, options: &[&str]| {
        protocols(&sandbox, &[&["--class-path", "classes", "Crowds", "-m", scene], options].concat())?
            .with_status(1)
    };
    let text = report("deepInAChain", &[])?.stdout;
    assert!(
        text.contains("Resource.close may not be allowed here") && text.contains("only possible"),
        "{text}"
    );
    for (scene, possible) in [("oneAddedOverAndOver", true), ("sweptAfterClosing", false)] {
        assert_eq!(
            report(scene, &["--json"])?.json_member("violations")?[0]["possible"],
            possible,
            "{scene}"
        );
    }
    let violations = report("deepInAChain", &["--json", "--allow-unfinished"])?.json_member("violations")?;
    assert_eq!(violations.as_array().map(Vec::len), Some(1));
    Ok(())
}

#[test]
fn the_page_checks_ready_protocols_if_asked() -> Result<()> {
    let sources = Sandbox::primary()?;
    let text =
        "class Main { public static void main(String[] args) { java.util.List.of(1).iterator().next(); } }";
    fs::write(sources.path("Main.java"), text)?;
    let sandbox = compiled(&[sources.path("Main.java")])?;
    record(&sandbox, &["Main"])?.with_status(0)?;
    for options in [&[][..], &["--jdk-protocols"]] {
        let page = sandbox
            .tools(&["report", "_wiretap", "--analyses", "protocols", "--out", "-"])
            .args(options)
            .succeed()?
            .stdout;
        for text in ["Iterator.next is not allowed here", "protocols --jdk-protocols --history _wiretap"] {
            assert_eq!(page.contains(text), !options.is_empty(), "{text}");
        }
    }
    Ok(())
}

#[test]
fn protocol_files_and_ignored_classes() -> Result<()> {
    let sources = Sandbox::primary()?;
    let text = "package p; class Door { void open() {} void shut() {} }\n\
        public class Main { static void visit() { new Door().open(); } }";
    fs::write(sources.path("Main.java"), text)?;
    let sandbox = compiled(&[sources.path("Main.java")])?;
    let kinds = |options: &[&str]| -> Result<Vec<String>> {
        let marks = check(&sandbox, &[&["p/Main", "-f", "-m", "visit()V"], options].concat())?;
        Ok(marks.into_iter().map(|(_, _, kind)| kind).collect())
    };
    for (folder, protocol) in
        [(".tropicode/protocols/p", "\u{feff}{open;\r\n  {shut; end}}  \r\n\r\n"), ("own/p", "{shut; end}")]
    {
        fs::create_dir_all(sandbox.path(folder))?;
        fs::write(sandbox.path(folder).join("Door.protocol"), protocol)?;
    }
    fs::write(sandbox.path("ignored"), "\u{feff}\r\np/D.*r \r\n")?;
    assert_eq!(kinds(&[])?, ["unfinished"]);
    assert_eq!(kinds(&["-p", "own"])?, ["illegal-call"]);
    for options in [&["--allow-unfinished"][..], &["--ignore-default-protocol-directory"], &["-i", "ignored"]]
    {
        assert!(kinds(options)?.is_empty(), "{options:?}");
    }

    fs::write(sandbox.path("own/p/Door.protocol"), "{open; X}")?;
    let malformed =
        protocols(&sandbox, &["--class-path", "classes", "--all", "-p", "own"])?.with_status(2)?;
    malformed.require_mention_of(&["Door.protocol is malformed at column 8"])?;
    fs::write(sandbox.path("classes/p/Door.class"), "damaged")?;
    assert_eq!(kinds(&[])?, ["unchecked"]);
    Ok(())
}

#[test]
fn bad_usage_is_named() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for (arguments, message) in [
        (&["--class-path", "."][..], "name the class to start from"),
        (&["--class-path", "none", "Main"], "cannot read none"),
        (&["--class-path", ".", "Main"], "class Main is not on the class path"),
        (&["--class-path", ".", "--all"], "holds no classes"),
        (&["-p", "none", "Main"], "none is not a folder"),
        (&["draw", "{a; end"], "column 8"),
    ] {
        protocols(&sandbox, arguments)?.with_status(2)?.require_mention_of(&[message])?;
    }
    Ok(())
}

#[test]
fn an_automaton_is_drawn() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for class in ["java.util.Iterator", "java.sql.ResultSet", "java.util.concurrent.locks.Lock"] {
        let svg = protocols(&sandbox, &["draw", "--jdk-protocols", class])?.with_status(0)?.stdout;
        assert!(svg.starts_with("<svg") && svg.contains(": true"), "{svg}");
    }
    let states = protocols(&sandbox, &["draw", "--json", "{a; [end, end]}"])?.json_member("states")?;
    assert_eq!(states[0]["transitions"], json!([{"to": 1, "calls": ["a: true", "a: false"]}]));
    Ok(())
}
