//! The JVM flags that change what the agent relies on: headers, locks, compilers and JNI checks.

use anyhow::Result;
use wiretap_tests::{HISTORY, Jdk, Program, Recorder, Run, Sandbox};

use crate::program_for;

/// Each with the first release that has it.
const FLAGS: [(&str, u32); 7] = [
    ("-Xcheck:jni", 8),
    ("-Xint", 8),
    ("-XX:-TieredCompilation", 8),
    ("-XX:+UseSerialGC", 8),
    ("-XX:+UseParallelGC", 8),
    ("-XX:+UseZGC", 17),
    ("-XX:+UseCompactObjectHeaders", 25),
];

#[test]
fn the_oldest_and_newest_jdk_record_and_replay_under_each() -> Result<()> {
    let by_release = || Jdk::all().iter().map(|jdk| (jdk.release, jdk));
    let ends =
        [by_release().min_by_key(|&(release, _)| release), by_release().max_by_key(|&(release, _)| release)];
    for (release, jdk) in ends.into_iter().flatten() {
        for (flag, _) in FLAGS.into_iter().filter(|&(_, since)| release >= since) {
            eprintln!("JDK {release}, {flag}");
            let sandbox = Sandbox::new(jdk)?;
            let program = Program { jvm_options: vec![flag.into()], ..program_for(jdk, "Identities")? };
            for recorder in Recorder::ALL {
                let traced = sandbox.traced(recorder.options(), &program).succeed()?;
                assert_eq!((&*traced.stdout, &*traced.stderr), ("hashes moved by 0\n", ""), "{recorder}");
                sandbox.require_results_of(recorder)?;
            }
            sandbox.tools(&["replay", HISTORY]).succeed()?;
            sandbox.expansion("expanded").succeed()?;
            sandbox.digest("expanded")?;
        }
    }
    Ok(())
}
