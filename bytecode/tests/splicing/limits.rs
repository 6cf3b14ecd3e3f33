//! The rewriter at the limits of the format, where a refusal must leave it usable.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Error, MemberRef, Rewriter, Splice};

use crate::assembler::*;

#[test]
fn a_method_that_is_too_large_can_be_retried() {
    let bytes = class(52, &[run(&[&[NOP; 65_530][..], &[ILOAD_0, IRETURN]].concat())]);
    let (class, code) = (ClassFile::parse(&bytes).unwrap(), first_code(&bytes));
    let instructions = code.instructions().unwrap();
    let (mut rewriter, mut splice) = (Rewriter::new(&class), Splice::default());
    let too_large = Err(Error::CodeTooLarge { length: 65_536 });

    assert_eq!(rewriter.prepend(0, &code, &[NOP; 4], 0), too_large);
    splice.on_throw(&[NOP; 3]);
    assert_eq!(rewriter.splice(0, &code, &instructions, &splice), too_large);
    splice.clear();
    splice.after(7, &[NOP; 3]);
    assert_eq!(rewriter.splice(0, &code, &instructions, &splice), Ok(()));
    assert_eq!(first_code(&rewriter.finish()).bytes.len(), 65_535);
}

#[test]
fn a_full_pool_is_left_as_it_was() {
    let bytes = class(52, &[run(&[ILOAD_0, IRETURN])]);
    let (class, code) = (ClassFile::parse(&bytes).unwrap(), first_code(&bytes));
    let (mut rewriter, mut splice) = (Rewriter::new(&class), Splice::default());
    while rewriter.free_constants() > 2 {
        rewriter.integer(0).unwrap();
    }
    assert_eq!(rewriter.method_ref(b"A", b"b", b"()V"), Err(Error::PoolFull));
    splice.on_throw(&[NOP]);
    assert_eq!(rewriter.splice(0, &code, &code.instructions().unwrap(), &splice), Err(Error::PoolFull));
    assert_eq!(rewriter.class_ref(b"Last"), Ok(65_534));
    assert_eq!(rewriter.integer(0), Err(Error::PoolFull));

    let rewritten = rewriter.finish();
    assert!(ClassFile::parse(&rewritten).unwrap().pool.names_class(b"Last"));
    assert_eq!(first_code(&rewritten).bytes, code.bytes);
}

#[test]
fn added_references_share_their_parts() {
    let bytes = class(52, &[]);
    let class = ClassFile::parse(&bytes).unwrap();
    let mut rewriter = Rewriter::new(&class);
    let first = rewriter.method_ref(b"A", b"b", b"()V").unwrap();
    let second = rewriter.method_ref(b"A", b"c", b"()V").unwrap();
    assert_eq!(second, first + 3);
    let rewritten = rewriter.finish();
    let member = ClassFile::parse(&rewritten).unwrap().pool.member_ref(second);
    assert_eq!(member, Ok(MemberRef { owner: b"A", name: b"c", descriptor: b"()V" }));
}

#[test]
fn locals_and_version_change_alongside_the_code() {
    let bytes = class(48, &[run(&[ILOAD_0, IRETURN])]);
    let (class, code) = (ClassFile::parse(&bytes).unwrap(), first_code(&bytes));
    let mut rewriter = Rewriter::new(&class);
    rewriter.reserve_locals(0, &code, 300).unwrap();
    rewriter.prepend(0, &code, &[NOP], 0).unwrap();
    rewriter.reserve_locals(0, &code, 2).unwrap();
    rewriter.set_major_version(49);
    assert_eq!(rewriter.prepend(1, &code, &[NOP], 0), Err(Error::WrongMethod { index: 1 }));

    let rewritten = rewriter.finish();
    assert_eq!(ClassFile::parse(&rewritten).unwrap().major_version, 49);
    assert_eq!((first_code(&rewritten).max_locals, first_code(&rewritten).bytes.len()), (300, 3));
}
