//! A JVM that a recorder cannot work on is refused at start-up, with an earlier run's results left alone.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Recorder, Run, Sandbox, suite};

use crate::program;

pub fn trials() -> Vec<Trial> {
    let jdk = Jdk::newest();
    let unknown_release = || {
        // A JVM that gives a wrong release also has other fields than are expected of that.
        let sandbox = Sandbox::primary()?;
        let flag = format!(
            "-agentpath:{}",
            sandbox.build_library("robustness/future_jvm.c", "future_jvm.so")?.display()
        );
        let needs_internals = |recorder| !matches!(recorder, Recorder::Reachable | Recorder::ReachableJdk);
        refuses(&sandbox, &flag, needs_internals, "is not a 64-bit HotSpot JVM of JDK 8 to")?;
        let mut mixed = program("Mixed")?;
        mixed.jvm_options = vec![sandbox.product.agent_flag("recorder=ReachableMethods,outfolder=works")];
        sandbox.java(Some(&flag), &mixed).succeed()?;
        ensure!(
            sandbox.lines("works/reachable.txt")?.contains(&"Mixed.waits:()I".into()),
            "waits is not listed"
        );
        Ok(())
    };
    let other_hashes = || {
        let flags = "-XX:+UnlockExperimentalVMOptions -XX:hashCode=3";
        refuses(&Sandbox::new(jdk)?, flags, Recorder::is_serial, "-XX:hashCode")
    };
    let aot_training = || refuses(&Sandbox::new(jdk)?, "-XX:AOTCacheOutput=cache", |_| true, "AOT cache");
    vec![
        suite::trial("refusals::unknown_release".into(), jdk, 8, unknown_release),
        suite::trial("refusals::other_hashes".into(), jdk, 8, other_hashes),
        suite::trial("refusals::aot_training".into(), jdk, 25, aot_training),
    ]
}

fn refuses(sandbox: &Sandbox, flags: &str, is_refused: fn(Recorder) -> bool, reason: &str) -> Result<()> {
    let mixed = program("Mixed")?;
    let under = |recorder: Recorder| {
        let mut java = sandbox.command(sandbox.jdk.tool("java"));
        java.args(flags.split(' '))
            .arg(sandbox.product.agent_flag(recorder.options()))
            .args(mixed.command_line());
        java
    };
    sandbox.traced(Recorder::Reachable.options(), &mixed).succeed()?;
    sandbox.require_results_of(Recorder::Reachable)?;
    Recorder::each(
        &Recorder::ALL.into_iter().filter(|&recorder| is_refused(recorder)).collect::<Vec<_>>(),
        |recorder| {
            let refused = sandbox.run_without_effects(under(recorder))?.with_status(GAVE_UP)?;
            ensure!(
                refused.stdout.is_empty() && refused.stderr.lines().count() == 1,
                "expected one line\n{refused}"
            );
            refused.require_mention_of(&[reason])
        },
    )
}
