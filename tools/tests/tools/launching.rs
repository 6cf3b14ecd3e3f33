//! `record` and `replay`, with a script in place of `java`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use wiretap_history::{Note, Threads};

use crate::sandbox::{HISTORY, Outcome, Recording, Sandbox};

/// The arguments that the script got, with the sandbox's path as `~` and the library's as `LIB`.
fn arguments(sandbox: &Sandbox, outcome: &Outcome) -> Vec<String> {
    let shown = outcome.exits(7).stdout.replace(sandbox.library().to_str().unwrap(), "LIB");
    let shown = shown.replace(sandbox.root.to_str().unwrap(), "~");
    shown.lines().filter_map(|line| line.strip_prefix("argument ")).map(String::from).collect()
}

#[test]
fn record_puts_the_agent_first() {
    let sandbox = Sandbox::new();
    assert_eq!(arguments(&sandbox, &sandbox.run("record -- JAVA Bank")), ["-agentpath:LIB", "Bank"]);
    let outcome =
        sandbox.run("record --recorder A,B --out x,y --seed 3 --option k=v=w -- JAVA -ea Bank --seed");
    let flag = r"-agentpath:LIB=recorder=A+B,outfolder=~/x\,y,seed=3,k=v=w";
    assert_eq!(arguments(&sandbox, &outcome), [flag, "-ea", "Bank", "--seed"]);
}

#[test]
fn record_reaches_other_commands_through_a_variable() {
    let sandbox = Sandbox::new();
    let outcome =
        Outcome::of(sandbox.command("record --seed 3 -- /bin/sh JAVA x").env("JAVA_TOOL_OPTIONS", "-ea"));
    assert_eq!(arguments(&sandbox, &outcome), ["x"]);
    outcome.prints("JAVA_TOOL_OPTIONS=-ea -agentpath:/").prints(",seed=3\n");
}

#[test]
fn the_library_is_found_beside_the_real_executable_or_on_the_path() {
    let sandbox = Sandbox::new();
    let elsewhere = sandbox.root.join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    symlink(sandbox.root.join("wiretap-tools"), elsewhere.join("link")).unwrap();
    let outcome = Outcome::of(Command::new(elsewhere.join("link")).args(["record", crate::sandbox::JAVA]));
    assert_eq!(arguments(&sandbox, &outcome), ["-agentpath:LIB"]);

    fs::rename(sandbox.library(), elsewhere.join(sandbox.library().file_name().unwrap())).unwrap();
    sandbox.run("record -- JAVA").exits(125).says("cannot find the agent");
    let paths = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"].map(|name| (name, "missing:elsewhere"));
    let outcome = Outcome::of(sandbox.command("record -- JAVA").envs(paths));
    assert!(arguments(&sandbox, &outcome)[0].starts_with("-agentpath:~/elsewhere/libwiretap."));
}

#[test]
fn record_has_its_own_status_for_failure() {
    let sandbox = Sandbox::new();
    sandbox.run("record -- missing/java").exits(125).says("cannot start missing/java");
    sandbox.run("record --option novalue -- JAVA").exits(125).says("KEY=VALUE");
}

#[test]
fn replay_replaces_only_wiretaps_options() {
    let mut recording = Recording::default();
    let launch = &mut recording.header.launch;
    launch.arguments =
        ["-Dwiretap.seed=1", "-agentpath:/old/libwiretap.so=seed=1", "Bank"].map(Into::into).into();
    launch.environment = vec![("JAVA_TOOL_OPTIONS".into(), Some("-agentlib:wiretap -ea".into()))];
    let sandbox = Sandbox::with(recording);
    let outcome = sandbox.run("replay");
    let flag = format!("-agentpath:LIB=replay=~/{HISTORY}");
    assert_eq!(arguments(&sandbox, &outcome), ["-Dwiretap.seed=1", &flag, "Bank"]);
    outcome.prints("directory /\n").prints("JAVA_TOOL_OPTIONS=-ea\n");
    outcome.says("replaying: cd / && JAVA_TOOL_OPTIONS=-ea ").says("does it again");
    let outcome = sandbox.run("replay _wiretap --recorder A,B --out _wiretap/events");
    assert_eq!(arguments(&sandbox, &outcome)[1], flag + ",recorder=A+B,outfolder=~/_wiretap/events");
}

#[test]
fn replay_restores_what_was_read_of_the_environment() {
    for read_all in [false, true] {
        let mut recording = Recording::default();
        recording.header.launch.environment = vec![("UNSET".into(), None)];
        recording.notes.push(Note::Variable { name: "READ".into(), value: Some("then".into()) });
        recording.notes.extend(read_all.then_some(Note::WholeEnvironment));
        let current = ["READ", "UNSET", "OTHER"].map(|name| (name, "now"));
        let outcome = Outcome::of(Sandbox::with(recording).command("replay").envs(current));
        assert!(!outcome.prints("READ=then\n").stdout.contains("UNSET="));
        assert_eq!(outcome.stdout.contains("OTHER=now"), !read_all);
    }
}

#[test]
fn replay_never_writes_to_the_historys_folder() {
    let sandbox = Sandbox::with(Recording::default());
    symlink("_wiretap", sandbox.root.join("alias")).unwrap();
    for folder in ["_wiretap", "./_wiretap/", "alias", "_wiretap/new/.."] {
        sandbox.run(&format!("replay --recorder A --out {folder}")).exits(125).says("own folder");
    }
    sandbox.run("replay --recorder A").exits(125).says("--out");
}

#[test]
fn replay_refuses_what_cannot_work() {
    let refuses = |message: &str, change: fn(&mut Recording)| {
        let mut recording = Recording::default();
        change(&mut recording);
        assert_eq!(Sandbox::with(recording).run("replay").exits(125).says(message).stdout, "");
    };
    refuses("threads=parallel", |recording| recording.header.threads = Threads::Parallel);
    refuses("java, /gone/java, is missing", |recording| {
        recording.header.launch.executable = "/gone/java".into()
    });
    refuses("directory, /gone, is missing", |recording| recording.header.launch.directory = "/gone".into());
}

#[test]
fn replay_warns_and_goes_ahead() {
    let notes = vec![Note::Inexact { point: 3, reason: "native code blocked".into() }];
    let sandbox = Sandbox::with(Recording { notes, ending: None, ..Recording::default() });
    sandbox.run("replay").exits(7).says("point 3 on: native code blocked").says("was cut");
}
