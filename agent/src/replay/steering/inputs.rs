//! A recording's inputs, sorted by the threads that took them.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_history::{HandOver, History, Input, Source, ThreadId};

use super::give_up;
use crate::replay::inputs::fold;
use crate::replay::system;

/// An input that is out of its history.
pub struct Stored {
    source: Source,
    value: i64,
    bytes: Box<[u8]>,
    /// The place in the schedule of the hand-over that ended its turn.
    leg: usize,
}

impl Stored {
    pub fn input(&self) -> Input<'_> {
        Input { source: self.source, value: self.value, bytes: &self.bytes }
    }

    fn has_effect(&self) -> bool {
        self.source == Source::Subprocess || self.source == Source::Call && system::has_effect(&self.bytes)
    }
}

#[derive(Default)]
struct Queue {
    inputs: VecDeque<Stored>,
    /// The `leg` of each of those that changed something outside the JVM.
    effects: VecDeque<usize>,
}

#[derive(Default)]
pub struct Queues {
    by_thread: FxHashMap<ThreadId, Queue>,
    /// The latest reading of each clock, by its source's code.
    clocks: FxHashMap<u8, i64>,
}

fn is_clock(source: Source) -> bool {
    matches!(source, Source::NanoTime | Source::CurrentTimeMillis | Source::Instant)
}

impl Queues {
    /// A hand-over has the hash of the inputs before it, and that shows where each turn's inputs end.
    pub fn read(history: &History, schedule: &[HandOver]) -> Result<Queues> {
        let (mut queues, mut inputs) = (Queues::default(), history.inputs());
        let (mut leg, mut check) = (0, 0);
        while let Some(input) = inputs.next()? {
            leg += schedule[leg..].iter().take_while(|entry| entry.check == check).count();
            check = fold(check, input);
            let thread =
                schedule.get(leg).map_or(schedule.last().and_then(|last| last.next), |entry| entry.thread);
            let stored = Stored { source: input.source, value: input.value, bytes: input.bytes.into(), leg };
            let queue = queues.by_thread.entry(thread.unwrap_or(0)).or_default();
            queue.effects.extend(stored.has_effect().then_some(leg));
            queue.inputs.push_back(stored);
        }
        Ok(queues)
    }

    /// Whether a thread has yet to take an input that it took before the hand-over at `leg`.
    pub fn has_one_due(&self, thread: ThreadId, leg: usize) -> bool {
        let inputs = self.by_thread.get(&thread).into_iter().flat_map(|queue| &queue.inputs);
        inputs.take_while(|next| next.leg <= leg).any(|next| !is_clock(next.source))
    }

    /// The thread's next input, where it asks for `real`. Locks consult the clock only if they must wait.
    pub fn next(&mut self, thread: ThreadId, real: Input) -> Stored {
        let Queue { inputs, effects } = self.by_thread.entry(thread).or_default();
        while inputs.pop_front_if(|next| is_clock(next.source) && !is_clock(real.source)).is_some() {}
        let next = inputs.pop_front_if(|next| next.source == real.source);
        if is_clock(real.source) {
            let value = next.map(|next| next.value).or(self.clocks.get(&(real.source as u8)).copied());
            let value = value.unwrap_or(real.value);
            self.clocks.insert(real.source as u8, value);
            return Stored { source: real.source, value, bytes: [].into(), leg: 0 };
        }
        let Some(next) = next else { give_up(format_args!("thread {thread} asked for another input")) };
        effects.pop_front_if(|_| next.has_effect());
        let is_skipped = |queue: &Queue| queue.effects.front().is_some_and(|&leg| leg < next.leg);
        if next.source == Source::Call && self.by_thread.values().any(is_skipped) {
            give_up(format_args!(
                "the input of thread {thread} may depend on output that has been held back"
            ));
        }
        next
    }
}
