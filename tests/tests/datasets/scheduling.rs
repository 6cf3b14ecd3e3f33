//! Shards and Slurm give the dataset that one machine gives.

use std::fs;
use std::io::{self, Write};

use anyhow::Result;
use wiretap_tests::{Run, Sandbox, source_file};

use crate::{program, query, table};

/// Collects a small corpus into `whole`.
fn collect_here(sandbox: &Sandbox) -> Result<()> {
    let shapes = program("Shapes")?;
    let manifest = table("square", &shapes, "")
        + &table("circle", &shapes.with_arguments(&["c"]), "")
        + &table("throws", &program("Fates")?.with_arguments(&["throw"]), "");
    fs::write(sandbox.path("corpus.toml"), manifest)?;
    sandbox.run_tools("collect corpus.toml --recorder CallGraph --out whole", 1).map(drop)
}

fn require_same_as_whole(sandbox: &Sandbox, folder: &str) -> Result<()> {
    let sql = "select * exclude (started, seconds) from 'runs.parquet' order by all; \
               from 'methods.parquet' order by all; from 'calls.parquet' order by all";
    assert_eq!(query(&sandbox.path(folder), sql)?, query(&sandbox.path("whole"), sql)?);
    Ok(())
}

#[test]
fn shards_merge_into_the_whole_or_share_a_folder() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    collect_here(&sandbox)?;
    let shard = |shard, out, status| {
        let line = format!("collect corpus.toml --recorder CallGraph --shard {shard}/2 --out {out} --json");
        sandbox.run_tools(&line, status)?.json_member("ran")
    };
    assert_eq!([shard(1, "one", 1)?, shard(2, "two", 0)?], [2, 1]);
    sandbox.run_tools("merge one two --out merged", 0)?;
    require_same_as_whole(&sandbox, "merged")?;
    assert_eq!(shard(2, "one", 1)?, 1);
    require_same_as_whole(&sandbox, "one")
}

#[test]
fn slurm_gives_the_same_dataset() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let probe = sandbox.command("sh").args(["-c", "[ $(id -u) = 0 ] && unshare -n true"]).run()?;
    if probe.status != 0 {
        // Unlike `eprintln!`, this is shown for a test that passes.
        writeln!(
            io::stderr(),
            "SKIPPED: Slurm is tested only as root inside `unshare -n`. {}",
            probe.stderr
        )?;
        return Ok(());
    }
    collect_here(&sandbox)?;
    let out = "it's 100%a $HOME";
    let mut cluster = sandbox.command("unshare");
    cluster.arg("-n").arg(source_file("datasets/with-slurm")).arg(&sandbox.product.tools);
    cluster.args("collect corpus.toml --recorder CallGraph --slurm --array-size 2 --out".split(' ')).arg(out);
    sandbox.run(cluster)?.with_status(1)?.require_mention_of(&["with 2 tasks"])?;
    assert_eq!(fs::read_dir(sandbox.path(out).join("slurm"))?.count(), 2, "each task has a log");
    require_same_as_whole(&sandbox, out)
}
