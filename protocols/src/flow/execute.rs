//! What each instruction does to a state.

use std::cmp::Ordering;

use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::op::*;

use super::body::Op;
use super::machine::{End, Ends, Machine, Result, just};
use super::object::{Birth, Value};
use super::range::Range;
use super::state::State;

const DIVISION_BY_ZERO: &[u8] = b"java/lang/ArithmeticException";

impl Machine<'_> {
    /// The ways in which an instruction ends, and how many slots its value takes.
    pub fn execute(&mut self, op: &Op, mut state: State) -> Result<(Ends, usize)> {
        if state.slots.len() < self.frame().body.locals {
            return Err(self.unverifiable());
        }
        let next = self.frame().index + 1;
        let jump = |state, target| (state, End::Jump(target));
        Ok(match *op {
            Op::Push { value, width } => (just(state, value), width),
            Op::Compute { pops, result } => {
                state.pop_wide(pops);
                let value = self.unknown_not_null(&mut state, result, Birth::Unknown);
                (just(state, value), slots(result))
            }
            Op::Load { slot, width, is_int } => {
                if is_int && state.slots[slot] == Value::Any {
                    state.slots[slot] = state.add_number(Range::ALL);
                }
                let value = state.slots[slot];
                (just(state, value), width)
            }
            Op::Store { slot, width } => {
                let value = state.pop_wide(width);
                let locals = state.slots.get_mut(slot..slot + width).ok_or_else(|| self.unverifiable())?;
                locals.fill(value);
                (just(state, Value::Any), 0)
            }
            Op::Increment { slot, by } => {
                let number = state.slots[slot];
                state.slots[slot] = self.increment(&mut state, number, by);
                (just(state, Value::Any), 0)
            }
            Op::Shuffle(opcode) => {
                shuffle(&mut state.slots, opcode).ok_or_else(|| self.unverifiable())?;
                (just(state, Value::Any), 0)
            }
            Op::Arithmetic(opcode) => (self.arithmetic(state, opcode), 1),
            Op::Long(opcode) => long_arithmetic(state, opcode),
            Op::DivideLongs => {
                state.pop_wide(4);
                (
                    [self.might_fail(&state, DIVISION_BY_ZERO), just(state, Value::Any)]
                        .into_iter()
                        .flatten()
                        .collect(),
                    2,
                )
            }
            Op::Compare { with_zero, jumps_on, target } => {
                let right = if with_zero { Value::Int(0) } else { state.pop() };
                let left = state.pop();
                let answers = self.compare(state, left, right, jumps_on).into_iter();
                (answers.map(|(state, jumps)| jump(state, if jumps { target } else { next })).collect(), 0)
            }
            Op::Same { with_null, jumps_if, target } => {
                let right = if with_null { Value::NULL } else { state.pop() };
                let left = state.pop();
                let answers = state.compare_references(left, right).into_iter();
                (
                    answers
                        .map(|(state, same)| jump(state, if same == jumps_if { target } else { next }))
                        .collect(),
                    0,
                )
            }
            Op::Goto(target) => (vec![jump(state, target)], 0),
            Op::Subroutine(target) => {
                state.push(Value::Int(next as i32), 1);
                (vec![jump(state, target)], 0)
            }
            Op::Resume { slot, ref targets } => {
                let address = state.range(state.slots[slot]);
                let possible = targets.iter().copied().filter(|&target| address.contains(target as i32));
                (state.copies(possible.collect()).map(|(state, target)| jump(state, target)).collect(), 0)
            }
            Op::Switch { ref cases, default } => (switch(state, cases, default), 0),
            Op::Return { width } => {
                let value = state.pop_wide(width);
                (vec![(state, End::Return(value))], 0)
            }
            Op::Throw => {
                let value = state.pop();
                let ends = self.dereference(state, value);
                (self.then(ends, |_, state, thrown| Ok(vec![(state, End::Throw(thrown))]))?, 0)
            }
            Op::Get(access) => (self.get_field(state, access)?, slots(access.descriptor)),
            Op::Put(access) => (self.put_field(state, access)?, 0),
            Op::Call(ref call) => {
                let arguments = pop_arguments(&mut state, call.signature, call.has_receiver());
                (self.call(state, call, &arguments)?, slots(call.signature.result))
            }
            Op::Dynamic(index, signature) => {
                let arguments = pop_arguments(&mut state, signature, false);
                (self.dynamic(state, index, signature, &arguments)?, slots(signature.result))
            }
            Op::New(name, class) => (self.allocate(state, name, class)?, 1),
            Op::NewArray { dimensions } => (self.new_array(state, dimensions), 1),
            Op::Length => {
                let array = state.pop();
                let ends = self.dereference(state, array);
                let length = |_: &mut Self, mut state: State, array| {
                    let length = state.length(array);
                    Ok(just(state, length))
                };
                (self.then(ends, length)?, 1)
            }
            Op::GetElement(descriptor) => (self.get_element(state, descriptor)?, slots(descriptor)),
            Op::PutElement { width } => (self.put_element(state, width)?, 0),
            Op::Cast(class) => {
                let value = state.pop();
                (self.cast(state, value, class), 1)
            }
            Op::InstanceOf(class) => {
                let value = state.pop();
                (self.instance_of(state, value, class), 1)
            }
            Op::RequireObject => {
                let value = state.pop();
                (self.dereference(state, value), 0)
            }
        })
    }

    fn arithmetic(&mut self, mut state: State, opcode: u8) -> Ends {
        let right = if matches!(opcode, INEG | I2B..=I2S) { Value::Int(0) } else { state.pop() };
        let left = state.pop();
        if let (IADD | ISUB, Value::Int(1)) = (opcode, right) {
            let sum = self.increment(&mut state, left, if opcode == IADD { 1 } else { -1 });
            return just(state, sum);
        }
        let (left, right) = (state.range(left), state.range(right));
        let mut ends = match opcode {
            IDIV | IREM if right == Range::only(0) => return self.fail(state, DIVISION_BY_ZERO),
            IDIV | IREM if right.contains(0) => self.might_fail(&state, DIVISION_BY_ZERO),
            _ => Vec::new(),
        };
        let result = state.add_number(left.apply(opcode, right));
        ends.push((state, End::Value(result)));
        ends
    }

    pub fn increment(&mut self, state: &mut State, number: Value, by: i32) -> Value {
        let sum = state.add_number(state.range(number).apply(IADD, Range::only(by)));
        self.note_sum(state, number, by, sum);
        sum
    }

    /// A state for each answer to whether two `int`s are in one of the chosen orders: less, equal or greater.
    pub fn compare(&self, state: State, left: Value, right: Value, chosen: [bool; 3]) -> Vec<(State, bool)> {
        let mut answers = self.split_by_order(state, left, right, chosen);
        for (state, answer) in answers.iter_mut().filter(|_| self.has_folded) {
            let [if_less, _, if_greater] = chosen;
            if *answer != if_less {
                state.note_at_least(left, right);
            }
            if *answer != if_greater {
                state.note_at_least(right, left);
            }
        }
        answers
    }

    fn split_by_order(
        &self,
        state: State,
        left: Value,
        right: Value,
        chosen: [bool; 3],
    ) -> Vec<(State, bool)> {
        if left != Value::Any && state.resolve(left) == state.resolve(right) {
            return vec![(state, chosen[1])];
        }
        let (a, b) = (state.range(left), state.range(right));
        // A range cannot have a hole, so "not this constant" is remembered as two states.
        let keeps_holes = self.precision.capacity.apart > 0 && b.constant().is_some();
        let mut answers: Vec<(bool, Ordering, Range, Range)> = Vec::new();
        for (order, answer) in [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().zip(chosen) {
            let Some((a, b)) = a.assuming(order, b) else { continue };
            let is_adjacent = |earlier| order as i8 - earlier as i8 == 1 || !keeps_holes;
            match answers.iter_mut().find(|(known, earlier, ..)| *known == answer && is_adjacent(*earlier)) {
                Some((_, _, left, right)) => (left.high, right.low) = (a.high, b.low),
                None => answers.push((answer, order, a, b)),
            }
        }
        let narrow = |(mut state, (answer, _, a, b)): (State, _)| {
            state.narrow(left, a);
            state.narrow(right, b);
            (state, answer)
        };
        state.copies(answers).map(narrow).collect()
    }
}

