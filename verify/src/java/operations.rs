//! Lowers the instructions that move and compute values.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{Instruction, effect};

use super::emitter::{as_int, int, unmodelled};
use super::method::Body;
use super::program::{INT, Kind, LONG, Lowered, packed_sort};
use super::stack::shuffle;
use crate::ir::{Expr, Statement};
use crate::term::{Op, Sort};

/// Families of opcodes list their types in this order.
const NUMBERS: [Sort; 4] = [INT, LONG, Sort::Float, Sort::Double];
const ELEMENTS: &[u8; 8] = b"IJFDLBCS";

/// A primitive as an array or an input holds it, widened for a register.
pub fn widen(value: Expr, letter: u8) -> Expr {
    match letter {
        b'C' => value.unary(Op::ZeroExtend(32)),
        b'B' | b'S' => value.unary(Op::Convert(INT)),
        _ => value,
    }
}

fn element_sort(letter: u8) -> Sort {
    if letter == b'L' { Sort::Ref } else { packed_sort(letter) }
}

/// -1, 0 or 1, or `unordered` if a float is NaN.
fn compare(a: Expr, b: Expr, equal: Op, unordered: i32) -> Expr {
    let (less, greater) = (a.clone().below(b.clone()), b.clone().below(a.clone()));
    let rest = a.binary(equal, b).choose(int(0), int(unordered));
    if unordered > 0 { less.choose(int(-1), rest) } else { greater.choose(int(1), rest) }
}

