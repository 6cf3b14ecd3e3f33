//! The depth of the operand stack at each instruction, and which strings are built only to be shown.

use std::ops::Range;

use wiretap_bytecode::descriptor::slots;
use wiretap_bytecode::op::*;
use wiretap_bytecode::{Code, ConstantPool, Instruction, MemberRef, effect, index_at};

use super::emitter::unmodelled;
use super::program::{Gap, Lowered};

/// What a `dup` or `swap` does: how many slots it pops, and which of them it pushes.
pub fn shuffle(opcode: u8) -> Option<(usize, &'static [usize])> {
    Some(match opcode {
        DUP => (1, &[0, 0]),
        DUP_X1 => (2, &[1, 0, 1]),
        DUP_X2 => (3, &[2, 0, 1, 2]),
        DUP2 => (2, &[0, 1, 0, 1]),
        DUP2_X1 => (3, &[1, 2, 0, 1, 2]),
        DUP2_X2 => (4, &[2, 3, 0, 1, 2, 3]),
        SWAP => (2, &[1, 0]),
        _ => return None,
    })
}

/// How many slots an instruction pops and pushes.
fn traffic(instruction: &Instruction, code: &Code, pool: &ConstantPool) -> Lowered<(usize, usize)> {
    Ok(match instruction.opcode {
        LLOAD | DLOAD | LLOAD_0..=LLOAD_3 | DLOAD_0..=DLOAD_3 => (0, 2),
        ILOAD..=ALOAD_3 => (0, 1),
        LSTORE | DSTORE | LSTORE_0..=LSTORE_3 | DSTORE_0..=DSTORE_3 => (2, 0),
        ISTORE..=ASTORE_3 => (1, 0),
        JSR | JSR_W | RET => return unmodelled("the instruction jsr"),
        opcode if let Some((popped, pushed)) = shuffle(opcode) => (popped, pushed.len()),
        _ => effect(instruction, code.bytes, pool).map(|(popped, pushed)| (popped, slots(pushed)))?,
    })
}

/// For each reachable instruction, the slots of the stack that it pops.
pub fn operands(
    code: &Code,
    instructions: &[Instruction],
    pool: &ConstantPool,
) -> Lowered<Vec<Option<Range<usize>>>> {
    let malformed = || Gap("a method's stack does not verify".into());
    let mut found: Vec<Option<Range<usize>>> = vec![None; instructions.len()];
    let mut open: Vec<_> = code.handlers.iter().map(|row| (row.handler.into(), 1)).chain([(0, 0)]).collect();
    while let Some((offset, depth)) = open.pop() {
        let index = index_at(instructions, offset)?;
        match &found[index] {
            Some(known) if known.end == depth => continue,
            None if depth <= code.max_stack.into() => {}
            _ => return Err(malformed()),
        }
        let instruction = &instructions[index];
        let (popped, pushed) = traffic(instruction, code, pool)?;
        let base = usize::checked_sub(depth, popped).ok_or_else(malformed)?;
        found[index] = Some(base..depth);
        let successors =
            code.targets(instruction).chain(instruction.falls_through().then_some(instruction.end()));
        open.extend(successors.map(|offset| (offset, base + pushed)));
    }
    Ok(found)
}

/// The instructions that build a string which goes straight to a call that `is_sink`: a concatenation's
/// `invokedynamic`, or the `append`s and `toString` of a builder that nothing else sees.
pub fn message_builders(
    instructions: &[Instruction],
    operands: &[Option<Range<usize>>],
    pool: &ConstantPool,
    is_sink: impl Fn(MemberRef) -> bool,
) -> Vec<usize> {
    let callee = |index: usize| {
        let is_call = matches!(instructions[index].opcode, INVOKEVIRTUAL..=INVOKEDYNAMIC);
        pool.member_ref(instructions[index].constant()).ok().filter(|_| is_call)
    };
    let is_builders = |index, name: &[u8]| {
        callee(index).is_some_and(|callee| callee.owner == b"java/lang/StringBuilder" && callee.name == name)
    };
    let chain = |last: usize| {
        let slot = operands[last].as_ref()?.start;
        let mut touching = (0..last)
            .rev()
            .filter(|&index| operands[index].as_ref().is_some_and(|popped| popped.start <= slot));
        let mut chain = vec![last];
        let start = touching.find(|&index| {
            let appends = is_builders(index, b"append");
            chain.extend(appends.then_some(index));
            !appends
        })?;
        let is_fresh =
            start > 0 && instructions[start - 1].opcode == NEW && instructions[start].opcode == DUP;
        (is_fresh && is_builders(start + 1, b"<init>")).then_some(chain)
    };
    let sinks = (1..instructions.len()).filter(|&index| callee(index).is_some_and(&is_sink));
    let builders = |sink: usize| match instructions[sink - 1].opcode {
        INVOKEDYNAMIC => Some(vec![sink - 1]),
        _ => is_builders(sink - 1, b"toString").then(|| chain(sink - 1))?,
    };
    sinks.filter_map(builders).flatten().collect()
}
