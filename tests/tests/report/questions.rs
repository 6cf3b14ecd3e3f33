//! `stack` and `why`, on a run that deadlocked.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wiretap_tests::{Run, marked_line};

use crate::{DINERS, MARKUP, deadlocked};

#[test]
fn a_default_recording_answers_stack_and_why() -> Result<()> {
    let sandbox = deadlocked()?;
    let thread_named = |name: &str, arguments: &[&str]| -> Result<Value> {
        let threads =
            sandbox.tools(&[&["stack", "--json"], arguments].concat()).succeed()?.json_member("threads")?;
        Ok(threads
            .as_array()
            .into_iter()
            .flatten()
            .find(|it| it["name"] == name)
            .cloned()
            .unwrap_or_default())
    };
    let (ada, bob) = (thread_named("ada", &[])?, thread_named("bob", &[])?);
    ensure!(ada["state"] == "blocked" && ada["stack"][0]["line"] == marked_line(DINERS, "waits")?, "{ada}");
    ensure!(
        ada["wants"] == json!({"object": bob["locks"][0]["object"], "owner": bob["thread"]}),
        "{ada}\n{bob}"
    );
    ensure!(bob["locks"][0]["entered"]["line"] == marked_line(DINERS, "takes")?, "{bob}");

    let waiter = thread_named(MARKUP, &["--at", "failure"])?;
    ensure!(
        waiter["state"] == "running" && waiter["stack"][0]["line"] == marked_line(DINERS, "throws")?,
        "{waiter}"
    );

    let writes =
        sandbox.tools(&["why", "--field", "Diners.meals", "--json"]).succeed()?.json_member("writes")?;
    let told = |write: &Value| {
        json!([
            write["value"],
            write["thread_name"],
            write["stack"][0]["method"],
            write["stack"][1]["method"]
        ])
    };
    let told: Vec<_> = writes.as_array().into_iter().flatten().map(told).collect();
    ensure!(told == [json!([2, "main", "eat", "main"]), json!([1, "main", "eat", "main"])], "{writes}");
    Ok(())
}
