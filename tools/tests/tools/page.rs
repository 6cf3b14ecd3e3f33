//! What `report` puts in its page. The `report` suite of the end-to-end tests looks at pages in a browser.

use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use wiretap_history::*;

use crate::program::{Program, bare};
use crate::sandbox::{HISTORY, Recording, Sandbox};

fn page(sandbox: &Sandbox) -> (usize, Value) {
    sandbox.run("report --analyses none").exits(0);
    let html = fs::read_to_string(sandbox.root.join("_wiretap/report.html")).unwrap();
    let (_, data) = html.split_once(r#"type="application/json">"#).unwrap();
    (html.len(), serde_json::from_str(&data[..data.find("</script>").unwrap()]).unwrap())
}

#[test]
fn a_short_run_has_exact_weights_and_counts() {
    let program = Program::new();
    let (enter, read) = (program.enter(0), program.at(Kind::ReadField, "Account.total:J", 0, 0));
    let exit = Event::new(Kind::Exit, enter.subject());
    let run =
        [enter, read, enter, bare(Kind::Point, 0, 0), read, read, exit, read].map(|event| (0, event)).into();
    let (_, data) = page(&Sandbox::with(Recording { run, ..Recording::default() }));
    assert_eq!(data["calls"]["nodes"], json!([[null, 0, 7], [0, 1, 7], [1, 1, 3]]));
    assert_eq!(data["calls"]["labels"][1], json!(["", "Bank.run()", 2, 7]));
    assert_eq!((&data["summary"]["events"], &data["methods"]["tally"]), (&json!(7), &json!([1, 6])));
}

#[test]
fn a_page_stays_small_and_says_how_much_it_left_out() {
    let (long, mut recording) = ("<".repeat(300), Recording::default());
    for number in 0..3000 {
        let last = recording.program.names.classes().last().unwrap();
        let first_method = last.first_method + last.methods.len() as u32;
        let first_site = last.first_site + last.sites.len() as u32;
        let mut class = Class {
            traced: true,
            first_method,
            first_field: last.first_field,
            first_site,
            ..Class::default()
        };
        class.name = class.add_text(&format!("{number}{long}/{long}"));
        let (name, descriptor) = (class.add_text(&long), class.add_text("()V"));
        class.methods.push(Member { access: 0, name, descriptor, line: 1 });
        recording.program.names.push(Arc::new(class));
        recording.run.push((0, Event::new(Kind::Enter, first_method)));
        recording.run.push((0, Event::new(Kind::Exit, first_method)));
        let exception = Exception { class: long.clone(), message: Some(long.clone()) };
        recording.notes.push(Note::Uncaught { thread: 0, point: 0, exception });
        recording.notes.push(Note::Skipped { what: long.clone(), reason: long.clone() });
    }
    let (bytes, data) = page(&Sandbox::with(recording));
    assert!(bytes < 4_000_000, "{bytes}");
    let (summary, methods) = (&data["summary"], &data["methods"]);
    assert_eq!(
        [&summary["troubles"]["total"], &summary["untraced"]["total"], &methods["packageCount"]],
        [3000, 3000, 3001]
    );
}

#[test]
fn a_strangers_recording_is_shown_without_being_run() {
    let mut recording = Recording::default();
    recording.header.kinds = Kinds::NONE;
    let (_, data) = page(&Sandbox::with(recording));
    assert_eq!(data["timeline"]["handOvers"], 1);
    for part in ["calls", "methods"] {
        assert_eq!(data[part]["lack"]["command"], "wiretap-tools report _wiretap --run");
    }
}

#[test]
fn no_output_replaces_a_history() {
    let sandbox = Sandbox::with(Recording::default());
    for command in ["report", "export --format perfetto"] {
        sandbox.run(&format!("{command} --out {HISTORY}")).exits(2).says("is a history");
    }
}

#[test]
fn a_deadlock_without_a_cycle_shows_the_threads_that_wait() {
    let run = vec![(0, Program::new().enter(0))];
    let notes = vec![Note::Deadlock { point: 0, threads: Vec::new() }];
    let (_, data) = page(&Sandbox::with(Recording { run, notes, ..Recording::default() }));
    let finding = &data["analyses"][0]["findings"]["items"][0];
    assert_eq!([&finding["title"], &finding["steps"][0]["text"]], ["Every thread waits for good", "waits"]);
}
