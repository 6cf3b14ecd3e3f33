//! What each instruction takes from the stack, and what it leaves there.

use crate::descriptor::{Signature, slots};
use crate::op::*;
use crate::{ConstantPool, Error, Instruction, Result};

/// Stands for a result whose type no descriptor in the class spells out.
const REFERENCE: &[u8] = b"Ljava/lang/Object;";

/// How many slots an instruction pops, and the descriptor of what it pushes.
///
/// Not for the loads, stores and shuffles, which move values instead of making them.
pub fn effect<'a>(
    instruction: &Instruction,
    code: &[u8],
    pool: &ConstantPool<'a>,
) -> Result<(usize, &'a [u8])> {
    let Instruction { opcode, offset, .. } = *instruction;
    let descriptor = || pool.member_ref(instruction.constant()).map(|member| member.descriptor);
    Ok(match opcode {
        NOP | IINC | GOTO | GOTO_W | RET | RETURN => (0, b"V"),
        POP | IFEQ..=IFLE | IFNULL | IFNONNULL | TABLESWITCH | LOOKUPSWITCH => (1, b"V"),
        IRETURN | FRETURN | ARETURN | ATHROW | MONITORENTER | MONITOREXIT => (1, b"V"),
        POP2 | IF_ICMPEQ..=IF_ACMPNE | LRETURN | DRETURN => (2, b"V"),
        IASTORE | FASTORE | AASTORE..=SASTORE => (3, b"V"),
        LASTORE | DASTORE => (4, b"V"),

        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => (0, b"I"),
        INEG | F2I | I2B..=I2S | ARRAYLENGTH | INSTANCEOF => (1, b"I"),
        IADD | ISUB | IMUL | IDIV | IREM | ISHL | ISHR | IUSHR | IAND | IOR | IXOR => (2, b"I"),
        IALOAD | BALOAD..=SALOAD | L2I | D2I | FCMPL | FCMPG => (2, b"I"),
        LCMP | DCMPL | DCMPG => (4, b"I"),

        LCONST_0 | LCONST_1 => (0, b"J"),
        I2L | F2L => (1, b"J"),
        LALOAD | LNEG | D2L => (2, b"J"),
        LSHL | LSHR | LUSHR => (3, b"J"),
        LADD | LSUB | LMUL | LDIV | LREM | LAND | LOR | LXOR => (4, b"J"),

        FCONST_0..=FCONST_2 => (0, b"F"),
        FNEG | I2F => (1, b"F"),
        FALOAD | FADD | FSUB | FMUL | FDIV | FREM | L2F | D2F => (2, b"F"),

        DCONST_0 | DCONST_1 => (0, b"D"),
        I2D | F2D => (1, b"D"),
        DALOAD | DNEG | L2D => (2, b"D"),
        DADD | DSUB | DMUL | DDIV | DREM => (4, b"D"),

        ACONST_NULL | NEW | JSR | JSR_W => (0, REFERENCE),
        ANEWARRAY | CHECKCAST => (1, REFERENCE),
        AALOAD => (2, REFERENCE),
        MULTIANEWARRAY => {
            let &dimensions = code.get(offset as usize + 3).ok_or(Error::BadOperands { offset })?;
            (dimensions.into(), REFERENCE)
        }
        NEWARRAY => match instruction.immediate() {
            element @ 4..=11 => {
                (1, [b"[Z", b"[C", b"[F", b"[D", b"[B", b"[S", b"[I", b"[J"][element as usize - 4])
            }
            _ => return Err(Error::BadOperands { offset }),
        },

        LDC..=LDC2_W => (0, pool.constant(instruction.constant())?.descriptor()),
        GETSTATIC => (0, descriptor()?),
        GETFIELD => (1, descriptor()?),
        PUTSTATIC => (slots(descriptor()?), b"V"),
        PUTFIELD => (1 + slots(descriptor()?), b"V"),
        INVOKEVIRTUAL..=INVOKEDYNAMIC => {
            let signature = Signature::parse(descriptor()?)?;
            let receiver = usize::from(!matches!(opcode, INVOKESTATIC | INVOKEDYNAMIC));
            (receiver + signature.parameter_slots, signature.result)
        }
        _ => return Err(Error::UnknownOpcode { opcode, offset }),
    })
}
