//! Damaged classes give errors, never panics.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Error};

use crate::assembler::*;
use crate::probes::{Probes, rewrite};
use crate::{placement, running};

/// Between them, these use every table that the splicer moves.
fn samples() -> Vec<Vec<u8>> {
    let annotated = running::instantiate()
        .lines(&[[0, 1], [0, 2], [4, 3]])
        .with("LocalVariableTable", &table(&[[0, 12, 12, 13, 0]]))
        .with("RuntimeVisibleTypeAnnotations", &[0, 1, 0x40, 0, 1, 0, 3, 0, 2, 0, 0, 0, 0, 13, 0, 0]);
    let methods = [
        annotated,
        running::subroutines(),
        running::dividing_constructor(),
        running::branch_over_uninitialised(),
        placement::switch(),
    ];
    methods.map(|method| class(52, &[method])).into()
}

#[test]
fn every_truncation_is_an_error() {
    for sample in samples() {
        assert!(ClassFile::parse(&sample).is_ok());
        assert!((0..sample.len()).all(|length| ClassFile::parse(&sample[..length]).is_err()));
    }
}

#[test]
fn faults_are_named_and_located() {
    let good = class(52, &[]);
    let error = |bytes: &[u8]| ClassFile::parse(bytes).unwrap_err();
    assert_eq!(error(b"PK\x03\x04"), Error::BadMagic);
    assert_eq!(error(&good[..9]), Error::Truncated { position: 8 });
    assert_eq!(error(&[&good[..], &[0]].concat()), Error::TrailingBytes { position: good.len() });
}

#[test]
fn code_is_not_read_until_it_is_asked_for() {
    let bytes = class(70, &[run(&[]), run(&[RETURN])]);
    let class = ClassFile::parse(&bytes).unwrap();
    assert!(matches!(class.code(&class.methods[0]), Err(Error::BadCodeLength { length: 0, .. })));
    assert_eq!(class.code(&class.methods[1]).unwrap().unwrap().bytes, [RETURN]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0xCAFE_BABE),
        failure_persistence: None,
        cases: ProptestConfig::default().cases.max(4000),
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_rewritten_can_be_read_again(
        mut bytes in prop::sample::select(samples()),
        // Small values make plausible counts, indices and offsets.
        damage in prop::collection::vec((any::<Index>(), prop_oneof![0..20u8, any::<u8>()]), 1..4),
    ) {
        for (place, value) in damage {
            *place.get_mut(&mut bytes) = value;
        }
        for probes in [Probes::Entry, Probes::Everywhere, Probes::Objects, Probes::Gulf] {
            let Ok(rewritten) = rewrite(&bytes, probes) else { continue };
            let class = ClassFile::parse(&rewritten)?;
            for method in &class.methods {
                prop_assert!(class.code(method)?.is_none_or(|code| code.instructions().is_ok()));
            }
        }
    }
}
