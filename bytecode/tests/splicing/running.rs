//! Code that no current compiler writes, run before and after rewriting.

use wiretap_bytecode::access::{PUBLIC, STATIC};
use wiretap_bytecode::op::*;

use crate::assembler::*;
use crate::jvm;
use crate::probes::{Probes, rewrite, splice_first};

/// Asserts that a class behaves alike with and without probes, and how often `on_throw` code runs.
#[track_caller]
fn assert_runs(class: &[u8], results: &str, escapes: usize) {
    assert_eq!(jvm::run(class), format!("{results} escapes=0"));
    for (probes, escapes) in [(Probes::Entry, 0), (Probes::Everywhere, escapes)] {
        assert_eq!(jvm::run(&rewrite(class, probes).unwrap()), format!("{results} escapes={escapes}"));
    }
}

/// Divides by its argument, and runs nested subroutines on the way out.
pub fn subroutines() -> Method {
    #[rustfmt::skip]
    let code = [
        /*  0 */ BIPUSH, 42, ILOAD_0, IDIV, ISTORE_1, JSR, 0, 11, ILOAD_1, IRETURN,
        /* 10 */ ASTORE_1, JSR, 0, 5, ALOAD_1, ATHROW,
        /* 16 */ ASTORE_2, JSR, 0, 5, RET, 2,
        /* 22 */ ASTORE_3, RET, 3,
    ];
    run(&code).catching(0, 5, 10)
}

/// `return new Sample(n).value`.
pub fn instantiate() -> Method {
    run(&[NEW, 0, SAMPLE, DUP, ILOAD_0, INVOKESPECIAL, 0, SAMPLE_INIT, GETFIELD, 0, VALUE, IRETURN])
}

/// Divides by `n` before `super()` and by `n - 1` after it.
pub fn dividing_constructor() -> Method {
    #[rustfmt::skip]
    let code = [
        ALOAD_0, ICONST_4, ILOAD_1, IDIV, PUTFIELD, 0, VALUE,
        ALOAD_0, INVOKESPECIAL, 0, OBJECT_INIT,
        ICONST_1, ILOAD_1, ICONST_1, ISUB, IDIV, POP, RETURN,
    ];
    constructor(&code).lines(&[[0, 1], [11, 2]])
}

#[test]
fn subroutines_stay_without_frames() {
    for version in [45, 50] {
        let class = class(version, &[subroutines()]);
        assert_runs(&class, "ArithmeticException 42 21", 1);
        assert!(!contains(&rewrite(&class, Probes::Everywhere).unwrap(), b"StackMapTable"));
    }
}

#[test]
fn a_far_subroutine_is_called_with_jsr_w() {
    let far = splice_first(&class(49, &[subroutines()]), |splice| splice.before(14, &[NOP; 40_000])).unwrap();
    assert_eq!(first_code(&far).bytes[5], JSR_W);
    assert_eq!(jvm::run(&far), "ArithmeticException 42 21 escapes=0");
}

#[test]
fn a_constructor_is_covered_on_both_sides_of_super() {
    for version in [49, 52] {
        let class = class(version, &[instantiate(), dividing_constructor()]);
        assert_runs(&class, "ArithmeticException:1 ArithmeticException:2 2", 4);
    }
}

#[test]
fn a_constructor_may_move_this_and_hold_dead_code() {
    #[rustfmt::skip]
    let moving = constructor(&[
        /*  0 */ ALOAD_0, ASTORE_2, ICONST_0, ISTORE_0, ICONST_1, ILOAD_1, IDIV, POP,
        /*  8 */ ALOAD_2, INVOKESPECIAL, 0, OBJECT_INIT, RETURN,
        /* 13 */ ALOAD_0, ICONST_0, PUTFIELD, 0, VALUE, ACONST_NULL, ATHROW,
    ]).frames(&[&[FULL, 0, 13, 0, 1, UNINITIALIZED_THIS, 0, 0]]);
    let class = class(52, &[instantiate(), moving]);
    assert_runs(&class, "ArithmeticException 0 0", 1);
    assert_eq!(jvm::run(&rewrite(&class, Probes::Objects).unwrap()), "ArithmeticException 0 0 escapes=0");
}

