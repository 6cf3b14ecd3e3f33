//! Ways of rewriting a whole class.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{ClassFile, Construction, Error, Instruction, Result, Rewriter, Slot, Splice};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probes {
    /// An entry probe, by the fast path.
    Entry,
    /// A call in every place that a splice offers.
    Everywhere,
    /// Uses each object as soon as [`Construction`] allows it, so that the verifier checks its answers.
    Objects,
    /// Enough padding in the middle of a method to put every jump across it out of range.
    Gulf,
}

/// Rewrites every method that has room.
pub fn rewrite(bytes: &[u8], probes: Probes) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let mut rewriter = Rewriter::new(&class);
    let hit = call(&mut rewriter, b"hit", b"()V")?;
    let escape = call(&mut rewriter, b"escape", b"()V")?;
    let mut splice = Splice::default();
    for (index, method) in class.methods.iter().enumerate() {
        let Some(code) = class.code(method)? else { continue };
        let instructions = code.instructions()?;
        splice.clear();
        match probes {
            Probes::Entry => {}
            Probes::Everywhere => {
                if method.descriptor.ends_with(b")Ljava/lang/Class;") {
                    splice.shortcut(&call(&mut rewriter, b"known", b"()Ljava/lang/Class;")?);
                }
                splice.latched(&hit);
                splice.entry(&hit);
                for instruction in &instructions {
                    splice.before(instruction.offset, &hit);
                    splice.after(instruction.offset, &hit);
                }
                splice.on_throw(&escape);
            }
            Probes::Objects => {
                let see = call(&mut rewriter, b"see", b"(Ljava/lang/Object;)V")?;
                let construction = Construction::analyse(&class, method, &code, &instructions)?;
                for instruction in &instructions {
                    let descriptor = || class.pool.member_ref(instruction.constant()).map(|it| it.descriptor);
                    if instruction.opcode == PUTFIELD
                        && !construction.stores_into_unborn_this(instruction.offset)
                    {
                        let is_wide = matches!(descriptor()?, b"J" | b"D");
                        splice.before(
                            instruction.offset,
                            if is_wide { &[DUP2_X1, POP2, DUP_X2] } else { &[DUP2, POP] },
                        );
                        splice.before(instruction.offset, &see);
                    }
                    if let Some(copy) =
                        construction.initialises(instruction.offset).and_then(|call| call.copy)
                    {
                        splice.after(instruction.offset, &[fetch(copy), see.into()].concat());
                    }
                }
                splice.extra_stack = 2;
            }
            Probes::Gulf => {
                if let Some(middle) = inside_a_branch(&instructions) {
                    splice.before(middle, &[NOP; 1 << 15]);
                }
            }
        }
        if matches!(probes, Probes::Objects | Probes::Gulf) && code.max_locals < u16::MAX {
            read_added_local(&mut splice, code.max_locals, &instructions, probes);
        }
        let outcome = match probes {
            Probes::Entry => rewriter.prepend_latched(index, &code, &hit, 0),
            _ => rewriter.splice(index, &code, &instructions, &splice),
        };
        if !matches!(outcome, Err(Error::CodeTooLarge { .. })) {
            outcome?;
        }
    }
    Ok(rewriter.finish())
}

/// Adds a local, and reads it where the verifier accepts that only if every frame on the way has it.
fn read_added_local(splice: &mut Splice, local: u16, instructions: &[Instruction], probes: Probes) {
    let [high, low] = local.to_be_bytes();
    let read = [WIDE, ILOAD, high, low, POP];
    (splice.added_locals, splice.extra_stack) = (1, splice.extra_stack.max(1));
    splice.entry(&[ICONST_0, WIDE, ISTORE, high, low]);
    splice.on_throw(&read);
    if let (Probes::Gulf, Some(last)) = (probes, instructions.last()) {
        splice.before(last.offset, &read);
    }
}

/// Rewrites the first method with what `fill` puts in a splice.
pub fn splice_first(bytes: &[u8], fill: impl FnOnce(&mut Splice)) -> Result<Vec<u8>> {
    let class = ClassFile::parse(bytes)?;
    let code = class.code(&class.methods[0])?.unwrap();
    let (mut rewriter, mut splice) = (Rewriter::new(&class), Splice::default());
    fill(&mut splice);
    rewriter.splice(0, &code, &code.instructions()?, &splice)?;
    Ok(rewriter.finish())
}

fn call(rewriter: &mut Rewriter, name: &[u8], descriptor: &[u8]) -> Result<[u8; 3]> {
    let [high, low] = rewriter.method_ref(b"Harness", name, descriptor)?.to_be_bytes();
    Ok([INVOKESTATIC, high, low])
}

fn fetch(slot: Slot) -> Vec<u8> {
    match slot {
        Slot::StackTop => vec![DUP],
        Slot::Local(slot) => [[WIDE, ALOAD], slot.to_be_bytes()].concat(),
    }
}

/// An offset that the middle one of the conditional jumps leaps over.
fn inside_a_branch(instructions: &[Instruction]) -> Option<u32> {
    let branches: Vec<_> = instructions.iter().filter(|instruction| instruction.is_conditional()).collect();
    let branch = branches.get(branches.len() / 2)?;
    Some(if branch.target()? > branch.end() { branch.end() } else { branch.offset })
}
