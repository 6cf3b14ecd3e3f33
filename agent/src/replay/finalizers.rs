//! Schedules the program's finalizers, which the collector would otherwise start at any moment.
//!
//! The program's finalizable objects are numbered as they are made. In a recording, the JVM's finalizer thread
//! joins the schedule when it meets one, logs its number, and leaves when its queue is empty. A replay keeps
//! them all alive, and the thread puts each into its own queue when the log says so.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::{Reason, Source, ThreadId};

use super::strand::Block;
use super::{SCHEDULED, begin_pause, divergence, end_pause, is_observed, serial, unscheduled};
use crate::jvm::{Argument, Env, Field, Global, Jvmti, Method, NativeCall, Object};
use crate::wiretaps::watches_the_program;
use crate::{Agent, agent};

pub struct Finalizers {
    /// The tag of a `java.lang.ref.Finalizer` is its object's number, from 1.
    tags: Jvmti,
    /// Set with the first numbered object.
    queue: OnceLock<Queue>,
    made: Mutex<Made>,
    is_finalizing: AtomicBool,
}

#[derive(Default)]
struct Made {
    count: i64,
    /// In a replay, each object's `Finalizer` and the object, until it is due.
    kept: FxHashMap<i64, [Global; 2]>,
}

struct Queue {
    object: Global,
    head: Field<Global>,
    enqueue: Method,
    /// The finalizer thread's number.
    thread: ThreadId,
}

thread_local! {
    /// In a replay, whether the finalizer thread has queued an object that it has not reached yet.
    static HAS_QUEUED: Cell<bool> = const { Cell::new(false) };
    static IS_PAUSED: Cell<bool> = const { Cell::new(false) };
}

impl Finalizers {
    pub fn new(tags: Jvmti) -> Finalizers {
        Finalizers { tags, queue: OnceLock::new(), made: Mutex::default(), is_finalizing: false.into() }
    }
}

impl Queue {
    fn find(env: Env, class: Object) -> Option<Queue> {
        let object =
            env.static_field::<Global>(class, c"queue", c"Ljava/lang/ref/ReferenceQueue;")?.get(env)?;
        let queue_class = env.find_class(c"java/lang/ref/ReferenceQueue")?;
        let queue = Queue {
            object: env.global(object),
            head: env.field(queue_class, c"head", c"Ljava/lang/ref/Reference;")?,
            enqueue: env.method(queue_class, c"enqueue", c"(Ljava/lang/ref/Reference;)Z")?,
            thread: serial().scheduler.reserve_finalizer_thread(),
        };
        Some(queue)
    }

    fn add(&self, env: Env, finalizer: Object) {
        unscheduled(|| {
            env.call_boolean(self.object.get(), self.enqueue, [Argument::Object(Some(finalizer))])
        });
    }
}

/// `Wiretap.finalizerMade`.
pub fn made(call: &NativeCall) -> i64 {
    let (env, Finalizers { tags, queue, made, .. }) = (call.env, &serial().finalizers);
    let (Some(finalizer), Some(object)) = (call.object(1), call.object(2)) else { return 0 };
    let Agent { jvmti, plan, .. } = *agent();
    let is_programs = |class| {
        jvmti.loader_of(env, class).is_some() || watches_the_program(plan, jvmti.class_name(class).as_bytes())
    };
    if !is_observed() || !is_programs(env.class_of(object)) {
        return 0;
    }
    let (class, is_first) = (env.class_of(finalizer), queue.get().is_none());
    let queue = queue.get_or_init(|| Queue::find(env, class).expect("the finalizer queue"));
    if is_first && serial().is_replay() {
        // A harmless job brings the finalizer thread to `ends`, where it waits for its first turn.
        let decoy = unscheduled(|| {
            env.new_object(class, c"(Ljava/lang/Object;)V", [Argument::Object(env.new_bytes(&[]))])
        });
        queue.add(env, decoy.expect("memory for two objects"));
    }

    let mut made = made.lock();
    made.count += 1;
    let number = made.count;
    tags.set_tag(finalizer, number);
    if serial().is_replay() {
        made.kept.insert(number, [env.global(finalizer), env.global(object)]);
    }
    0
}