#[test]
fn branches_at_the_limit_are_widened() {
    for (version, framed) in [(49, false), (52, true)] {
        // Counts down to zero, in a loop that a forward jump skips, both as long as a jump can be.
        let body = [&[IINC, 1, 5][..], &[NOP; 32_754], &[IINC, 0, 255, ILOAD_0]].concat();
        let code = [
            &[ICONST_0, ISTORE_1, ILOAD_0][..],
            &jump(IFEQ, 32_767),
            &body,
            &jump(IFGT, -32_761),
            &[ILOAD_1, IRETURN],
        ];
        let mut method = run(&code.concat());
        if framed {
            method = method.frames(&[&[SAME_EXTENDED + 1, 0, 6, INTEGER], &[SAME_EXTENDED, 0x7f, 0xfb]]);
        }
        let far = splice_first(&class(version, &[method]), |splice| splice.before(9, &[NOP; 8])).unwrap();
        let instructions = first_code(&far).instructions().unwrap();
        assert_eq!(instructions.iter().filter(|instruction| instruction.opcode == GOTO_W).count(), 2);
        assert_eq!(jvm::run(&far), "0 5 10 escapes=0");
    }
}

/// `return new Sample(n == 0 ? 2 : 4).value`, with a long in the locals that no frame declares.
pub fn branch_over_uninitialised() -> Method {
    #[rustfmt::skip]
    let code = [
        /*  0 */ NEW, 0, SAMPLE, DUP, LCONST_1, LSTORE_1, ILOAD_0, IFNE, 0, 10,
        /* 10 */ LLOAD_1, L2I, ICONST_1, IADD, GOTO, 0, 4,
        /* 17 */ ICONST_4,
        /* 18 */ INVOKESPECIAL, 0, SAMPLE_INIT, GETFIELD, 0, VALUE, IRETURN,
    ];
    run(&code).frames(&[
        &[FULL, 0, 17, 0, 0, 0, 2, UNINITIALIZED, 0, 0, UNINITIALIZED, 0, 0],
        &[FULL, 0, 0, 0, 0, 0, 3, UNINITIALIZED, 0, 0, UNINITIALIZED, 0, 0, INTEGER],
    ])
}

#[test]
fn a_widened_branch_may_carry_uninitialised_objects() {
    let class = class(52, &[branch_over_uninitialised(), dividing_constructor()]);
    assert_runs(&class, "2 1 1", 0);
    assert_eq!(jvm::run(&rewrite(&class, Probes::Gulf).unwrap()), "2 1 1 escapes=0");
}

#[test]
fn tied_line_numbers_are_reported_as_before() {
    #[rustfmt::skip]
    let code = [
        /* 0 */ ICONST_1, ILOAD_0,
        /* 2 */ IDIV, ILOAD_0, ICONST_1, ISUB, IDIV, IRETURN,
    ];
    let class = class(52, &[run(&code).lines(&[[2, 20], [0, 10]]).lines(&[[2, 30]])]);
    assert_runs(&class, "ArithmeticException:20 ArithmeticException:30 0", 2);
}

#[test]
fn a_shortcut_returns_its_class_unless_that_is_null() {
    let find = method(PUBLIC | STATIC, "run", "(I)Ljava/lang/Class;", &[LDC, OBJECT, ARETURN]);
    let class = class(52, &[find]);
    for (shortcut, name) in [(&[ACONST_NULL][..], "java.lang.Object"), (&[LDC, SAMPLE], "Sample")] {
        let rewritten = splice_first(&class, |splice| splice.shortcut(shortcut)).unwrap();
        assert_eq!(jvm::run(&rewritten), format!("class {name} ").repeat(3) + "escapes=0");
    }
}
