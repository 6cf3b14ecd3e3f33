//! `record --until-failure` and `--keep failed`.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Program, Run, Sandbox, files_under};

use crate::{histories, info, record_script};

fn failing_in_run(run: &str) -> Result<(Sandbox<'static>, Program)> {
    let sandbox = Sandbox::primary()?;
    let program = Program::of_project(sandbox.jdk, "runs", "FailsInRun", &[])?.with_arguments(&[run]);
    Ok((sandbox, program))
}

#[test]
fn runs_stop_at_the_first_failure() -> Result<()> {
    let (sandbox, program) = failing_in_run("3")?;
    let outcome = sandbox.launch("record", &["--until-failure", "9"], &program).run()?.with_status(3)?;
    assert!(outcome.stderr.contains(&format!("replay: wiretap-tools replay {HISTORY}\n")), "{outcome}");
    assert!(outcome.stderr.ends_with("run 3 of 9 failed\n"), "{outcome}");
    assert_eq!(info(&sandbox)?["exit_status"], 3);
    Ok(())
}

#[test]
fn passing_runs_leave_nothing_of_wiretaps_and_all_of_the_users() -> Result<()> {
    let (sandbox, program) = failing_in_run("3")?;
    fs::create_dir(sandbox.path("_wiretap"))?;
    fs::write(sandbox.path("_wiretap/notes.txt"), "mine")?;
    let outcome =
        sandbox.launch("record", &["--until-failure", "2", "--keep", "failed"], &program).succeed()?;
    assert_eq!(outcome.stderr, "wiretap-tools: no failure in 2 runs\n");
    assert!(sandbox.path("run-2").exists());
    assert_eq!(files_under(&sandbox.path("_wiretap"))?, [sandbox.path("_wiretap/notes.txt")]);
    Ok(())
}

#[test]
fn of_a_scripts_jvms_only_the_failed_one_is_kept() -> Result<()> {
    let (sandbox, program) = failing_in_run("4")?;
    let options = ["--until-failure", "9", "--keep", "failed"];
    record_script(&sandbox, &options, r#""$@" && "$@""#, &program).run()?.with_status(3)?;
    assert_eq!(info(&sandbox)?["exit_status"], 3);
    assert_eq!(fs::read_dir(sandbox.path("_wiretap"))?.count(), 1);
    Ok(())
}

#[test]
fn earlier_recordings_and_files_beside_a_discarded_one_stay() -> Result<()> {
    let (sandbox, program) = failing_in_run("0")?;
    record_script(&sandbox, &[], r#""$@""#, &program).succeed()?;
    let earlier = histories(&sandbox)?;
    let script = r#""$@" && for folder in _wiretap/*; do touch "$folder/mine"; done"#;
    record_script(&sandbox, &["--keep", "failed"], script, &program).succeed()?;
    assert_eq!(histories(&sandbox)?, earlier);
    assert_eq!(files_under(sandbox.root())?.iter().filter(|file| file.ends_with("mine")).count(), 2);
    Ok(())
}

#[test]
fn a_script_that_fails_by_itself_keeps_its_jvms() -> Result<()> {
    let (sandbox, program) = failing_in_run("0")?;
    let outcome =
        record_script(&sandbox, &["--keep", "failed"], r#""$@"; exit 9"#, &program).run()?.with_status(9)?;
    assert!(outcome.stderr.contains("ended normally, but the command failed"), "{outcome}");
    assert_eq!(info(&sandbox)?["exit_status"], 0);
    Ok(())
}

#[test]
fn a_failed_test_counts_though_the_command_passes() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let cases = Program::of_project(sandbox.jdk, "frameworks", "Junit3Cases", &["junit"])?
        .with_arguments(&["Junit3Cases"]);
    let runner = Program { main_class: "junit.textui.TestRunner".into(), ..cases };
    let options = ["--until-failure", "9", "--keep", "failed"];
    let outcome = record_script(&sandbox, &options, r#""$@" || true"#, &runner).succeed()?;
    assert!(outcome.stderr.ends_with("run 1 of 9 failed\n"), "{outcome}");
    assert_eq!(histories(&sandbox)?.len(), 1);
    Ok(())
}

#[test]
fn two_records_at_once_keep_to_their_own_jvms() -> Result<()> {
    let (sandbox, program) = failing_in_run("0")?;
    let script = "echo ready; until [ -e done ]; do sleep 0.05; done";
    let first = record_script(&sandbox, &["--keep", "failed"], script, &program).start()?;
    first.await_output("ready")?;
    record_script(&sandbox, &[], r#""$@" && touch done"#, &program).succeed()?;
    assert!(first.finish()?.stderr.contains("no JVM was recorded"));
    assert_eq!(histories(&sandbox)?.len(), 1);
    Ok(())
}

#[test]
fn bad_counts_and_limits_are_refused() -> Result<()> {
    let (sandbox, program) = failing_in_run("0")?;
    for option in ["--until-failure=0", "--timeout=0", "--timeout=-1", "--timeout=nan", "--keep=some"] {
        let outcome = sandbox.launch("record", &[option], &program).run()?.with_status(GAVE_UP)?;
        assert!(outcome.stderr.contains("invalid value"), "{outcome}");
    }
    Ok(())
}
