//! Reads a trace back by the field numbers of `perfetto_trace.proto`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, ensure};
use wiretap_tests::{Jdk, Run, Sandbox, marked_line};

use crate::{MARKUP, deadlocked};

/// A message's fields: a number, or bytes.
struct Message<'a>(Vec<(u64, u64, &'a [u8])>);

fn varint(bytes: &mut &[u8]) -> u64 {
    let length = 1 + bytes.iter().position(|&byte| byte < 0x80).expect("a number ends");
    let digits = bytes.split_off(..length).unwrap();
    digits.iter().rev().fold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f))
}

impl<'a> Message<'a> {
    fn parse(mut bytes: &'a [u8]) -> Message<'a> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            let key = varint(&mut bytes);
            let (number, length) = match key & 7 {
                0 => (varint(&mut bytes), 0),
                1 => (u64::from_le_bytes(bytes[..8].try_into().unwrap()), 8),
                2 => (0, varint(&mut bytes) as usize),
                other => panic!("the wire type {other}"),
            };
            fields.push((key >> 3, number, bytes.split_off(..length).expect("a field is whole")));
        }
        Message(fields)
    }

    fn number(&self, field: u64) -> Option<u64> {
        self.0.iter().find(|it| it.0 == field).map(|it| it.1)
    }

    fn bytes(&self, field: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter(move |it| it.0 == field).map(|it| it.2)
    }

    fn message(&self, field: u64) -> Option<Message<'a>> {
        self.bytes(field).next().map(Message::parse)
    }

    fn text(&self, field: u64) -> String {
        String::from_utf8_lossy(self.bytes(field).next().unwrap_or_default()).into()
    }
}

#[test]
fn slices_nest_on_their_threads_tracks() -> Result<()> {
    let sandbox = deadlocked()?;
    sandbox.tools(&["export", "--format", "perfetto", "--out", "run.pftrace"]).succeed()?;
    let trace = fs::read(sandbox.path("run.pftrace"))?;

    let (mut threads, mut names) = (BTreeMap::<u64, String>::new(), BTreeMap::new());
    let (mut open, mut seen) = (BTreeMap::<u64, Vec<(String, u64)>>::new(), BTreeSet::new());
    let mut flows = [BTreeSet::new(), BTreeSet::new()];
    for packet in Message::parse(&trace).bytes(1).map(Message::parse) {
        if let Some(track) = packet.message(60) {
            let of_parent = track.number(5).map(|parent| threads[&parent].clone());
            let name = of_parent.or(track.message(4).map(|thread| thread.text(5))).unwrap_or_default();
            threads.insert(track.number(1).unwrap(), name);
        }
        names.extend(packet.message(12).and_then(|it| it.message(2)).map(|it| (it.number(1), it.text(2))));
        let Some(event) = packet.message(11) else { continue };
        let (track, time) = (event.number(11).unwrap(), packet.number(8).unwrap());
        let stack = open.entry(track).or_default();
        if event.number(9) == Some(2) {
            ensure!(stack.pop().is_some_and(|(_, start)| start <= time), "a slice ends before it begins");
            continue;
        }
        stack.push((names[&event.number(10)].clone(), time));
        let path: Vec<_> = stack.iter().map(|(name, _)| name.as_str()).collect();
        seen.insert(format!("{}: {}", threads[&track], path.join(" > ")));
        stack.pop_if(|_| event.number(9) == Some(3));
        flows.iter_mut().zip([47, 48]).for_each(|(ids, field)| ids.extend(event.number(field)));
    }

    ensure!(open.values().all(Vec::is_empty), "slices stay open: {open:?}");
    ensure!(flows[0].len() == 3 && flows[0] == flows[1], "{flows:?}");
    let uncaught = format!("{MARKUP}: Uncaught exception in {MARKUP}");
    for slice in
        ["main: Diners.main > Diners.eat", "main: waiting", "ada: blocked", "bob: Deadlock", &uncaught]
    {
        ensure!(seen.contains(slice), "no {slice} in {seen:#?}");
    }
    Ok(())
}

#[test]
fn overlapping_sleeps_each_have_their_line() -> Result<()> {
    const SLEEPERS: &str = "report/Sleepers";
    let (sandbox, sleepers) = Sandbox::with_program(Jdk::primary(), SLEEPERS)?;
    sandbox.traced("", &sleepers).succeed()?;
    sandbox.tools(&["export", "--format", "perfetto", "--out", "run.pftrace"]).succeed()?;
    let trace = fs::read(sandbox.path("run.pftrace"))?;

    let trace = Message::parse(&trace);
    let events = trace.bytes(1).filter_map(|packet| Message::parse(packet).message(11));
    let arguments: Vec<_> = events.flat_map(|event| Vec::from_iter(event.bytes(4))).collect();
    let values: Vec<_> = arguments.into_iter().map(|argument| Message::parse(argument).text(6)).collect();
    for mark in ["first", "second", "third", "fourth"] {
        let place = format!("Sleepers.java:{})", marked_line(SLEEPERS, mark)?);
        ensure!(values.iter().any(|it| it.ends_with(&place)), "no {place} in {values:?}");
    }
    Ok(())
}