/// The queue, if the current thread is the one that serves it. `System.runFinalization` starts others.
fn own_queue(env: Env<'_>) -> Option<(&'static Queue, Object<'_>)> {
    let (queue, jvmti) = (serial().finalizers.queue.get()?, agent().jvmti);
    let thread = jvmti.current_thread(env)?;
    (jvmti.class_name(env.class_of(thread)) == "java/lang/ref/Finalizer$FinalizerThread")
        .then_some((queue, thread))
}

/// `Wiretap.finalizerBegins`.
pub fn begins(call: &NativeCall) -> i64 {
    let (env, serial) = (call.env, serial());
    let number = call.object(1).map_or(0, |finalizer| serial.finalizers.tags.tag(finalizer));
    if number == 0 {
        // `System.runFinalization` has started this thread, and which of the JDK's objects it meets is chance.
        if agent().plan.serves_inputs && is_observed() {
            IS_PAUSED.set(true);
            begin_pause(env);
        }
        return 0;
    }
    serial.finalizers.is_finalizing.store(true, Ordering::Relaxed);
    if let Some((queue, thread)) = own_queue(env) {
        serial.scheduler.rejoin(env, queue.thread, thread);
    }
    if !HAS_QUEUED.replace(false) {
        serial.inputs.insist(env, Source::Reference, number);
    }
    0
}

/// `Wiretap.finalizerEnds`.
pub fn ends(call: &NativeCall) -> i64 {
    let (env, serial) = (call.env, serial());
    serial.finalizers.is_finalizing.store(false, Ordering::Relaxed);
    if IS_PAUSED.take() {
        end_pause(env);
    }
    let Some((queue, thread)) = own_queue(env).filter(|_| !HAS_QUEUED.get()) else { return 0 };
    serial.scheduler.step_aside(env, queue.thread, queue.head.get(env, queue.object.get()).is_some());
    if serial.is_replay() && serial.scheduler.rejoin(env, queue.thread, thread) {
        let number = serial.inputs.serve(env, Source::Reference, 0);
        let Some([finalizer, _object]) = serial.finalizers.made.lock().kept.remove(&number) else {
            divergence::diverged(env, &format!("finalizable object {number}"), "that it was never made");
        };
        serial.scheduler.set_unobserved(env, true);
        queue.add(env, finalizer.get());
        HAS_QUEUED.set(true);
    }
    SCHEDULED.set(None);
    0
}

/// `Wiretap.awaitFinalizers`, as `System.runFinalization` starts. The finalizer thread gets to do all the work.
pub fn await_all(call: &NativeCall) -> i64 {
    const PAUSE: Duration = Duration::from_millis(1);
    /// The collector's findings take a moment to reach the queue.
    const QUIET_LOOKS: u32 = 5;
    /// A finalizer may be waiting for the caller.
    const MOST_LOOKS: u32 = 5000;

    let (env, serial) = (call.env, serial());
    let Some(queue) = serial.finalizers.queue.get().filter(|_| is_observed() && own_queue(env).is_none())
    else {
        return 0;
    };
    let mut quiet_looks = 0;
    for _ in 0..MOST_LOOKS {
        let is_busy = env.frame(|env| queue.head.get(env, queue.object.get()).is_some())
            || serial.finalizers.is_finalizing.load(Ordering::Relaxed);
        quiet_looks =
            if serial.inputs.serve(env, Source::Data, is_busy.into()) == 0 { quiet_looks + 1 } else { 0 };
        match serial.scheduler.step(env).filter(|_| quiet_looks < QUIET_LOOKS) {
            Some(mut turn) => turn.block(Block::Sleep, Reason::Sleeping, Some(PAUSE)),
            None => break,
        }
    }
    0
}
