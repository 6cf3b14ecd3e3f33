//! Object ids outlast the 31 bits of an identity hash.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_history::{History, Kind};
use wiretap_tests::{HISTORY, Jdk, Product, Sandbox, Size, suite};

use crate::{full_trial, program};

const HASHES: u64 = 1 << 31;

pub fn trials() -> Vec<Trial> {
    let head_start = |jdk| {
        suite::trial(format!("ids::from_a_head_start::{jdk}"), jdk, 8, move || {
            allocate(jdk, 16_000, Some(HASHES - 4096))
        })
    };
    let for_real = full_trial("ids", Jdk::primary(), || allocate(Jdk::primary(), HASHES + HASHES / 8, None));
    // The header's layout changed in between.
    [Jdk::oldest(), Jdk::newest()].into_iter().map(head_start).chain([for_real]).collect()
}

fn allocate(jdk: &Jdk, count: u64, next_id: Option<u64>) -> Result<()> {
    let (sandbox, mut allocates) =
        (Sandbox::with(jdk, Product::current()?, Size::Large)?, program("Allocates")?);
    allocates.arguments.extend([count].iter().chain(&next_id).map(u64::to_string));
    allocates
        .jvm_options
        .extend((jdk.release > 8).then(|| "--add-opens=java.base/java.lang=ALL-UNNAMED".into()));
    let options = "recorder=BinaryHistoryLogger,threads=parallel,wiretappers=YieldObject+WriteObject";
    sandbox.run(sandbox.traced(options, &allocates))?.with_status(0)?;

    let mut events = History::open(&sandbox.path(HISTORY))?.events();
    let (mut allocated, mut latest, mut shown) = (0, 0, Vec::new());
    while let Some(batch) = events.next()? {
        for event in batch.events {
            match event.kind() {
                // One thread's ids rise, which shows them to be unique with no set of billions.
                Kind::Allocate if event.object > latest => {
                    (allocated, latest) = (allocated + 1, event.object)
                }
                Kind::Allocate => anyhow::bail!("the id {} follows {latest}", event.object),
                Kind::WriteField => shown.push(event.value),
                _ => {}
            }
        }
    }
    eprintln!("{allocated} objects, the last with the id {latest}");
    ensure!(allocated >= count, "only {allocated} allocations were recorded");
    let (before, after) = shown.split_at(shown.len() / 2);
    ensure!(before == after && before.last() > Some(&HASHES), "{before:?} were {after:?} after a collection");
    Ok(())
}
