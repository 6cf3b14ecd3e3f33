//! Programs whose workers pick small tasks at random, under a random scheduler.

use wiretap_predict::Action::{self, *};
use wiretap_predict::{Step, Thread};

#[derive(Clone, Copy)]
pub struct Shape {
    workers: u32,
    locks: u32,
    /// The mean number of steps between two switches of thread.
    slice: u32,
    /// Whether a task in a thousand updates a counter under no lock.
    has_races: bool,
    /// Whether the main thread ends by writing what the workers read, knowing nothing of them.
    has_stop_flag: bool,
    /// Whether nested locks come in either order.
    has_inversions: bool,
    /// Whether workers hand each other new variables, one in about 40 steps.
    has_messages: bool,
}

const BUSY: Shape = Shape {
    workers: 12,
    locks: 24,
    slice: 2,
    has_races: true,
    has_stop_flag: false,
    has_inversions: false,
    has_messages: false,
};

pub const SHAPES: [(&str, Shape); 7] = [
    ("clean", Shape { has_races: false, ..BUSY }),
    ("busy", BUSY),
    ("busy-flag", Shape { has_stop_flag: true, ..BUSY }),
    ("flag", Shape { slice: 5000, has_stop_flag: true, ..BUSY }),
    ("wide", Shape { workers: 200, locks: 100_000, slice: 5000, has_messages: true, ..BUSY }),
    ("bank", Shape { workers: 4, locks: 4, has_inversions: true, ..BUSY }),
    ("big-bank", Shape { locks: 1000, slice: 5000, has_inversions: true, ..BUSY }),
];

const FLAG: u32 = 0;
const COUNTERS: u32 = 4;
const GUARDED_PER_LOCK: u32 = 8;
const PRIVATE_PER_THREAD: u32 = 64;
const BATCH: usize = 1 << 12;

struct Generator {
    shape: Shape,
    seed: u64,
    next_variable: u32,
    /// The message in each lock's mailbox, which is its first guarded variable.
    mailboxes: Vec<Option<u32>>,
}

type Task = Vec<(Action, u32, u32)>;

impl Shape {
    pub fn generate(self, steps: u64, take: &mut dyn FnMut(&[Step])) {
        let next_variable = self.private(self.workers + 1);
        let mut generator =
            Generator { shape: self, seed: 5, next_variable, mailboxes: vec![None; self.locks as usize] };
        let (mut tasks, mut is_held) =
            (vec![Task::new(); self.workers as usize + 1], vec![false; self.locks as usize]);
        let mut batch: Vec<Step> = (1..=self.workers)
            .map(|operand| Step { thread: 0, action: Fork, operand, location: 0 })
            .collect();
        let mut made = 0;
        while made < steps {
            let thread = 1 + generator.below(self.workers);
            let task = &mut tasks[thread as usize];
            for _ in 0..=generator.below(2 * self.slice) {
                if task.is_empty() {
                    generator.plan(thread, task, &mut is_held);
                }
                let (action, operand, location) = task.pop().expect("no task is empty");
                if action == Release {
                    is_held[operand as usize] = false;
                }
                batch.push(Step { thread, action, operand, location });
            }
            if batch.len() >= BATCH {
                made += batch.len() as u64;
                take(&batch);
                batch.clear();
            }
        }
        if self.has_stop_flag {
            take(&[Step { thread: 0, action: Write, operand: FLAG, location: 1 }]);
        }
    }

    fn guarded(self, lock: u32) -> u32 {
        1 + COUNTERS + lock * GUARDED_PER_LOCK
    }

    fn private(self, thread: Thread) -> u32 {
        self.guarded(self.locks) + thread * PRIVATE_PER_THREAD
    }
}

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.seed >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// Picks a task, whose first step is last. Its locks are set aside at once, so that nobody ever waits.
    fn plan(&mut self, thread: Thread, task: &mut Task, is_held: &mut [bool]) {
        let (shape, dice) = (self.shape, self.below(1000));
        let mut locks = [self.below(shape.locks), self.below(shape.locks)];
        let depth = if dice < 100 && locks[0] != locks[1] { 2 } else { 1 };
        let locks = &mut locks[..depth];
        if !shape.has_inversions {
            locks.sort_unstable();
        }
        if dice == 999 && shape.has_races {
            let counter = 1 + self.below(COUNTERS);
            task.extend([(Read, counter, 10 + counter), (Write, counter, 20 + counter)]);
        } else if dice < 500 && locks.iter().all(|&lock| !is_held[lock as usize]) {
            locks.iter().for_each(|&lock| is_held[lock as usize] = true);
            self.critical_section(locks, task);
        } else {
            for (action, location) in [(Read, 2), (Read, 3), (Write, 4), (Read, 5)] {
                task.push((action, shape.private(thread) + self.below(PRIVATE_PER_THREAD), location));
            }
        }
        task.reverse();
    }

    fn critical_section(&mut self, locks: &[u32], task: &mut Task) {
        let (shape, lock) = (self.shape, locks[0]);
        let message = (shape.has_messages && self.below(4) == 0).then_some(self.next_variable);
        self.next_variable += u32::from(message.is_some());
        task.extend(message.map(|message| (Write, message, 30)));
        for (&lock, location) in locks.iter().zip(31..) {
            let variable = shape.guarded(lock)
                + if message.is_some() { 0 } else { 1 + self.below(GUARDED_PER_LOCK - 1) };
            task.extend([(Acquire, lock, location), (Read, variable, 33), (Write, variable, 34)]);
        }
        task.extend(shape.has_stop_flag.then_some((Read, FLAG, 35)));
        task.extend(locks.iter().rev().map(|&lock| (Release, lock, 36)));
        let received = message.and_then(|message| self.mailboxes[lock as usize].replace(message));
        task.extend(received.map(|message| (Read, message, 37)));
    }
}
