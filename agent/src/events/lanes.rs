//! The native memory that the shim writes: lanes, their buffers, and the counters behind object ids.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};

use parking_lot::{Mutex, MutexGuard, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_history::{Event, Kind, ThreadId};

use super::packed::Packed;
use super::pipeline::{Delivery, Era};
use crate::jvm::{Env, Jvmti, NativeCall};
use crate::sparse::{Tenants, zeroed};
use crate::{agent, debug};

const PARALLEL_LANES: usize = 1 << 20;
const ORDER_COUNTERS: usize = 1 << 10;
const ID_TABLE_SIZE: usize = 1 << 23;

/// A busy thread's buffer doubles from the smallest size to the largest, as far as the budget allows.
const SMALLEST_BUFFER: usize = 64;
const LARGEST_BUFFER: usize = 1 << 16;
const BUDGET_FOR_ALL_BUFFERS: usize = 1 << 20;
/// Few virtual threads run at once, so each may have a buffer of this size until it yields, however small its share.
const LENT_BUFFER: usize = 1 << 13;
const MOST_LOANS: usize = BUDGET_FOR_ALL_BUFFERS / LENT_BUFFER;

/// The key of the one lane that threads taking turns share, and the owner of a free lane: no thread's id.
const NOBODY: i64 = -1;

/// What `WiretapLane.java` reads and writes, a cache line each.
#[derive(Default)]
#[repr(C)]
struct Lane {
    owner: AtomicI64,
    next_tag: AtomicUsize,
    end_tag: AtomicUsize,
    next_word: AtomicUsize,
    next_id: AtomicI64,
    end_id: AtomicI64,
    stack_low: AtomicI64,
    stack_high: AtomicI64,
}

pub struct Lanes {
    is_serial: bool,
    table: &'static [Lane],
    /// A cache line each: the next object id, the next index into the id table, and the monitors' orders.
    counters: &'static [[AtomicI64; 8]],
    id_table: &'static [AtomicI64],
    /// Holds the ids for which neither the header nor the table has room.
    id_tags: Jvmti,
    /// Whether the shared lane looks full at every event, so that `debug` sees each.
    is_watched: AtomicBool,
    state: Mutex<State>,
    /// Shared by the threads whose events have left a lane and are not yet in the pipeline. The exit waits for them.
    sending: RwLock<()>,
}

struct State {
    /// By Java thread id.
    open: FxHashMap<i64, OpenLane>,
    /// Lanes for threads whose place in the table is taken.
    spare: Vec<&'static Lane>,
    tenants: Tenants,
    loans: usize,
    drained: bool,
    era: Era,
}

struct OpenLane {
    lane: &'static Lane,
    /// The shim fills its spare capacity.
    buffer: Packed,
    /// The runs of earlier threads in this buffer.
    runs: Vec<(ThreadId, usize)>,
    thread: ThreadId,
    is_virtual: bool,
    has_loan: bool,
}

/// How many elements of `buffer` lie before the address in `cursor`.
fn length_at<T>(cursor: &AtomicUsize, buffer: &[T]) -> usize {
    (cursor.load(Acquire) - buffer.as_ptr() as usize) / size_of::<T>()
}

impl OpenLane {
    fn new(lane: &'static Lane, thread: ThreadId, is_virtual: bool, buffer: Packed) -> OpenLane {
        let mut open = OpenLane { lane, buffer, runs: Vec::new(), thread, is_virtual, has_loan: false };
        open.aim();
        open
    }

    /// Points the lane at the buffer's spare capacity.
    fn aim(&mut self) {
        self.lane.next_tag.store(self.buffer.tags.spare_capacity_mut().as_mut_ptr() as usize, Relaxed);
        self.lane.end_tag.store(self.end_of_tags(), Relaxed);
        self.lane.next_word.store(self.buffer.words.spare_capacity_mut().as_mut_ptr() as usize, Relaxed);
    }

    fn end_of_tags(&self) -> usize {
        self.buffer.tags.as_ptr() as usize + self.buffer.tags.capacity() * size_of::<u32>()
    }

    /// Takes into the buffer's length what the shim has written.
    fn catch_up(&mut self) {
        let Packed { tags, words } = &mut self.buffer;
        // SAFETY: the shim moves a cursor only past what it has written. It stops at the end of the tags, and the
        // words have room for that many events. A tag follows its words, so those are all there.
        unsafe {
            tags.set_len(length_at(&self.lane.next_tag, tags));
            words.set_len(length_at(&self.lane.next_word, words));
        }
    }

    /// Ends the current thread's run after what the shim has written.
    fn end_run(&mut self) {
        self.catch_up();
        let length = self.buffer.tags.len();
        if length > self.runs.last().map_or(0, |&(_, end)| end) {
            self.runs.push((self.thread, length));
        }
    }

    /// Takes the events written so far, and points the lane at `next`. Only the writing thread may do this.
    fn swap(&mut self, next: Packed, era: Era) -> Delivery {
        self.end_run();
        let events = std::mem::replace(&mut self.buffer, next);
        self.aim();
        Delivery { events, runs: std::mem::take(&mut self.runs), era }
    }

    /// Copies the events written so far, while their thread may still be writing more.
    fn copy(&mut self, era: Era) -> Delivery {
        self.end_run();
        let events = Packed { tags: self.buffer.tags.clone(), words: self.buffer.words.clone() };
        Delivery { events, runs: std::mem::take(&mut self.runs), era }
    }
}

impl State {
    /// As [`OpenLane::swap`]. `None` if there is nothing to deliver.
    fn swap(&mut self, java_id: i64, next: Packed) -> Option<Delivery> {
        let delivery = self.open.get_mut(&java_id)?.swap(next, self.era.clone());
        (!self.drained && !delivery.runs.is_empty()).then_some(delivery)
    }

    /// Says whether the lane had a loan.
    fn end_loan(&mut self, java_id: i64) -> bool {
        let had_loan = self.open.get_mut(&java_id).is_some_and(|open| std::mem::take(&mut open.has_loan));
        self.loans -= usize::from(had_loan);
        had_loan
    }
}

impl Lanes {
    pub fn new(is_serial: bool, id_tags: Jvmti) -> Lanes {
        // SAFETY: these types are made of atomic integers.
        let (table, counters, id_table) = unsafe {
            (
                zeroed::<Lane>(if is_serial { 1 } else { PARALLEL_LANES }),
                zeroed(2 + ORDER_COUNTERS),
                zeroed(ID_TABLE_SIZE),
            )
        };
        // A thread that is being attached has the id 0.
        table[0].owner.store(NOBODY, Relaxed);
        let mut state = State {
            open: FxHashMap::default(),
            spare: Vec::new(),
            // SAFETY: a lane of zeros is a free one.
            tenants: unsafe { Tenants::of(table) },
            loans: 0,
            drained: false,
            era: Era::default(),
        };
        if is_serial {
            state
                .open
                .insert(NOBODY, OpenLane::new(&table[0], 0, false, Packed::with_capacity(LARGEST_BUFFER)));
        }
        Lanes {
            is_serial,
            table,
            counters,
            id_table,
            id_tags,
            is_watched: false.into(),
            state: Mutex::new(state),
            sending: RwLock::default(),
        }
    }

    /// One of the constants that the shim asks for as it starts.
    pub fn setting(&self, name: &str) -> Option<usize> {
        Some(match name {
            "serial" => self.is_serial.into(),
            "lanes" => self.table.as_ptr() as usize,
            "lane count" => self.table.len(),
            "next id" => self.counters[0].as_ptr() as usize,
            "next id index" => self.counters[1].as_ptr() as usize,
            "orders" => self.counters[2].as_ptr() as usize,
            "order count" => ORDER_COUNTERS,
            "id table" => self.id_table.as_ptr() as usize,
            "id table size" => self.id_table.len(),
            _ => return None,
        })
    }

    /// From here on, the shared lane's events are this thread's.
    pub fn hand_to(&self, thread: ThreadId) {
        if let Some(open) = self.state.lock().open.get_mut(&NOBODY).filter(|open| open.thread != thread) {
            open.end_run();
            open.thread = thread;
        }
    }

    /// Calls `debug::before_event` at each append to the shared lane, until it declines. Only the holder may do this.
    pub fn watch(&self) {
        self.is_watched.store(true, Relaxed);
        self.table[0].end_tag.store(self.table[0].next_tag.load(Relaxed), Relaxed);
    }

    /// As `flush`, for the watched lane, which may well have room.
    fn flush_watched(&self, env: Env) -> usize {
        let (lane, goes_on) = (&self.table[0], debug::before_event(env));
        let end = self.state.lock().open[&NOBODY].end_of_tags();
        lane.end_tag.store(end, Relaxed);
        let cursor = match lane.next_tag.load(Relaxed) {
            cursor if cursor == end => self.flush(NOBODY),
            cursor => cursor,
        };
        self.is_watched.store(goes_on, Relaxed);
        if goes_on {
            lane.end_tag.store(cursor + size_of::<u32>(), Relaxed);
        }
        cursor
    }

    fn home_of(&self, java_id: i64) -> usize {
        java_id as usize % self.table.len()
    }

    /// The address of a parallel thread's lane. A new one starts with `Begin`.
    fn find(&self, java_id: i64, describe: impl FnOnce() -> (ThreadId, bool)) -> usize {
        if let Some(open) = self.state.lock().open.get(&java_id) {
            return std::ptr::from_ref(open.lane) as usize;
        }
        let (thread, is_virtual) = describe();
        // Room for one event, so that recorders meet threads in the order in which they got going.
        let begins = agent().plan.kinds.contains(Kind::Begin);
        let mut buffer = Packed::with_capacity(1 + usize::from(begins));
        buffer.tags.extend(begins.then_some(Event::tag(Kind::Begin, 0)));
        let mut state = self.state.lock();
        let home = &self.table[self.home_of(java_id)];
        state.tenants.arrive(self.home_of(java_id));
        let is_free = matches!(home.owner.load(Relaxed), 0 | NOBODY) && java_id != 0;
        let lane =
            if is_free { home } else { state.spare.pop().unwrap_or_else(|| Box::leak(Box::default())) };
        lane.stack_low.store(0, Relaxed);
        lane.stack_high.store(if is_virtual { -1 } else { 0 }, Relaxed);
        state.open.insert(java_id, OpenLane::new(lane, thread, is_virtual, buffer));
        lane.owner.store(java_id, Relaxed);
        std::ptr::from_ref(lane) as usize
    }

    /// Delivers the calling thread's full buffer, and returns the start of its next one's tags.
    fn flush(&self, java_id: i64) -> usize {
        let mut state = self.state.lock();
        let State { open, loans, .. } = &mut *state;
        let share = (BUDGET_FOR_ALL_BUFFERS / open.len()).next_power_of_two();
        let open = open.get_mut(&java_id).expect("a lane that is written to is open");
        if open.is_virtual && share < LENT_BUFFER && !open.has_loan && *loans < MOST_LOANS {
            open.has_loan = true;
            *loans += 1;
        }
        let doubled = (open.buffer.tags.capacity() * 2).min(share).clamp(SMALLEST_BUFFER, LARGEST_BUFFER);
        let next = agent().output.pipeline.buffer(if open.has_loan { LENT_BUFFER } else { doubled });
        let cursor = next.tags.as_ptr() as usize;
        let delivery = state.swap(java_id, next);
        crate::replay::excused(|| self.deliver(state, delivery));
        cursor
    }

    /// Delivers the events in the calling thread's buffer, if that is lent, and leaves it an empty one.
    fn return_loan(&self, java_id: i64) {
        let mut state = self.state.lock();
        if state.end_loan(java_id) {
            let delivery = state.swap(java_id, Packed::with_capacity(0));
            self.deliver(state, delivery);
        }
    }

    /// Delivers what the shared lane holds, so that a kill does not lose it. No thread may have the token.
    pub fn flush_idle(&self) {
        let is_empty = |open: &OpenLane| length_at(&open.lane.next_tag, &open.buffer.tags) == 0;
        if !is_empty(&self.state.lock().open[&NOBODY]) {
            self.flush(NOBODY);
        }
    }

    /// Delivers the last events of the calling thread, which is ending, and frees its lane.
    pub fn close(&self, java_id: i64) {
        let mut state = self.state.lock();
        state.end_loan(java_id);
        let delivery = state.swap(java_id, Packed::default());
        let Some(open) = state.open.remove(&java_id) else { return };
        open.lane.owner.store(NOBODY, Relaxed);
        if !self.table.as_ptr_range().contains(&std::ptr::from_ref(open.lane)) {
            state.spare.push(open.lane);
        }
        state.tenants.leave(self.home_of(java_id));
        self.deliver(state, delivery);
    }

    /// Unlocks `state` first, since the pipeline may be full.
    fn deliver(&self, state: MutexGuard<State>, delivery: Option<Delivery>) {
        let _sending = self.sending.read();
        drop(state);
        delivery.into_iter().for_each(|delivery| agent().output.pipeline.deliver(delivery));
    }

    /// Delivers what every lane holds, as the JVM exits. What daemon threads write afterwards is past the end.
    pub fn drain(&self) {
        let State { open, drained, era, .. } = &mut *self.state.lock();
        *drained = true;
        drop(self.sending.write());
        for open in open.values_mut() {
            agent().output.pipeline.deliver(open.copy(era.clone()));
        }
    }

    /// The subjects of the events that are still in lanes, and the era of all that have left them, which ends here.
    pub fn undelivered(&self) -> (FxHashSet<u32>, Era) {
        let (mut state, mut subjects) = (self.state.lock(), FxHashSet::default());
        for open in state.open.values_mut() {
            open.catch_up();
            for &tag in &open.buffer.tags {
                subjects.insert(Event { tag, ..Event::default() }.subject());
            }
        }
        (subjects, std::mem::take(&mut state.era))
    }

    fn of_agent() -> &'static Lanes {
        agent().lanes.as_ref().expect("the shim has lanes only if the agent does")
    }

    /// `WiretapLane.find`.
    pub fn native_find(call: &NativeCall) -> i64 {
        let (env, agent, thread) = (call.env, agent(), call.object(1).expect("the current thread"));
        let fields = &agent.java().threads;
        let describe = || (agent.thread_numbers.assign(env, thread), fields.is_virtual(env, thread));
        Lanes::of_agent().find(fields.id(env, thread), describe) as i64
    }

    /// `WiretapLane.flush`.
    pub fn native_flush(call: &NativeCall) -> i64 {
        let lanes = Lanes::of_agent();
        let is_watched = lanes.is_watched.load(Relaxed);
        (if is_watched { lanes.flush_watched(call.env) } else { lanes.flush(call.number(1)) }) as i64
    }

    /// `Wiretap.virtualThreadYields`.
    pub fn native_yields(call: &NativeCall) -> i64 {
        let thread = call.object(1).expect("the current thread");
        Lanes::of_agent().return_loan(agent().java().threads.id(call.env, thread));
        0
    }

    /// `WiretapIds.retag`.
    pub fn native_retag(call: &NativeCall) -> i64 {
        Lanes::of_agent().id_tags.set_tag(call.object(1).expect("an object"), call.number(2));
        0
    }

    /// `WiretapIds.tagged`.
    pub fn native_tagged(call: &NativeCall) -> i64 {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let (tags, object) = (Lanes::of_agent().id_tags, call.object(1).expect("an object"));
        let _guard = ONE_AT_A_TIME.lock();
        match tags.tag(object) {
            0 => {
                tags.set_tag(object, call.number(2));
                call.number(2)
            }
            id => id,
        }
    }
}
