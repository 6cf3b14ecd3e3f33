//! What ReachableMethods and its Analyzer say of the methods that a static analysis missed.

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Program, Run, Sandbox};

use crate::set_up;

const MAIN: &str = "Routes.main:([Ljava/lang/String;)V";
const START: &str = "Routes$Plugin.start:()V";
const REFLECTED: &str = "Routes.reflected:()V";
const NEW_INSTANCE: &str =
    "java/lang/reflect/Constructor.newInstance:([Ljava/lang/Object;)Ljava/lang/Object;";

/// A static analysis that found `main` and one constructor, in a list as an older tool on Windows would save it.
fn analysed() -> Result<(Sandbox<'static>, Program)> {
    let (sandbox, routes) = set_up("ground_truth/Routes")?;
    fs::write(sandbox.path("found.txt"), format!("\u{feff}{MAIN}\r\n\r\nRoutes$Order.\"<init>\":()V\r\n"))?;
    Ok((sandbox, routes))
}

/// The lines of the file in `folder` that is about `method`.
fn report(sandbox: &Sandbox, folder: &str, method: &str, ending: &str) -> Result<Vec<String>> {
    let id =
        sandbox.lines("_wiretap/methods.txt")?.iter().position(|listed| listed == method).context("no id")?;
    sandbox.lines(format!("{folder}/{id}.{ending}"))
}

#[test]
fn the_analyzer_leads_from_a_missed_method_to_its_cause() -> Result<()> {
    const FOLDER: &str = "_wiretap/unsoundness";
    let (sandbox, routes) = analysed()?;
    sandbox.traced("recorder=ReachableMethodsAnalyzer,overapproximation=found.txt", &routes).succeed()?;

    let journal = sandbox.lines(format!("{FOLDER}/methods.txt"))?;
    let place = |line: String| journal.iter().position(|listed| *listed == line);
    assert!(
        place(format!("+ {NEW_INSTANCE}")).context("no +")? < place(format!("- {START}")).context("no -")?
    );
    assert_eq!((place(format!("- {MAIN}")), place("- Routes$Order.<init>:()V".into())), (None, None));

    assert_eq!(report(&sandbox, FOLDER, START, "stack")?, [format!("{START} -1"), format!("{MAIN} 65")]);
    assert_eq!(report(&sandbox, FOLDER, START, "log")?, [format!("{NEW_INSTANCE} ?")]);
    assert!(report(&sandbox, FOLDER, REFLECTED, "log").is_err());

    let summary = fs::read_to_string(sandbox.path(FOLDER).join("summary.txt"))?;
    for (cause, method) in [
        ("reflection", START),
        ("lambda", "Routes.referred:"),
        ("serialisation", "Routes$Saved.readObject:"),
        ("JVM callback", "Routes$Worker.run:"),
        ("library callback", "Routes$Order.compare:"),
    ] {
        let group = summary.split("\n\n").find(|group| group.starts_with(cause));
        assert!(
            group.is_some_and(|group| group.contains(method)),
            "{method} is not under {cause}:\n{summary}"
        );
    }
    Ok(())
}

#[test]
fn reachable_methods_reports_only_what_the_analysis_could_see() -> Result<()> {
    let (sandbox, routes) = analysed()?;
    fs::write(sandbox.path("world.txt"), format!("{MAIN}\n{START}\n"))?;
    let options =
        "recorder=ReachableMethods,overapproximation=found.txt,world=world.txt,unsoundnessfolder=missed";
    sandbox.traced(options, &routes).succeed()?;
    let stack = report(&sandbox, "missed", START, "stack.txt")?;
    assert_eq!(stack, ["Routes$Plugin.start(Routes.java:28)", "Routes.main(Routes.java:65)"]);
    assert!(report(&sandbox, "missed", REFLECTED, "stack.txt").is_err());
    Ok(())
}

#[test]
fn a_missing_list_stops_the_jvm_and_no_list_writes_nowhere_else() -> Result<()> {
    let (sandbox, routes) = analysed()?;
    let missing = sandbox.traced("recorder=ReachableMethods,overapproximation=gone.txt", &routes).run()?;
    missing.with_status(GAVE_UP)?.require_mention_of(&["gone.txt"])?;

    sandbox.traced("recorder=ReachableMethodsAnalyzer", &routes).succeed()?;
    assert!(sandbox.lines("_wiretap/unsoundness/methods.txt")?.contains(&format!("+ {NEW_INSTANCE}")));
    assert!(!sandbox.path("methods.txt").exists());
    Ok(())
}
