//! Every violation that a generated program commits when it runs is reported statically.

use std::fs;
use std::ops::Range;

use anyhow::{Context, Result};
use wiretap_tests::Sandbox;

use crate::{Marks, case, check, compiled, generator, record, require_marks, sweeps};

#[test]
fn a_few_programs() -> Result<()> {
    check_programs(0..16, generator::program)
}

#[test]
fn a_few_sweeps() -> Result<()> {
    check_programs(0..16, sweeps::program)
}

#[test]
#[ignore = "takes minutes"]
fn many_programs() -> Result<()> {
    for first in [100, 5_000] {
        check_programs(first..first + 600, generator::program)?;
        check_programs(first..first + 300, sweeps::program)?;
    }
    Ok(())
}

fn check_programs(seeds: Range<u64>, program: fn(&str, u64) -> String) -> Result<()> {
    let (sources, mut files) = (Sandbox::primary()?, vec![case("Dice.java")]);
    let names: Vec<_> = seeds.clone().map(|seed| format!("P{seed}")).collect();
    for (name, seed) in names.iter().zip(seeds) {
        files.push(sources.path(format!("{name}.java")));
        fs::write(sources.path(format!("{name}.java")), program(name, seed))?;
    }
    let sandbox = compiled(&files)?;
    fs::write(sandbox.path("ignored"), "Watch")?;
    let command: Vec<_> = ["Dice"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let mut watched = Marks::new();
    for line in record(&sandbox, &command)?.with_status(0)?.stdout.lines() {
        let [file, line, kind] =
            line.split(' ').collect::<Vec<_>>().try_into().ok().context("not a violation")?;
        watched.insert((file.into(), line.parse()?, kind.into()));
    }
    assert!(watched.len() >= names.len(), "the programs hardly go wrong");

    // A history does not show where each program ends. It does show the jobs, which nothing else watches.
    let in_history = check(&sandbox, &["--history", "_wiretap", "--allow-unfinished"])?;
    let is_of_job = |(file, line, _): &&(String, u64, String)| {
        fs::read_to_string(sources.path(file))
            .is_ok_and(|text| text.lines().nth(*line as usize - 1).is_some_and(|it| it.starts_with("job.")))
    };
    let calls = watched.iter().filter(|(_, _, kind)| kind == "illegal-call").cloned().collect();
    require_marks(&in_history.iter().filter(|mark| !is_of_job(mark)).cloned().collect(), &calls);

    let mut reported = Marks::new();
    for name in &names {
        reported.extend(check(&sandbox, &[name, "-m", "run", "-i", "ignored"])?);
    }
    let seen = &watched | &in_history;
    println!("{} violations seen in {} programs", seen.len(), names.len());
    require_marks(&(&seen & &reported), &seen);
    Ok(())
}
