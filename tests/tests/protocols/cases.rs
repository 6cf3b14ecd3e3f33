//! The cases in `tests/cases/protocols` give exactly their lines, statically and from a history.

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::{Sandbox, files_under};

use crate::{Marks, case, check, compiled, marked, record, require_marks};

#[test]
fn scenes() -> Result<()> {
    let files = files_under(&case("scenes"))?;
    let sandbox = compiled(&files)?;
    let (mut found, mut expected, mut expected_in_run) = (Marks::new(), Marks::new(), Marks::new());
    let mut command = vec!["Subjects"];
    for file in files.iter().filter(|file| !file.ends_with("Subjects.java")) {
        let class = file.file_stem().and_then(|stem| stem.to_str()).context("no name")?;
        for line in fs::read_to_string(file)?.lines() {
            if let Some((scene, _)) =
                line.strip_prefix("    public static void ").and_then(|it| it.split_once('('))
            {
                found.extend(check(&sandbox, &["--jdk-protocols", class, "-m", scene])?);
            }
        }
        expected.extend(marked(file, true)?);
        expected_in_run.extend(marked(file, false)?);
        command.push(class);
    }
    require_marks(&found, &expected);
    record(&sandbox, &command)?.with_status(0)?;
    require_marks(&check(&sandbox, &["--jdk-protocols", "--history", "_wiretap"])?, &expected_in_run);
    Ok(())
}

#[test]
fn whole_programs() -> Result<()> {
    let files = files_under(&case("programs"))?;
    let sandbox = compiled(&[&files[..], &[case("scenes/Subjects.java")]].concat())?;
    let (mut command, mut expected) = (vec!["Subjects"], Marks::new());
    for file in &files {
        let class = file.file_stem().and_then(|stem| stem.to_str()).context("no name")?;
        require_marks(&check(&sandbox, &[class])?, &marked(file, true)?);
        expected.extend(marked(file, false)?);
        command.push(class);
    }
    record(&sandbox, &command)?.with_status(0)?;
    require_marks(&check(&sandbox, &["--history", "_wiretap"])?, &expected);
    Ok(())
}

/// Each has its own annotation and its own classes, so each gets a package.
#[test]
fn standalone_programs() -> Result<()> {
    let (sources, mut copies, mut expected) = (Sandbox::primary()?, Vec::new(), Vec::new());
    let mut calls = String::new();
    for file in files_under(&case("standalone"))? {
        let (name, text) = (file.file_stem().context("no name")?.display(), fs::read_to_string(&file)?);
        let line = text.lines().next().and_then(|first| first.strip_prefix("// expect: violation at line "));
        expected.push((name.to_string(), line.map(str::parse::<u64>).transpose()?));
        copies.push(sources.path(format!("{name}.java")));
        fs::write(sources.path(format!("{name}.java")), format!("package p{name}; {text}"))?;
        calls += &format!("p{name}.{name}.main(args);");
    }
    copies.push(sources.path("All.java"));
    fs::write(
        sources.path("All.java"),
        format!("class All {{ public static void main(String[] args) {{ {calls} }} }}"),
    )?;
    let sandbox = compiled(&copies)?;
    record(&sandbox, &["All"])?.with_status(0)?;
    let in_run = check(&sandbox, &["--history", "_wiretap"])?;
    for (name, line) in expected {
        let found = check(&sandbox, &[&format!("p{name}.{name}")])?;
        assert_eq!(found.iter().map(|mark| mark.1).collect::<Vec<_>>(), line.as_slice(), "{name}");
        require_marks(
            &in_run.iter().filter(|mark| mark.0 == format!("{name}.java")).cloned().collect(),
            &found,
        );
    }
    Ok(())
}
