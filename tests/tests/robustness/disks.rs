//! A slow disk loses nothing. A full or read-only one costs the results and one message, and spares the program.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_history::{History, Kind, Note};
use wiretap_tests::{HISTORY, Jdk, Outcome, Recorder, Run, Sandbox, files_under};

use crate::{in_rotation, program};

/// A name, the commands that prepare the folder `disk` and then run `$@`, and the cause that the message must give.
const BAD_DISKS: [(&str, &str, &str); 6] = [
    (
        "full_from_the_outset",
        "mount -t tmpfs -o size=4k none disk && echo >disk/mine && exec",
        "No space left",
    ),
    ("full_at_start_up", "mount -t tmpfs -o size=16k none disk && exec", "No space left"),
    ("full_midway", "mount -t tmpfs -o size=32m none disk && exec", "No space left"),
    ("out_of_inodes", "mount -t tmpfs -o nr_inodes=6 none disk && exec", "No space left"),
    ("read_only", "mount -t tmpfs -o ro none disk && exec", "Read-only file system"),
    // The owner of a namespace may write anywhere in it, until it gives that right up.
    ("forbidden", "chmod 555 disk && exec setpriv --bounding-set=-dac_override", "Permission denied"),
];

/// How often `Torrent` calls its `step`.
const STEPS: usize = 800_000;

pub fn trials() -> Vec<Trial> {
    let (jdks, can_mount) = ([Jdk::primary()], in_namespace("true").succeed().is_ok());
    let mut trials = in_rotation("disks::slow", 2, &jdks, slow);
    if !can_mount {
        eprintln!("full and read-only disks are not tested: this user cannot make a mount namespace");
        return trials;
    }
    for (row, (name, script, cause)) in BAD_DISKS.into_iter().enumerate() {
        let test = move |jdk: &Jdk, recorders: &[Recorder]| bad(jdk, recorders, script, cause);
        trials.extend(in_rotation(&format!("disks::{name}"), row, &jdks, test));
    }
    trials
}

fn in_namespace(script: &str) -> Command {
    let mut unshare = Jdk::primary().command("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", &format!(r#"{script} "$@""#), "sh"]);
    unshare
}

fn bad(jdk: &Jdk, recorders: &[Recorder], script: &str, cause: &str) -> Result<()> {
    let (sandbox, mixed) = (Sandbox::new(jdk)?, program("Mixed")?);
    let plain = sandbox.java(None, &mixed).succeed()?;
    fs::create_dir(sandbox.path("disk"))?;
    Recorder::each(recorders, |recorder| {
        let options = [recorder.options(), "outfolder=disk/out"].join(",");
        let java = sandbox.traced(options.trim_start_matches(','), &mixed.with_arguments(&["disk"]));
        let run = in_namespace(script)
            .current_dir(sandbox.root())
            .arg(java.get_program())
            .args(java.get_args())
            .run()?;
        ensure!(run.stderr.lines().count() == 1, "expected one message\n{run}");
        run.require_mention_of(&["wiretap: cannot write", cause])?;
        Outcome { stderr: String::new(), ..run }.require_same_as(&plain)
    })
}

fn slow(jdk: &Jdk, recorders: &[Recorder]) -> Result<()> {
    let (fast, torrent) = (Sandbox::new(jdk)?, program("Torrent")?);
    let slow_disk = fast.build_library("robustness/slow_disk.c", "slow_disk.so")?;
    Recorder::each(recorders, |recorder| {
        let slow = Sandbox::new(jdk)?;
        let model = fast.traced(recorder.options(), &torrent).succeed()?;
        slow.traced(recorder.options(), &torrent)
            .env("LD_PRELOAD", &slow_disk)
            .run()?
            .require_same_as(&model)?;
        ensure!(slow.path("delayed").exists(), "no write was delayed");
        slow.require_results_of(recorder)?;
        let (expected, found) = (results(&fast)?, results(&slow)?);
        ensure!(found == expected, "expected {expected:?}\n   found {found:?}");
        if recorder.is_serial() {
            let notes = History::open(&slow.path(HISTORY))?.notes()?;
            let inexact = notes.iter().find(|note| matches!(note, Note::Inexact { .. }));
            ensure!(inexact.is_none(), "the disk changed the schedule: {inexact:?}");
            slow.replay()?.require_replay_of(&model)?;
        }
        Ok(())
    })
}

/// What a run has found out about the program's own code, as far as that does not depend on its schedule.
fn results(sandbox: &Sandbox) -> Result<Vec<String>> {
    let mut results = Vec::new();
    for file in files_under(&sandbox.path("_wiretap"))? {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("txt" | "tsv") => {
                results.extend(sandbox.lines(&file)?.into_iter().filter(|it| it.contains("Torrent")))
            }
            Some("bin") => results.push(format!("a trace of {} bytes", file.metadata()?.len())),
            Some("hist") => {
                let history = History::open(&file)?;
                let (mut events, mut writes) = (history.events(), 0);
                while let Some(batch) = events.next()? {
                    writes += batch.events.iter().filter(|event| event.kind() == Kind::WriteElement).count();
                }
                ensure!(
                    writes == STEPS || !history.header().kinds.contains(Kind::WriteElement),
                    "{writes} steps"
                );
            }
            _ => {}
        }
    }
    results.sort();
    Ok(results)
}
