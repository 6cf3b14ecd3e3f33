//! The events of the option `detail`.

use anyhow::{Result, ensure};
use serde_json::Value;
use wiretap_history::{Kind, Kinds};
use wiretap_tests::{HISTORY, Sandbox};

use crate::{Check, program};

pub const TESTS: [(&str, Check); 1] =
    [("details_change_neither_the_run_nor_its_positions", details_change_nothing)];

fn events(sandbox: &Sandbox, folder: &str) -> Result<Vec<Value>> {
    let listed = sandbox.run(sandbox.tools(&["parse", folder, "--json"]))?.with_status(0)?;
    listed.stdout.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

fn details_change_nothing(sandbox: &Sandbox) -> Result<()> {
    let mut program = program("LoaderHashes")?;
    program.jvm_options.push("-Xverify:all".into());
    let recorded = sandbox
        .run(sandbox.traced("recorder=BinaryHistoryLogger,points=collections", &program))?
        .with_status(0)?;
    let details = "detail=references+results+collections+synchronisation";
    let options = format!("replay={HISTORY},outfolder=detailed,recorder=BinaryHistoryLogger,{details}");
    sandbox.run(sandbox.traced(&options, &program))?.require_same_as(&recorded)?;

    let detailed = events(sandbox, "detailed")?;
    let plain_only = |events: &[Value]| -> Vec<String> {
        let is_plain = |event: &&Value| Kinds::HISTORY.iter().any(|kind| event["kind"] == kind.name());
        events
            .iter()
            .filter(is_plain)
            .map(|event| format!("{} {}", event["position"], event["kind"]))
            .collect()
    };
    ensure!(plain_only(&detailed) == plain_only(&events(sandbox, "_wiretap")?), "positions have moved");

    let in_method = |kind: Kind, method: &str| -> Vec<&Value> {
        let is_inside =
            |event: &&Value| event["method"].as_str().is_some_and(|name| name.starts_with(method));
        detailed.iter().filter(|event| event["kind"] == kind.name()).filter(is_inside).collect()
    };
    let [list, item] = in_method(Kind::Argument, "LoaderHashes.keep")[..] else {
        anyhow::bail!("two arguments")
    };
    ensure!((&list["index"], &item["index"]) == (&0.into(), &2.into()), "{list} {item}");
    ensure!(
        in_method(Kind::Receiver, "LoaderHashes.keep")[0]["object"] == list["object"],
        "another receiver"
    );
    ensure!(in_method(Kind::Result, "LoaderHashes.keep")[0]["value"] == true, "another result");
    let stores = in_method(Kind::InnerWriteElement, "java/util/ArrayList.add");
    ensure!(stores.iter().any(|store| store["value"] == item["object"]), "the list's store is missing");
    ensure!(in_method(Kind::ReadRange, "LoaderHashes.main")[0]["length"] == 1, "the clone is missing");
    Ok(())
}
