//! Reads arbitrary bytes as a trace of RAPID's. Whatever is read must get through every prover and its checker.

#![no_main]

use wiretap_fuzz::fuzz_target;
use wiretap_predict::formats::{RapidFormat, RapidRun};
use wiretap_predict::report::{Prediction, Report};
use wiretap_predict::{Limits, Prover, deadlocks, races};

fuzz_target!(|bytes: &[u8]| {
    let Some(format) = bytes.first_chunk().copied().and_then(RapidFormat::of) else { return };
    let Ok(run) = RapidRun::read(bytes, format) else { return };
    let deadlocks = Some(deadlocks(&run, Limits::default()).unwrap());
    for prover in [Prover::Lockset, Prover::Hb, Prover::Shb, Prover::Wcp, Prover::SyncP, Prover::Osr] {
        let races = Some(races(&run, prover, Limits::default()).unwrap());
        Report::new(&run, &Prediction { races, deadlocks: deadlocks.clone() }, true).unwrap();
    }
});