fn long_arithmetic(mut state: State, opcode: u8) -> (Ends, usize) {
    let right = if matches!(opcode, I2L | L2I) { Value::Int(0) } else { state.pop_wide(2) };
    let left = state.pop_wide(if opcode == I2L { 1 } else { 2 });
    let are_small = state.resolve(left) != Value::Any && state.resolve(right) != Value::Any;
    let (a, b) = (state.range(left), state.range(right));
    let result = match opcode {
        I2L | L2I => left,
        LCMP => {
            let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
            let possible = orders.filter(|&order| !are_small || a.assuming(order, b).is_some());
            let signs = possible.map(|order| Range::only(order as i32)).reduce(Range::hull);
            state.add_number(signs.unwrap_or(Range::ALL))
        }
        _ => match a.sum(b, if opcode == LADD { 1 } else { -1 }).filter(|_| are_small) {
            Some(sum) => state.add_number(sum),
            None => Value::Any,
        },
    };
    (just(state, result), if matches!(opcode, LCMP | L2I) { 1 } else { 2 })
}

fn switch(mut state: State, cases: &[(i32, usize)], default: usize) -> Ends {
    let key = state.pop();
    let range = state.range(key);
    let possible = cases.iter().filter(|(value, _)| range.contains(*value));
    let mut arms: Vec<_> = possible.map(|&(value, target)| (Range::only(value), target)).collect();
    // The keys are sorted. The default gets what lies before, between and after them.
    let keys: Vec<_> = arms.iter().map(|(only, _)| i64::from(only.low)).collect();
    let bounds = [&[i64::from(i32::MIN) - 1][..], &keys, &[i64::from(i32::MAX) + 1]].concat();
    let gaps = bounds.windows(2).filter_map(|pair| range.clamped(pair[0] + 1, pair[1] - 1));
    arms.extend(gaps.map(|gap| (gap, default)));
    let narrow = |(mut state, (range, target)): (State, _)| {
        state.narrow(key, range);
        (state, End::Jump(target))
    };
    state.copies(arms).map(narrow).collect()
}

fn shuffle(stack: &mut Vec<Value>, opcode: u8) -> Option<()> {
    let (depth, variant) = (stack.len(), usize::from(opcode - DUP));
    if opcode == SWAP {
        stack.swap(depth.checked_sub(2)?, depth - 1);
    } else {
        let (copied, skipped) = (1 + variant / 3, variant % 3);
        let destination = depth.checked_sub(copied + skipped)?;
        stack.extend_from_within(depth - copied..);
        stack[destination..].rotate_right(copied);
    }
    Some(())
}

/// One value for each parameter, however wide, after any receiver.
fn pop_arguments(state: &mut State, signature: Signature, has_receiver: bool) -> Vec<Value> {
    let widths: Vec<_> =
        has_receiver.then_some(1).into_iter().chain(signature.parameters().map(slots)).collect();
    let mut arguments: Vec<_> = widths.into_iter().rev().map(|width| state.pop_wide(width)).collect();
    arguments.reverse();
    arguments
}
