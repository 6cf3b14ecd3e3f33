//! Under the JVM's collectors, compilers, limits and tools, a program runs as without the agent, and replays.

use std::fs;
use std::ops::RangeInclusive;

use anyhow::Result;
use libtest_mimic::Trial;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Program, Recorder, Run, Sandbox};

use crate::{in_rotation, program};

const ANY: RangeInclusive<u32> = 8..=u32::MAX;
const ARCHIVE: &str = "-Xshare:on -XX:SharedArchiveFile=HOME/archive";

/// A name, the releases, and the flags. `HOME` is a folder with a policy that allows everything, and any archive.
type Setting = (&'static str, RangeInclusive<u32>, &'static str);

const fn since(release: u32) -> RangeInclusive<u32> {
    release..=u32::MAX
}

const QUICK: [Setting; 14] = [
    ("serial", ANY, "-XX:+UseSerialGC"),
    ("parallel", ANY, "-XX:+UseParallelGC"),
    ("g1", ANY, "-XX:+UseG1GC"),
    ("zgc", since(11), "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC -Xmx256m"),
    ("shenandoah", since(17), "-XX:+UseShenandoahGC"),
    ("compact_headers", since(25), "-XX:+UseCompactObjectHeaders"),
    ("interpreted", ANY, "-Xint"),
    ("checked_jni", ANY, "-Xcheck:jni"),
    ("small_heap", ANY, "-Xmx8m"),
    ("small_stack", ANY, "-Xss232k"),
    ("security_manager", 8..=23, "-Djava.security.manager -Djava.security.policy=HOME/policy"),
    ("shared", since(17), "-Xshare:on"),
    ("debugger", ANY, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"),
    ("archive", since(17), ARCHIVE),
];

const SLOW: [Setting; 5] = [
    ("compiled_by_c1", ANY, "-Xcomp -XX:TieredStopAtLevel=1"),
    // C2 would take most of a minute over the JDK's own start-up.
    (
        "compiled_by_c2",
        ANY,
        "-Xcomp -XX:-TieredCompilation -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Mixed*::* \
         -XX:CompileCommand=compileonly,java.lang.Wiretap*::*",
    ),
    ("flight_recorder", since(17), "-XX:StartFlightRecording=filename=flight.jfr -Xlog:jfr+startup=off"),
    ("archive_made_with_agent", since(17), ARCHIVE),
    ("aot_cache", since(25), "-XX:AOTMode=on -XX:AOTCache=HOME/archive"),
];

pub fn trials() -> Vec<Trial> {
    let trials = QUICK.into_iter().chain(SLOW).enumerate().flat_map(|(row, (name, releases, flags))| {
        let jdks: Vec<_> = Jdk::all().iter().filter(|jdk| releases.contains(&jdk.release)).collect();
        let test = move |jdk: &Jdk, recorders: &[Recorder]| check(name, flags, jdk, recorders);
        let trials = in_rotation(&format!("settings::{name}"), row, &jdks, test).into_iter();
        trials.filter(move |trial| row < QUICK.len() || trial.has_ignored_flag())
    });
    trials.collect()
}

/// The runs that make a setting's archive. The JVM itself refuses to dump an archive beside a native agent.
fn training(name: &str) -> &'static [(Option<Recorder>, &'static str)] {
    match name {
        "archive" => &[(None, "-XX:ArchiveClassesAtExit=HOME/archive")],
        "archive_made_with_agent" => &[
            (Some(Recorder::History), "-XX:DumpLoadedClassList=HOME/list"),
            (None, "-Xshare:dump -XX:SharedClassListFile=HOME/list -XX:SharedArchiveFile=HOME/archive"),
        ],
        "aot_cache" => &[(None, "-XX:AOTCacheOutput=HOME/archive")],
        _ => &[],
    }
}

fn check(name: &str, flags: &str, jdk: &Jdk, recorders: &[Recorder]) -> Result<()> {
    let (home, mut mixed) = (Sandbox::new(jdk)?, program("Mixed")?);
    fs::write(home.path("policy"), "grant { permission java.security.AllPermission; };")?;
    if !training(name).is_empty() {
        // Only classes from jars are archived.
        home.command(jdk.tool("jar"))
            .args(["cf", "mixed.jar", "-C"])
            .arg(mixed.classes())
            .arg(".")
            .succeed()?;
        mixed.class_path = vec![home.path("mixed.jar")];
    }
    let under = |flags: &str| {
        let flags = flags.split(' ').map(|flag| flag.replace("HOME", &home.root().to_string_lossy()));
        Program { jvm_options: flags.collect(), ..mixed.clone() }
    };
    for (recorder, flags) in training(name) {
        let agent = recorder.map(|recorder| home.product.agent_flag(recorder.options()));
        home.java(agent.as_deref(), &under(flags)).succeed()?;
    }

    let program = under(flags);
    let plain = home.java(None, &program).succeed()?;
    Recorder::each(recorders, |recorder| {
        let sandbox = Sandbox::new(jdk)?;
        sandbox.traced(recorder.options(), &program).run()?.require_same_as(&plain)?;
        sandbox.require_results_of(recorder)?;
        match recorder {
            _ if !recorder.is_serial() => Ok(()),
            _ if name == "flight_recorder" => sandbox
                .replay()?
                .with_status(GAVE_UP)?
                .require_mention_of(&["Flight Recorder cannot be replayed"]),
            Recorder::Default => sandbox.expansion("expanded").run()?.require_replay_of(&plain),
            _ => sandbox.replay()?.require_replay_of(&plain),
        }
    })
}
