//! Random parts of runs.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::run::{Run, storable};
use crate::*;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Numbers of every width and sign, and often 0 or 1.
fn number() -> impl Strategy<Value = u64> {
    prop_oneof![0..2u64, (any::<i64>(), 0..64).prop_map(|(bits, shift)| (bits >> shift) as u64)]
}

fn id() -> impl Strategy<Value = u32> {
    prop_oneof![3 => 0..3u32, 1 => number().prop_map(|number| number as u32)]
}

/// Any event that a history can hold, whether or not probes could make it.
fn event() -> impl Strategy<Value = Event> {
    (select(Kind::ALL), id(), id(), number(), number()).prop_map(|(kind, subject, index, object, value)| {
        storable(Event { index, object, value, ..Event::new(kind, subject % (1 << Event::SUBJECT_BITS)) })
    })
}

pub fn events(max_run: usize) -> impl Strategy<Value = Vec<(ThreadId, Event)>> {
    let run = (id(), vec(event(), 1..max_run), 1..4usize);
    let unroll =
        |(thread, events, turns): (_, Vec<_>, _)| events.repeat(turns).into_iter().map(move |e| (thread, e));
    vec(run, 0..6).prop_map(move |runs| runs.into_iter().flat_map(unroll).collect())
}

fn text() -> impl Strategy<Value = Text> {
    (id(), id()).prop_map(|(start, len)| Text { start, len })
}

fn member() -> impl Strategy<Value = Member> {
    (any::<u16>(), text(), text(), any::<u16>()).prop_map(|(access, name, descriptor, line)| Member {
        access,
        name,
        descriptor,
        line,
    })
}

fn site() -> impl Strategy<Value = Site> {
    let member = || {
        (text(), text(), text()).prop_map(|(owner, name, descriptor)| MemberRef { owner, name, descriptor })
    };
    let operation = prop_oneof![
        member().prop_map(Operation::Field),
        select(&b"ZBCSIJFDL"[..])
            .prop_map(|code| Operation::Element(ValueType::from_descriptor(code).unwrap())),
        member().prop_map(Operation::Call),
        member().prop_map(Operation::SuperCall),
        text().prop_map(Operation::Allocate),
        select(&[Operation::Jump, Operation::Monitor, Operation::Handler][..]),
    ];
    (any::<(u16, i32, u16)>(), operation).prop_map(|((method, offset, line), operation)| Site {
        method,
        offset,
        line,
        operation,
    })
}

fn string() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..40).prop_map(String::from_iter)
}

prop_compose! {
    fn class()(
        (strings, name, superclass, source_file) in (string(), text(), text(), text()),
        (interfaces, loaders) in (vec(text(), 0..3), vec(id(), 0..3)),
        (traced, checksum) in any::<(bool, u32)>(),
        (first_method, first_field, first_site) in (id(), id(), id()),
        (methods, fields, sites) in (vec(member(), 0..3), vec(member(), 0..3), vec(site(), 0..8)),
    ) -> Arc<Class> {
        Arc::new(Class {
            strings, name, superclass, interfaces, source_file, loaders, traced, checksum,
            first_method, methods, first_field, fields, first_site, sites,
        })
    }
}

prop_compose! {
    fn hand_over()(
        (thread, next) in (option::of(id()), option::of(id())),
        (point, ordinal, micros) in (number(), id(), number()),
        (reason, check) in (select(Reason::ALL), any::<u32>()),
    ) -> HandOver {
        HandOver { thread, point, ordinal, reason, next, check, micros }
    }
}

fn input() -> impl Strategy<Value = (Source, i64, Vec<u8>)> {
    let source = prop_oneof![Just(Source::NanoTime), select(Source::ALL)];
    let bytes = prop_oneof![4 => Just(vec![]), 1 => vec(any::<u8>(), 0..100)];
    (source, number().prop_map(|number| number as i64), bytes)
}

fn exception() -> impl Strategy<Value = Exception> {
    (string(), option::of(string())).prop_map(|(class, message)| Exception { class, message })
}

fn note() -> impl Strategy<Value = Note> {
    let os_string = || vec(any::<u8>(), 0..10).prop_map(OsString::from_vec);
    prop_oneof![
        (id(), string()).prop_map(|(thread, name)| Note::Thread { thread, name }),
        (os_string(), option::of(os_string())).prop_map(|(name, value)| Note::Variable { name, value }),
        Just(Note::WholeEnvironment),
        Just(Note::Halted),
        ".{0,8}".prop_map(Note::Explored),
        (id(), number(), string(), select(TestState::ALL), option::of(exception())).prop_map(
            |(thread, point, name, state, exception)| Note::Test { thread, point, name, state, exception }
        ),
        (id(), number(), exception()).prop_map(|(thread, point, exception)| Note::Uncaught {
            thread,
            point,
            exception
        }),
        number().prop_map(Note::Progress),
        (number(), vec(id(), 0..4)).prop_map(|(point, threads)| Note::Deadlock { point, threads }),
        string().prop_map(Note::ExposedClass),
        id().prop_map(Note::UnrecordedWrite),
        (string(), string()).prop_map(|(what, reason)| Note::Skipped { what, reason }),
        (number(), string()).prop_map(|(point, reason)| Note::Inexact { point, reason }),
    ]
}

pub fn run() -> impl Strategy<Value = Run> {
    (vec(class(), 0..3), events(20), vec(hand_over(), 0..20), vec(input(), 0..30), vec(note(), 0..6))
        .prop_map(|(classes, events, schedule, inputs, notes)| Run {
            classes,
            events,
            schedule,
            inputs,
            notes,
        })
}
