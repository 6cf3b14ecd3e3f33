//! The background thread that feeds the recorders and writes the name tables.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use parking_lot::Mutex;
use wiretap_history::{Batch, Names, ThreadId, Writer};

use super::packed::{MOST_WORDS, Packed, Unpacker};
use crate::agent;
use crate::classes::{Tables, Unloaded};
use crate::jvm::guarded;
use crate::output::Output;

/// How many full buffers may wait. When they do, the program waits too.
const QUEUE_LENGTH: usize = 16;
/// How long new names may stay unwritten.
const NAMES_INTERVAL: Duration = Duration::from_millis(100);

/// A buffer of events on its way.
#[derive(Default)]
pub struct Delivery {
    pub events: Packed,
    /// Whose the events are: each thread's run, and where it ends.
    pub runs: Vec<(ThreadId, usize)>,
    pub era: Era,
}

/// What the deliveries between two sweeps of classes share. It is over once they have all been recorded.
pub type Era = Arc<()>;

pub struct Pipeline {
    /// `None` asks the thread to finish.
    queue: Sender<Option<Delivery>>,
    used: Receiver<Packed>,
    /// Oldest first, each with the era whose events may still name them.
    unloaded: Mutex<VecDeque<(Unloaded, Weak<()>)>>,
    consumer: Mutex<Option<Consumer>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

struct Consumer {
    queue: Receiver<Option<Delivery>>,
    used: Sender<Packed>,
    /// A copy, so that recorders never hold up the loading of classes.
    names: Names,
    tables: Option<Tables>,
    history: Option<Writer>,
}

impl Pipeline {
    pub fn new(tables: Option<Tables>, history: Option<Writer>) -> Pipeline {
        let ((queue, queued), (give_back, used)) = (bounded(QUEUE_LENGTH), bounded(QUEUE_LENGTH));
        let consumer = Consumer { queue: queued, used: give_back, names: Names::default(), tables, history };
        Pipeline {
            queue,
            used,
            unloaded: Mutex::default(),
            consumer: Mutex::new(Some(consumer)),
            thread: Mutex::default(),
        }
    }

    pub fn start(&self, output: &'static Output) -> io::Result<()> {
        let Some(consumer) = self.consumer.lock().take() else { return Ok(()) };
        *self.thread.lock() =
            Some(thread::Builder::new().name("wiretap".into()).spawn(|| consumer.run(output))?);
        Ok(())
    }

    /// An empty buffer with room for exactly this many events.
    pub fn buffer(&self, capacity: usize) -> Packed {
        let used = self.used.try_recv().ok().filter(|buffer| buffer.tags.capacity() == capacity);
        used.unwrap_or_else(|| Packed::with_capacity(capacity))
    }

    /// Waits while the recorders are behind. After `finish`, does nothing.
    pub fn deliver(&self, delivery: Delivery) {
        _ = self.queue.send(Some(delivery));
    }

    /// Drops the recorders' names for these classes, once `era` and those before it are over.
    pub fn forget(&self, unloaded: Unloaded, era: Era) {
        self.unloaded.lock().push_back((unloaded, Arc::downgrade(&era)));
    }

    fn take_unneeded(&self) -> Vec<Unloaded> {
        let mut unloaded = self.unloaded.lock();
        let next = || unloaded.pop_front_if(|(_, era)| era.strong_count() == 0).map(|(classes, _)| classes);
        std::iter::from_fn(next).collect()
    }

    pub fn finish(&self) {
        _ = self.queue.send(None);
        if let Some(thread) = self.thread.lock().take() {
            _ = thread.join();
        }
    }
}

impl Consumer {
    fn run(mut self, output: &Output) {
        let mut unpacker = Unpacker::new(agent().plan.kinds, agent().plan.receivers);
        loop {
            let message = self.queue.recv_timeout(NAMES_INTERVAL);
            let is_last = matches!(message, Ok(None) | Err(RecvTimeoutError::Disconnected));
            guarded(|| {
                // Taken first, since some of these classes may not have been written yet.
                let unneeded = output.pipeline.take_unneeded();
                output.report(self.write_new_names());
                unneeded.iter().for_each(|unloaded| self.names.forget(|class| unloaded.has(class)));
                if let Ok(Some(delivery)) = message {
                    self.record(delivery, &mut unpacker, output);
                }
            });
            if is_last {
                return;
            }
        }
    }

    fn write_new_names(&mut self) -> io::Result<()> {
        let (new, extras) = agent().catalog.take_unwritten();
        if new.is_empty() {
            return Ok(());
        }
        new.iter().for_each(|class| self.names.push(class.clone()));
        let stored = self.history.as_ref().map_or(Ok(()), |history| history.write_classes(&new));
        self.tables.as_mut().map_or(Ok(()), |tables| tables.append(&new, &extras)).and(stored)
    }

    fn record(
        &self,
        Delivery { events: mut packed, runs, era: _era }: Delivery,
        unpacker: &mut Unpacker,
        output: &Output,
    ) {
        packed.words.extend([0; MOST_WORDS]);
        let (mut start, mut words) = (0, &packed.words[..]);
        for (thread, end) in runs {
            words = unpacker.unpack(&packed.tags[start..end], words, |events| {
                output.report(output.recorders.record(Batch { thread, events }, &self.names));
            });
            start = end;
        }
        packed.tags.clear();
        packed.words.clear();
        _ = self.used.try_send(packed);
    }
}
