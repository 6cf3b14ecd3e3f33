//! Matching constructor calls with their objects.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Construction, Error, Initialised, Result, Slot};

use crate::assembler::*;

fn analyse(method: Method) -> Result<Construction> {
    let bytes = class(49, &[method]);
    let (class, code) = (ClassFile::parse(&bytes)?, first_code(&bytes));
    Construction::analyse(&class, &class.methods[0], &code, &code.instructions()?)
}

fn initialised(new_at: Option<u32>, copy: Option<Slot>) -> Option<Initialised> {
    Some(Initialised { new_at, copy })
}

#[test]
fn super_is_told_from_a_construction_before_it() {
    #[rustfmt::skip]
    let construction = analyse(constructor(&[
        /*  0 */ ALOAD_0, NEW, 0, SAMPLE, DUP, ICONST_0,
        /*  6 */ INVOKESPECIAL, 0, SAMPLE_INIT, ICONST_0,
        /* 10 */ PUTFIELD, 0, VALUE, DUP, ICONST_0,
        /* 15 */ PUTFIELD, 0, VALUE,
        /* 18 */ INVOKESPECIAL, 0, OBJECT_INIT, ALOAD_0, ICONST_0,
        /* 23 */ PUTFIELD, 0, VALUE, RETURN,
        /* 27 */ PUTFIELD, 0, VALUE,
        /* 30 */ INVOKESPECIAL, 0, OBJECT_INIT,
    ])).unwrap();
    assert_eq!(construction.initialises(6), initialised(Some(1), Some(Slot::StackTop)));
    assert_eq!(construction.initialises(18), initialised(None, Some(Slot::Local(0))));
    assert_eq!((construction.initialises(30), construction.reaches(30)), (None, false));
    assert_eq!(
        [10, 15, 23, 27].map(|at| construction.stores_into_unborn_this(at)),
        [false, true, false, true]
    );
}

#[test]
fn a_parked_object_is_found_on_every_path() {
    #[rustfmt::skip]
    let construction = analyse(run(&[
        /*  0 */ NEW, 0, OBJECT, ASTORE_1, ALOAD_1, ILOAD_0, IFEQ, 0, 7,
        /*  9 */ INVOKESPECIAL, 0, OBJECT_INIT, RETURN,
        /* 13 */ ACONST_NULL, ASTORE_1,
        /* 15 */ INVOKESPECIAL, 0, OBJECT_INIT, RETURN,
    ])).unwrap();
    assert_eq!(construction.initialises(9), initialised(Some(0), Some(Slot::Local(1))));
    assert_eq!(construction.initialises(15), initialised(Some(0), None));
}

#[test]
fn a_copy_that_one_path_overwrites_is_not_offered() {
    #[rustfmt::skip]
    let construction = analyse(run(&[
        /*  0 */ NEW, 0, OBJECT, DUP, ASTORE_1, ILOAD_0, IFEQ, 0, 5, ACONST_NULL, ASTORE_1,
        /* 11 */ INVOKESPECIAL, 0, OBJECT_INIT, RETURN,
    ])).unwrap();
    assert_eq!(construction.initialises(11), initialised(Some(0), None));
}

#[test]
fn this_is_followed_into_handlers() {
    #[rustfmt::skip]
    let construction = analyse(constructor(&[
        /* 0 */ ALOAD_0, ASTORE_2, ACONST_NULL, ASTORE_0, ACONST_NULL, ATHROW,
        /* 6 */ POP, ALOAD_2, INVOKESPECIAL, 0, OBJECT_INIT, RETURN,
    ]).catching(2, 6, 6)).unwrap();
    assert_eq!(construction.initialises(8), initialised(None, Some(Slot::Local(2))));
}

#[test]
fn a_subroutine_returns_each_callers_own_locals() {
    #[rustfmt::skip]
    let construction = analyse(constructor(&[
        /*  0 */ JSR, 0, 16, ALOAD_0,
        /*  4 */ INVOKESPECIAL, 0, OBJECT_INIT, JSR, 0, 9, ALOAD_0, ICONST_0,
        /* 12 */ PUTFIELD, 0, VALUE, RETURN,
        /* 16 */ ASTORE_2, RET, 2,
    ])).unwrap();
    assert_eq!(construction.initialises(4), initialised(None, Some(Slot::Local(0))));
    assert!(construction.reaches(12) && !construction.stores_into_unborn_this(12));
}

#[test]
fn unverifiable_code_is_refused() {
    for (code, offset) in [(&[NOP, POP][..], 1), (&[RET, 0], 0), (&[ICONST_0, GOTO, 0xff, 0xff], 0)] {
        assert_eq!(analyse(run(code)).unwrap_err(), Error::Unverifiable { offset }, "{code:?}");
    }
}

#[test]
fn an_explosion_of_subroutine_calls_is_cut_short() {
    // Each level calls the next twice, so the innermost has 2^40 chains of callers.
    let level = |slot| [ASTORE, slot, JSR, 0, 8, JSR, 0, 5, RET, slot];
    let code = [vec![JSR, 0, 4, RETURN], (0..40).flat_map(level).collect(), vec![ASTORE, 40, RET, 40]];
    assert_eq!(analyse(run(&code.concat())).unwrap_err(), Error::TooComplex);
}
