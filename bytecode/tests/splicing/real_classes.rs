//! Every method of real jars, read, rewritten and verified.
//!
//! Set `WIRETAP_TEST_JARS` to a list of jars, written like a `PATH`, to try others.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use noak::reader::attributes::Code as OracleCode;
use wiretap_bytecode::{ClassFile, Code, Instruction, Rewriter, Splice, latch, op};

use crate::assembler;
use crate::jvm::{self, Entry};
use crate::probes::{Probes, rewrite, splice_first};

static JARS: LazyLock<Vec<(PathBuf, Vec<Entry>)>> = LazyLock::new(|| {
    let paths: Vec<_> = match env::var_os("WIRETAP_TEST_JARS") {
        Some(list) => env::split_paths(&list).collect(),
        None => {
            let in_jdk = ["lib/jrt-fs.jar", "jre/lib/ext/zipfs.jar"].map(|jar| jvm::HOME.join(jar));
            let in_system = ["sunflow.jar", "janino.jar"].map(|jar| Path::new("/usr/share/java").join(jar));
            in_jdk.into_iter().chain(in_system).filter(|jar| jar.exists()).collect()
        }
    };
    assert!(!paths.is_empty(), "found no jar to test with");
    paths.into_iter().map(|path| (path.clone(), jvm::read_jar(&path))).collect()
});

fn classes() -> impl Iterator<Item = &'static Entry> {
    JARS.iter().flat_map(|(_, classes)| classes)
}

fn assert_verified(probes: Probes) {
    let mut linked = 0;
    for (path, classes) in &*JARS {
        let rewrite = |(name, bytes): &Entry| {
            (name.clone(), rewrite(bytes, probes).unwrap_or_else(|error| panic!("{name}: {error}")))
        };
        linked += jvm::verify(&classes.iter().map(rewrite).collect::<Vec<_>>(), path);
    }
    // The rest need classes from other jars.
    let total = classes().count();
    assert!(2 * linked > total, "only {linked} of {total} classes were linked");
    println!("{probes:?}: linked {linked} of {total} classes");
}

#[test]
fn entry_probes_verify() {
    assert_verified(Probes::Entry);
}

#[test]
fn probes_everywhere_verify() {
    assert_verified(Probes::Everywhere);
}

#[test]
fn objects_may_be_used_where_construction_says() {
    assert_verified(Probes::Objects);
}

#[test]
fn widened_jumps_verify() {
    assert_verified(Probes::Gulf);
}

#[test]
#[should_panic(expected = "VerifyError")]
fn a_bad_probe_would_be_noticed() {
    let class = assembler::class(52, &[assembler::run(&[op::ILOAD_0, op::IRETURN])]);
    let broken = splice_first(&class, |splice| splice.entry(&[op::POP])).unwrap();
    jvm::verify(&[("Sample.class".into(), broken)], &JARS[0].0);
}

#[test]
fn an_empty_splice_changes_nothing() {
    for (name, bytes) in classes() {
        let class = ClassFile::parse(bytes).unwrap();
        let mut rewriter = Rewriter::new(&class);
        for (index, code) in codes(&class) {
            rewriter.splice(index, &code, &code.instructions().unwrap(), &Splice::default()).unwrap();
        }
        // Frames are written in their shortest form, which Jython's are not always in.
        let rewritten = rewriter.finish();
        assert!(rewritten == *bytes || name.ends_with("$py.class"), "{name} changed");
    }
}

#[test]
fn instructions_keep_their_lines_targets_and_handlers() {
    for (name, bytes) in classes() {
        let original = ClassFile::parse(bytes).unwrap();
        for probes in [Probes::Entry, Probes::Everywhere] {
            let rewritten = rewrite(bytes, probes).unwrap();
            let rewritten = ClassFile::parse(&rewritten).unwrap();
            for ((index, old), (_, new)) in codes(&original).zip(codes(&rewritten)) {
                let has_shortcut = original.methods[index].descriptor.ends_with(b")Ljava/lang/Class;");
                let may_be_widened = new.bytes.len() > i16::MAX as usize;
                if !has_shortcut && !may_be_widened {
                    let (old, new) = (meaning(&old, &original), meaning(&new, &original));
                    for (old, new) in old.iter().zip(&new) {
                        // A catch-all may have been added behind the method's own handlers.
                        let same =
                            (old.0, old.1, &old.2) == (new.0, new.1, &new.2) && new.3.starts_with(&old.3);
                        assert!(same, "method {index} of {name} with {probes:?}: {old:?} became {new:?}");
                    }
                    assert!(new.len() >= old.len(), "method {index} of {name} lost instructions");
                }
            }
        }
    }
}

/// The opcode, line, targets and handlers of each instruction but probes and padding. Offsets are given as
/// indices into this list.
fn meaning(code: &Code, original: &ClassFile) -> Vec<(u8, u16, Vec<usize>, Vec<usize>)> {
    let is_probe =
        |it: &Instruction| it.opcode == op::INVOKESTATIC && usize::from(it.constant()) >= original.pool.len();
    let mut instructions = code.instructions().unwrap();
    let latch = latch::head(7);
    let is_latch = |it: &Instruction| code.bytes.starts_with(&latch) && (it.offset as usize) < latch.len();
    instructions.retain(|it| !is_probe(it) && !is_latch(it) && it.opcode != op::NOP);
    let index = |offset: u32| instructions.partition_point(|instruction| instruction.offset < offset);
    let lines = code.lines();
    let describe = |instruction: &Instruction| {
        let handlers = code.handlers.iter().filter(|handler| handler.covers(instruction.offset));
        let handlers = handlers.map(|handler| index(handler.handler.into())).collect();
        (
            instruction.opcode,
            lines.at(instruction.offset),
            code.targets(instruction).map(index).collect(),
            handlers,
        )
    };
    instructions.iter().map(describe).collect()
}

#[test]
fn an_independent_parser_agrees() {
    for (name, bytes) in classes() {
        let ours = ClassFile::parse(bytes).unwrap();
        let theirs = noak::reader::Class::new(bytes).unwrap();
        let pool = theirs.pool();
        assert_eq!(ours.name, pool.retrieve(theirs.this_class()).unwrap().name.as_bytes());
        assert_eq!(ours.fields.len(), theirs.fields().into_iter().count(), "{name}");
        assert_eq!(ours.methods.len(), theirs.methods().into_iter().count(), "{name}");
        for (method, oracle) in ours.methods.iter().zip(theirs.methods()) {
            let oracle = oracle.unwrap();
            assert_eq!(method.name, pool.retrieve(oracle.name()).unwrap().as_bytes());
            assert_eq!(method.descriptor, pool.retrieve(oracle.descriptor()).unwrap().as_bytes());
            let offsets = ours.code(method).unwrap().map(|code| {
                code.instructions().unwrap().iter().map(|instruction| instruction.offset).collect::<Vec<_>>()
            });
            let code = oracle.attributes().find_attribute::<OracleCode>(pool).unwrap();
            let expected =
                code.map(|code| code.raw_instructions().map(|it| it.unwrap().0.as_u32()).collect());
            assert_eq!(offsets, expected, "{name}");
        }
    }
}

fn codes<'a>(class: &ClassFile<'a>) -> impl Iterator<Item = (usize, Code<'a>)> {
    class.methods.iter().enumerate().filter_map(|(index, method)| Some((index, class.code(method).unwrap()?)))
}
