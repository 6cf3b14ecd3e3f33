//! Tasks of other threads that this one waits for at once.

use crate::flow::body::Op;
use crate::flow::machine::{End, Ends, Machine, Result};
use crate::flow::object::{Birth, Value};
use crate::flow::pools::Cause;
use crate::flow::state::State;

impl Machine<'_> {
    /// Whether the next thing that the method does is a call of this name, which waits for another thread.
    pub(super) fn is_awaited(&self, name: &[u8]) -> bool {
        let frame = self.frame();
        let mut following = frame.body.steps[frame.index + 1..].iter().map(|step| &step.op);
        let next = following.find(|op| !matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Shuffle(_)));
        matches!(next, Some(Op::Call(call)) if call.named.name == name && call.signature.parameter_slots == 0)
    }

    /// Runs another thread's task here, since this thread waits for it. What the task throws stays there.
    pub(super) fn run_at_once(
        &mut self,
        state: State,
        method: [&'static [u8]; 3],
        task: Value,
        result: &'static [u8],
    ) -> Result<Ends> {
        let was_guarded =
            self.frames.last_mut().is_some_and(|it| std::mem::replace(&mut it.is_guarded, true));
        let mut ends = self.call_virtual(state, method, &[task])?;
        self.frames.last_mut().into_iter().for_each(|frame| frame.is_guarded = was_guarded);
        for (state, end) in &mut ends {
            if let End::Value(value) | End::Throw(value) = *end {
                self.surrender(state, &[value], &[], Cause::Unseen, || {
                    "is the result of another thread".into()
                });
                *end = End::Value(self.unknown_not_null(state, result, Birth::Unknown));
            }
        }
        Ok(ends)
    }
}
