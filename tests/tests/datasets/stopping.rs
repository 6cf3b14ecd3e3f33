//! No process outlives its program's turn, and a collection that was stopped goes on.

use std::fs;

use anyhow::Result;
use rustix::process::Signal;
use wiretap_tests::{Run, Sandbox, await_that};

use crate::{program, query, table};

/// Whether the JVM that wrote `NAME.pids`, and the process that it detached, have both ended.
fn have_ended(sandbox: &Sandbox, name: &str) -> bool {
    let ids = fs::read_to_string(sandbox.path(format!("{name}.pids"))).expect("the program wrote its ids");
    ids.split_whitespace().all(|id| fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty())
}

#[test]
fn a_program_leaves_no_process_whether_it_ends_or_hangs() -> Result<()> {
    let (sandbox, fates) = (Sandbox::primary()?, program("Fates")?);
    let manifest = table("ends", &fates.with_arguments(&["detach", "ends"]), "")
        + &table("hangs", &fates.with_arguments(&["wait", "hangs"]), "timeout = 5");
    fs::write(sandbox.path("corpus.toml"), manifest)?;
    sandbox.run_tools("collect corpus.toml --out out --recorder CallGraph", 1)?;
    assert!(have_ended(&sandbox, "ends") && have_ended(&sandbox, "hangs"));
    let sql = "select status, count from 'runs.parquet' join 'calls.parquet' using (program) \
               where callee = 'Fates.before:()V' order by program";
    assert_eq!(query(&sandbox.path("out"), sql)?, ["ok|1", "timeout|1"]);

    fs::write(sandbox.path("go"), "")?;
    sandbox.run_tools("collect corpus.toml --out out --recorder CallGraph", 1)?;
    let retried =
        sandbox.run_tools("collect corpus.toml --out out --recorder CallGraph --retry --json", 0)?;
    assert_eq!(retried.json_member("ran")?, 1);
    Ok(())
}

#[test]
fn a_collection_resumes_after_any_signal() -> Result<()> {
    let (sandbox, fates) = (Sandbox::primary()?, program("Fates")?);
    let manifest = table("first", &fates.with_arguments(&["end"]), "")
        + &table("second", &fates.with_arguments(&["wait", "second"]), "")
        + &table("third", &fates.with_arguments(&["end"]), "");
    fs::write(sandbox.path("corpus.toml"), manifest)?;
    for signal in [Signal::KILL, Signal::TERM] {
        let collect = sandbox.tools(&["collect", "corpus.toml", "--out", "out", "--jobs", "1"]).start()?;
        await_that("the second program runs", || Ok(sandbox.path("second.pids").exists()))?;
        collect.signal(signal)?;
        collect.finish()?.with_status(128 + signal.as_raw())?;
        await_that("its processes have ended", || Ok(have_ended(&sandbox, "second")))?;
        fs::remove_file(sandbox.path("second.pids"))?;
    }
    fs::write(sandbox.path("go"), "")?;
    let resumed = sandbox.run_tools("collect corpus.toml --out out --json", 0)?;
    assert_eq!([resumed.json_member("skipped")?, resumed.json_member("ran")?], [1, 2]);
    assert_eq!(
        query(&sandbox.path("out"), "select count(*) from 'runs.parquet' where status = 'ok'")?,
        ["3"]
    );
    Ok(())
}
