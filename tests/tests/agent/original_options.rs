//! The options of the original agent that choose classes, probes and files.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk, Program, REACHABLE, Run, Sandbox};

use crate::set_up;

const ROUTES: &str = "ground_truth/Routes";

fn reaches(sandbox: &Sandbox, start: &str) -> Result<bool> {
    Ok(sandbox.lines(REACHABLE)?.iter().any(|method| method.starts_with(start)))
}

#[test]
fn prefixes_that_leave_out_java_trace_the_jdk() -> Result<()> {
    let recorders = ["CallGraph+ReachableMethods+PointsTo", "BinaryHistoryLogger+ReachableMethods"];
    for (jdk, recorder) in Jdk::all().iter().zip(recorders.into_iter().cycle()) {
        let (sandbox, routes) = (Sandbox::new(jdk)?, Program::named(jdk, ROUTES)?);
        let options = format!("recorder={recorder},ignoredprefixes=sun/+java/io/+Routes$P");
        assert_eq!(sandbox.traced(&options, &routes).succeed()?.stdout, "done\n");
        // The first was loaded before the agent, and the second after.
        assert!(
            reaches(&sandbox, "java/lang/String.length:")? && reaches(&sandbox, "java/util/TimSort.sort:")?
        );
        assert!(!reaches(&sandbox, "java/io/")? && !reaches(&sandbox, "Routes$Plugin")?);
        let skipped = sandbox.lines("_wiretap/skipped.txt")?;
        for built_in in ["java/lang/Math.sqrt:", "java/lang/ref/Reference.get:"] {
            assert!(skipped.iter().any(|line| line.starts_with(built_in)), "{built_in} in {skipped:?}");
        }
    }
    Ok(())
}

#[test]
fn the_originals_own_prefixes_leave_all_of_the_jdk_alone() -> Result<()> {
    let (sandbox, mut routes) = set_up(ROUTES)?;
    routes.jvm_options.push("-Dwiretap.ignoredprefixes=java/,sun/,edu/ucla/pls/wiretap/".into());
    sandbox.traced("recorder=ReachableMethods", &routes).succeed()?;
    assert!(reaches(&sandbox, "Routes.main:")?);
    assert!(sandbox.lines(REACHABLE)?.iter().all(|method| method.starts_with("Routes")));
    Ok(())
}

#[test]
fn leaving_classes_out_changes_no_schedule() -> Result<()> {
    let (sandbox, race) = set_up("Race")?;
    let recorded =
        sandbox.traced("recorder=BinaryHistoryLogger+ReachableMethods,include=none", &race).succeed()?;
    assert_eq!(sandbox.lines(REACHABLE)?, [""; 0]);
    assert_eq!(sandbox.expansion("expanded").succeed()?.stdout, recorded.stdout);
    Ok(())
}

#[test]
fn wiretappers_choose_the_events() -> Result<()> {
    let (sandbox, probed) = set_up("Probed")?;
    sandbox
        .traced("recorder=BinaryHistoryLogger,wiretappers=ReadObject+AcquireLock+ReleaseLock", &probed)
        .succeed()?;
    let events = sandbox.tools(&["parse"]).succeed()?.stdout;
    let is_wanted = |line: &str| match line.split(' ').nth(2) {
        Some("read-field" | "read-element") => line.contains(" = #") || line.contains(" = null"),
        kind => matches!(kind, Some("acquire" | "release")),
    };
    assert!(
        events.lines().all(is_wanted) && events.contains(" acquire ") && events.contains(" read-field "),
        "{events}"
    );

    let unknown = sandbox.traced("recorder=BinaryHistoryLogger,wiretappers=ReadAll", &probed).run()?;
    unknown.with_status(GAVE_UP)?.require_mention_of(&["'ReadAll'", "ReadObject"])
}

#[test]
fn files_go_where_the_options_say() -> Result<()> {
    let (sandbox, routes) = set_up(ROUTES)?;
    let options = "classfile=t/c,methodfile=t/m,fieldfile=t/f,instructionfile=t/i,historyfile=t/h,logfolder=l,synchtime=5";
    for _ in 0..2 {
        sandbox.traced(&format!("recorder=BinaryHistoryLogger,{options}"), &routes).succeed()?;
    }
    for (file, start) in
        [("c", "Routes"), ("m", "Routes.main:"), ("f", "Routes$Plugin.LOADED:J"), ("i", "Routes.main:")]
    {
        assert!(sandbox.lines(format!("t/{file}"))?.iter().any(|line| line.starts_with(start)), "{file}");
    }
    assert_eq!(sandbox.tools(&["replay", "t/h"]).succeed()?.stdout, "done\n");
    assert!(!sandbox.path(HISTORY).exists() && !sandbox.path("_wiretap/methods.txt").exists());

    sandbox
        .traced("historyfile=t/c", &routes)
        .run()?
        .with_status(GAVE_UP)?
        .require_mention_of(&["will not replace"])
}

#[test]
fn rewritten_classes_can_be_saved_checked_and_listed() -> Result<()> {
    let (sandbox, routes) = set_up(ROUTES)?;
    fs::create_dir(sandbox.path("copies"))?;
    fs::write(sandbox.path("copies/Routes$Order.class"), "the user's own")?;
    let run = sandbox
        .traced("recorder=CallGraph,classfilesfolder=copies,verify=TRUE,verbose=true", &routes)
        .succeed()?;

    let copy = fs::read(sandbox.path("copies/Routes.class"))?;
    assert!(copy.windows(17).any(|bytes| bytes == b"java/lang/Wiretap"));
    run.require_mention_of(&[&format!("rewrote Routes: {} bytes", copy.len()), "property java.class.path="])?;
    assert!(!run.stderr.contains("fails its check"), "{run}");
    assert_eq!(fs::read(sandbox.path("copies/Routes$Order.class"))?, b"the user's own");
    Ok(())
}