impl Body<'_, '_, '_> {
    /// Returns what the instruction pushes. Its operands start at the slot `base`.
    pub fn operation(&mut self, instruction: &Instruction, base: usize) -> Lowered<Option<Expr>> {
        let opcode = instruction.opcode;
        let operands: Vec<_> =
            self.stack[base..].iter().take(256).map(|&register| Expr::Register(register)).collect();
        let operand = |slot: usize| operands[slot].clone();
        let local = |body: &Self| body.local(instruction.local().unwrap_or_default().into());
        let number = |sort: Sort, zero: u8| Expr::Value(sort.value(i128::from(opcode) - i128::from(zero)));
        let class_name = || self.pool.class_name(instruction.constant());
        Ok(Some(match opcode {
            ACONST_NULL => Expr::NULL,
            ICONST_M1..=ICONST_5 => number(INT, ICONST_0),
            LCONST_0 | LCONST_1 => number(LONG, LCONST_0),
            FCONST_0..=FCONST_2 => number(Sort::Float, FCONST_0),
            DCONST_0 | DCONST_1 => number(Sort::Double, DCONST_0),
            BIPUSH | SIPUSH => int(instruction.immediate().into()),
            LDC..=LDC2_W => self.emitter.constant(self.pool.constant(instruction.constant())?)?,
            ILOAD..=ALOAD_3 => Expr::Register(local(self)?),
            IALOAD..=SALOAD => {
                let letter = ELEMENTS[usize::from(opcode - IALOAD)];
                self.emitter.check_index(&operands[0], &operands[1]);
                widen(self.emitter.code.load(operand(0), operand(1), element_sort(letter)), letter)
            }
            IADD..=DREM => self.arithmetic(opcode - IADD, &operands),
            INEG..=DNEG => operand(0).unary(Op::Neg),
            ISHL..=LUSHR => {
                let (op, is_long) =
                    ([Op::Shl, Op::Shr, Op::Ushr][usize::from(opcode - ISHL) / 2], opcode % 2 == 1);
                let (slot, mask, sort) = if is_long { (2, 63, LONG) } else { (1, 31, INT) };
                operand(0).binary(op, operand(slot).binary(Op::BitAnd, int(mask)).unary(Op::Convert(sort)))
            }
            IAND..=LXOR => {
                let family = usize::from(opcode - IAND);
                operand(0).binary([Op::BitAnd, Op::BitOr, Op::BitXor][family / 2], operand(1 + family % 2))
            }
            I2L..=D2F => {
                let (from, nth) = (usize::from(opcode - I2L) / 3, usize::from(opcode - I2L) % 3);
                operand(0).unary(Op::Convert(NUMBERS[nth + usize::from(nth >= from)]))
            }
            I2B..=I2S => {
                let letter = b"BCS"[usize::from(opcode - I2B)];
                widen(operand(0).unary(Op::Convert(packed_sort(letter))), letter)
            }
            LCMP => compare(operand(0), operand(2), Op::Eq, 1),
            FCMPL | FCMPG => {
                compare(operand(0), operand(1), Op::FloatEq, if opcode == FCMPL { -1 } else { 1 })
            }
            DCMPL | DCMPG => {
                compare(operand(0), operand(2), Op::FloatEq, if opcode == DCMPL { -1 } else { 1 })
            }
            NEW => {
                let name = class_name()?;
                if name == b"java/lang/AssertionError" {
                    self.note_failed_assertion()?;
                }
                self.emitter.instantiate(self.emitter.program.load(name)?)?
            }
            NEWARRAY | ANEWARRAY | MULTIANEWARRAY => {
                let (dimensions, descriptor) = effect(instruction, self.code.bytes, self.pool)?;
                let mut class = self.emitter.program.named(if opcode == NEWARRAY {
                    descriptor
                } else {
                    class_name()?
                })?;
                if opcode == ANEWARRAY {
                    class = self.emitter.program.id(Kind::Array(class));
                }
                self.emitter.new_array(class, &operands[..dimensions])?
            }
            ARRAYLENGTH => {
                self.emitter.check_not_null(&operands[0]);
                self.emitter.code.length(operand(0))
            }
            INSTANCEOF => {
                let class = self.emitter.program.named(class_name()?)?;
                as_int(self.emitter.is_instance(&operands[0], class))
            }
            _ => return self.action(instruction, base, &operands).map(|()| None),
        }))
    }

    fn arithmetic(&mut self, family: u8, operands: &[Expr]) -> Expr {
        let family = usize::from(family);
        let (op, sort) = ([Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem][family / 4], NUMBERS[family % 4]);
        let right = operands[1 + family % 2].clone();
        if matches!(op, Op::Div | Op::Rem) && sort.is_integer() {
            self.emitter.raise_if(right.clone().equals(Expr::Value(sort.zero())), "ArithmeticException");
        }
        operands[0].clone().binary(op, right)
    }

    /// Lowers an instruction that pushes nothing new.
    fn action(&mut self, instruction: &Instruction, base: usize, operands: &[Expr]) -> Lowered<()> {
        let local = self.local(instruction.local().unwrap_or_default().into())?;
        match instruction.opcode {
            NOP | POP | POP2 => {}
            ISTORE..=ASTORE_3 => self.emitter.code.assign(local, operands[0].clone()),
            IINC => self.emitter.code.assign(
                local,
                Expr::Register(local).binary(Op::Add, int(self.code.last_operand(instruction))),
            ),
            opcode @ IASTORE..=SASTORE => {
                let [array, index, value] = [0, 1, 2].map(|slot| operands[slot].clone());
                self.emitter.check_index(&array, &index);
                if opcode == AASTORE {
                    self.emitter.check_store(&array, &value);
                }
                let sort = element_sort(ELEMENTS[usize::from(opcode - IASTORE)]);
                self.emitter.code.push(Statement::Store { array, index, value, sort });
            }
            CHECKCAST => {
                let class = self.emitter.program.named(self.pool.class_name(instruction.constant())?)?;
                self.emitter.check_cast(&operands[0], class);
            }
            // No second thread can start, so no monitor is ever contended.
            MONITORENTER | MONITOREXIT => self.emitter.check_not_null(&operands[0]),
            opcode if let Some((popped, pushed)) = shuffle(opcode) => {
                let save = |value: &Expr| self.emitter.code.define(|to| Statement::Assign(to, value.clone()));
                let saved: Vec<_> = operands[..popped].iter().map(save).collect();
                for (&register, &origin) in self.stack[base..].iter().zip(pushed) {
                    self.emitter.code.assign(register, saved[origin].clone());
                }
            }
            opcode => return unmodelled(format_args!("the opcode {opcode}")),
        }
        Ok(())
    }
}
