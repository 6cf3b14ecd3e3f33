//! Where inserted code goes, and which side of it each table ends up on.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Error, Handler, Rewriter, latch};

use crate::assembler::*;
use crate::probes::splice_first;

// Bytes that are easy to find again. These classes are never run.
const ENTRY: u8 = ICONST_1;
const BEFORE: u8 = ICONST_2;
const AFTER: u8 = ICONST_3;

fn prepend(bytes: &[u8], entry: &[u8]) -> Vec<u8> {
    let class = ClassFile::parse(bytes).unwrap();
    let mut rewriter = Rewriter::new(&class);
    rewriter.prepend(0, &first_code(bytes), entry, 1).unwrap();
    rewriter.finish()
}

/// A switch at offset 1, all of whose cases lead to the `ireturn` after it.
pub fn switch() -> Method {
    run(&[&[ILOAD_0, LOOKUPSWITCH, 0, 0][..], &words(&[0, 19, 0, 1, 0, 7, 0, 19]), &[ILOAD_0, IRETURN]]
        .concat())
}

#[test]
fn jumps_run_before_code_and_skip_entry_and_after_code() {
    let class = class(49, &[run(&[ILOAD_0, IFEQ, 0, 3, GOTO, 0xff, 0xfc])]);
    let rewritten = splice_first(&class, |splice| {
        splice.entry(&[ENTRY]);
        splice.before(0, &[BEFORE]);
        splice.after(1, &[AFTER]);
        splice.after(1, &[AFTER]);
        splice.before(4, &[BEFORE]);
        splice.after(4, &[AFTER]);
    });
    let expected = [ENTRY, BEFORE, ILOAD_0, IFEQ, 0, 5, AFTER, AFTER, BEFORE, GOTO, 0xff, 0xf8];
    assert_eq!(first_code(&rewritten.unwrap()).bytes, expected);
}

#[test]
fn after_code_has_its_own_line_and_the_next_handlers() {
    let method = run(&[MONITORENTER, MONITOREXIT, RETURN]).catching(1, 2, 2).lines(&[[0, 7], [1, 8], [2, 9]]);
    let rewritten = splice_first(&class(49, &[method]), |splice| {
        splice.entry(&[ENTRY]);
        for offset in 0..3 {
            splice.before(offset, &[BEFORE]);
            splice.after(offset, &[AFTER]);
        }
        splice.on_throw(&[NOP]);
    })
    .unwrap();
    let code = first_code(&rewritten);
    assert_eq!(
        code.bytes,
        [ENTRY, BEFORE, MONITORENTER, AFTER, BEFORE, MONITOREXIT, AFTER, BEFORE, RETURN, NOP, ATHROW]
    );
    let handler = |start, end, handler| Handler { start, end, handler, catch_type: 0 };
    assert_eq!(code.handlers, [handler(3, 6, 7), handler(1, 9, 9)]);
    assert_eq!((0..9).map(|offset| code.lines().at(offset)).collect::<Vec<_>>(), [7, 7, 7, 7, 8, 8, 8, 9, 9]);
}

#[test]
fn variables_and_annotations_move_and_unknown_attributes_stay() {
    let variables = |end, start| table(&[[0, end, 12, 13, 0], [start, end - start, 12, 13, 1]]);
    let annotated_new = |offset| [0, 1, 0x44, 0, offset, 0, 0, 13, 0, 0];
    let method = run(&[NOP, NEW, 0, OBJECT, ATHROW])
        .with("LocalVariableTable", &variables(5, 1))
        .with("RuntimeVisibleTypeAnnotations", &annotated_new(1))
        .with("Private", b"opaque");
    let rewritten = splice_first(&class(52, &[method]), |splice| {
        splice.entry(&[ENTRY]);
        splice.before(1, &[BEFORE; 2]);
    })
    .unwrap();
    assert!(contains(&rewritten, &variables(8, 2)));
    assert!(contains(&rewritten, &annotated_new(4)));
    assert!(contains(&rewritten, b"opaque"));
}

#[test]
fn switches_are_realigned() {
    for length in 0..8 {
        let rewritten =
            splice_first(&class(49, &[switch()]), |splice| splice.entry(&vec![NOP; length])).unwrap();
        let code = first_code(&rewritten);
        let [.., switch, next, _] = code.instructions().unwrap()[..] else { panic!("too few instructions") };
        assert_eq!(next.offset % 4, 0);
        assert_eq!(code.targets(&switch).collect::<Vec<_>>(), [next.offset; 2]);
    }
}

#[test]
fn a_latch_jumps_to_its_own_last_byte() {
    let looping = class(49, &[run(&[GOTO, 0, 0])]);
    let rewritten = splice_first(&looping, |splice| {
        splice.latched(&[BEFORE, POP]);
        splice.entry(&[ENTRY, POP]);
    });
    let code = first_code(rewritten.as_ref().unwrap()).bytes;
    assert_eq!(code, [ICONST_0, IFNE, 0, 5, BEFORE, POP, NOP, ENTRY, POP, GOTO, 0, 0]);
    assert_eq!(code[..4], latch::head(6));
}

#[test]
fn prepending_pads_only_for_a_real_switch() {
    let padded = prepend(&class(49, &[switch()]), &[ENTRY]);
    assert_eq!(first_code(&padded).bytes[..5], [ENTRY, NOP, NOP, NOP, ILOAD_0]);
    let unpadded = prepend(&class(49, &[run(&[BIPUSH, TABLESWITCH, IRETURN])]), &[ENTRY]);
    assert_eq!(first_code(&unpadded).bytes, [ENTRY, BIPUSH, TABLESWITCH, IRETURN]);
    assert_eq!(first_code(&unpadded).max_stack, 8);
}

#[test]
fn a_short_frame_becomes_an_extended_one_when_it_must() {
    let original = class(52, &[run(&[GOTO, 0, 3, ILOAD_0, IRETURN]).frames(&[&[3]])]);
    assert!(contains(&prepend(&original, &[NOP; 60]), &[0, 0, 0, 3, 0, 1, 63]));
    assert!(contains(&prepend(&original, &[NOP; 61]), &[0, 0, 0, 5, 0, 1, SAME_EXTENDED, 0, 64]));
}

#[test]
fn misplaced_insertions_are_refused() {
    let class = class(49, &[run(&[BIPUSH, 1, IRETURN])]);
    let misplaced = |offset| Err(Error::MisplacedInsertion { offset });
    assert_eq!(splice_first(&class, |splice| splice.before(1, &[NOP])), misplaced(1));
    assert_eq!(
        splice_first(&class, |splice| [2, 0].into_iter().for_each(|at| splice.before(at, &[NOP]))),
        misplaced(0)
    );
    let before_after_after = splice_first(&class, |splice| {
        splice.after(0, &[NOP]);
        splice.before(0, &[NOP]);
    });
    assert_eq!(before_after_after, misplaced(0));
}
