//! Reads and writes, against a plain map.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;
use wiretap_history::Kind::*;
use wiretap_history::{Batch, Event, Kinds, ObjectId, Position, Threads};
use wiretap_tools::consistency::{Checker, Claim, Fault, Reads, Verdict};

use crate::program::{ENDED, Program, Run, TYPES, WIDE_FIELDS, bare, seeded};

const OBJECTS: [ObjectId; 8] = [0, 1, 2, 70_000, 1 << 31, 1 << 52, (1 << 52) + 1, u64::MAX];
const INDICES: [u32; 12] = [0, 1, 3, 4, 8, 31, 32, 64, 513, 1 << 20, i32::MAX as u32, u32::MAX];
const FIELDS: [&str; 9] = [
    "Account.balance:I",
    "Savings.balance:I",
    "Account.outer:LBank;",
    "Account.total:J",
    "Savings.rate:D",
    "Library.size:I",
    "Missing.x:I",
    "Reflected.x:I",
    "Native.x:I",
];

/// `bits` as the agent reports a value of the type that ends the site's name.
fn typed(site: &str, bits: u64) -> u64 {
    match site.as_bytes()[site.len() - 1] {
        b'Z' => bits & 1,
        b'B' => bits as i8 as u64,
        b'C' => bits as u16 as u64,
        b'S' => bits as i16 as u64,
        b'I' => bits as i32 as u64,
        b'F' => bits as u32 as u64,
        _ => bits,
    }
}

/// A site, an object and an index.
fn place() -> impl Strategy<Value = (String, ObjectId, u32)> {
    let wide = (0..WIDE_FIELDS).prop_map(|n| format!("Wide.f{n}:{}", TYPES[n % TYPES.len()]));
    let field = prop_oneof![wide, select(&FIELDS[..]).prop_map(String::from)];
    // An array has one type, so each type has objects of its own.
    let element = (1..TYPES.len(), select(&[100, 1 << 53][..]), select(&INDICES[..]))
        .prop_map(|(n, base, index)| (format!("[{}", TYPES[n]), base + n as u64, index));
    prop_oneof![(field, select(&OBJECTS[..]), Just(0)), element]
}

fn bits() -> impl Strategy<Value = u64> {
    prop_oneof![select(&OBJECTS[..]), any::<u64>()]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn reads_are_judged_as_by_a_map(
        places in prop::collection::vec(place(), 1..150),
        steps in prop::collection::vec((any::<prop::sample::Index>(), 0..16, bits()), 0..900),
        batch_size in 1..700usize,
    ) {
        let program = Program::new();
        let (mut memory, mut reads, mut wrong) = (HashMap::new(), Reads::default(), Vec::new());
        let (mut run, mut position) = (Run::new(), Position::default());
        for (choice, action, bits) in steps {
            let (site, object, index) = choice.get(&places);
            let (is_element, is_read) = (site.starts_with('['), action > 4);
            let place = (site.replace("Savings.balance", "Account.balance"), object, index);
            let known = memory.get(&place).copied();
            // Most reads see the known value; the others are planted.
            let value = known.filter(|_| action > 6).unwrap_or(typed(site, bits));
            let untraced = &mut reads.written_by_untraced_code;
            match known {
                _ if !is_read => {}
                None => reads.first_seen += 1,
                Some(known) if known == value => reads.confirmed += 1,
                Some(_) if is_element => untraced.array_elements += 1,
                Some(known) => match site.as_str() {
                    "Library.size:I" | "Missing.x:I" => untraced.untraced_classes += 1,
                    "Reflected.x:I" | "Native.x:I" => untraced.exposed_classes += 1,
                    "Account.outer:LBank;" => untraced.unrecorded_writes += 1,
                    _ => wrong.push((position.to_string(), place.0.clone(), known, value)),
                },
            }
            memory.insert(place, value);
            let kinds = if is_element { [WriteElement, ReadElement] } else { [WriteField, ReadField] };
            let kind = kinds[usize::from(is_read)];
            let access = Event { index: *index, ..program.at(kind, site, *object, value) };
            for event in [access].into_iter().chain((action % 4 == 0).then(|| bare(Point, 0, 0))) {
                position.advance(&event);
                run.push((0, event));
            }
        }

        let report = program.check(Threads::Serial, &run, batch_size);
        prop_assert_eq!(report.reads, Some(reads));
        prop_assert_eq!(report.end, Some(position.to_string()));
        prop_assert_eq!(report.violations, wrong.len() as u64);
        let described = Vec::from_iter(report.first_violations.into_iter().map(|violation| {
            let Fault::WrongValue { field, expected, found } = violation.fault else { panic!("{violation}") };
            let expected = typed(&field, expected.bits);
            (violation.position.unwrap(), field, expected, found.bits)
        }));
        prop_assert_eq!(&described, &wrong[..wrong.len().min(20)]);
    }
}

#[test]
fn neighbouring_places_do_not_overlap() {
    let program = Program::new();
    let fields = (0..WIDE_FIELDS).map(|n| (format!("Wide.f{n}:{}", TYPES[n % TYPES.len()]), 1, 0));
    let elements = (1..TYPES.len())
        .flat_map(|n| (0..600).map(move |index| (format!("[{}", TYPES[n]), 1 + n as u64, index)));
    let mut run = Run::new();
    for kinds in [[WriteField, WriteElement], [ReadField, ReadElement]] {
        for (n, (site, object, index)) in (1u64..).zip(fields.clone().chain(elements.clone())) {
            let value = typed(&site, n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            run.push((
                0,
                Event {
                    index,
                    ..program.at(kinds[usize::from(site.starts_with('['))], &site, object, value)
                },
            ));
        }
    }
    let reads = program.check(Threads::Serial, &run, 1000).reads;
    assert_eq!(reads, Some(Reads { confirmed: run.len() as u64 / 2, ..Reads::default() }));
}

#[test]
fn reads_are_not_judged_without_an_order_or_without_writes() {
    let program = Program::new();
    let events = &[1, 2].map(|value| program.at(ReadField, "Account.balance:I", 1, value));
    for (threads, kinds) in [(Threads::Parallel, Kinds::HISTORY), (Threads::Serial, Kinds::of(&[ReadField]))]
    {
        let mut checker = Checker::new(threads, kinds, &program.names, &[]);
        checker.check(Batch { thread: 0, events }).unwrap();
        let report = checker.finish(ENDED);
        assert_eq!((report.verdict, report.reads), (Verdict::Sound, None));
        assert!(report.unchecked.contains(&Claim::ReadsSeeLastWrite));
    }
}

#[test]
fn an_event_that_fits_no_site_is_damage() {
    let program = Program::new();
    let unknown = [ReadField, Enter, Call].map(|kind| Event::new(kind, (1 << Event::SUBJECT_BITS) - 1));
    let mismatched = [ReadField, WriteElement].map(|kind| program.at(kind, "jump", 1, 0));
    for event in unknown.into_iter().chain(mismatched) {
        let mut checker = Checker::new(Threads::Serial, Kinds::HISTORY, &program.names, &[]);
        assert!(checker.check(Batch { thread: 0, events: &[event] }).is_err(), "{event:?}");
    }
}
