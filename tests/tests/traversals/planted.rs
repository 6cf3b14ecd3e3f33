//! Redundant traversals beside linear look-alikes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;
use wiretap_tests::{Jdk, Program, Run, Sandbox, debian};

use crate::{compile, json, own_file};

/// The end of a structure's name, for each line of `source` that has this mark.
fn marks<'a>(source: &'a str, mark: &str) -> BTreeMap<u64, &'a str> {
    (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once(mark)?.1))).collect()
}

/// Requires that just the lines marked as redundant are, and that those marked as traversals are listed.
fn require_marks(jdk: &Jdk, file: &str, program: &Program) -> Result<()> {
    let (sandbox, source) = (Sandbox::new(jdk)?, fs::read_to_string(own_file(file))?);
    sandbox.traced("", program).succeed()?;
    let planted = marks(&source, "// redundant: ");
    let report = json(&sandbox, "", i32::from(!planted.is_empty()))?;
    let matches = |finding: &Value, line: u64, name: &str| {
        let is_named = finding["structure"].as_str().is_some_and(|structure| structure.ends_with(name));
        finding["file"] == file && finding["line"] == line && is_named
    };

    let mut missed = BTreeSet::from_iter(planted.keys());
    for finding in report["redundant"].as_array().context("no list")? {
        let mark = planted.iter().find(|&(&line, name)| matches(finding, line, name));
        missed.remove(mark.with_context(|| format!("JDK {} wrongly gives {finding}", jdk.release))?.0);
    }
    assert!(missed.is_empty(), "JDK {} misses the lines {missed:?} of {file}", jdk.release);
    for (line, name) in marks(&source, "// traversal: ") {
        let mut listed = report["traversals"].as_array().context("no list")?.iter();
        assert!(listed.any(|finding| matches(finding, line, name)), "no traversal in line {line} of {file}");
    }
    Ok(())
}

fn other_language(compiler: &[&str], file: &str, library: &str) -> Result<()> {
    let program = debian::compile(compiler, &own_file(file), &debian::jars(&[library]))?;
    require_marks(Jdk::primary(), file, &program)
}

#[test]
fn every_planted_traversal_is_found() -> Result<()> {
    require_marks(Jdk::primary(), "Planted.java", &compile("Planted.java")?)
}

#[test]
fn no_look_alike_is_reported() -> Result<()> {
    require_marks(Jdk::primary(), "Linear.java", &compile("Linear.java")?)
}

#[test]
#[ignore = "takes two JVMs for each program and JDK"]
fn every_jdks_collections_give_the_same() -> Result<()> {
    for file in ["Planted.java", "Linear.java"] {
        Jdk::each(|jdk| require_marks(jdk, file, &compile(file)?))?;
    }
    Ok(())
}

#[test]
fn scala() -> Result<()> {
    other_language(&["scalac"], "Planted.scala", "scala-library")
}

#[test]
#[ignore = "its compiler is slow"]
fn kotlin() -> Result<()> {
    other_language(&["kotlinc", "-jvm-target", "1.8"], "Planted.kt", "kotlin-stdlib")
}
