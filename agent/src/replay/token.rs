//! Who runs, who is ready, and the hand-over from one to the next.
//!
//! The giver does all the work of a hand-over, and the receiver only wakes up. So a thread can be given the
//! token while it is still in a system call, or has not begun.

use std::sync::atomic::Ordering;
use std::time::Instant;

use rustc_hash::FxHashMap;
use wiretap_history::{HandOver, Reason, ScheduleWriter, ThreadId};

use super::exploring::Reporter;
use super::policy::Cause;
use super::rules::Rules;
use super::script::Script;
use super::strand::{Block, Strand};
use super::time::VirtualTime;
use super::visits::{UNNUMBERED, vacant_strand};
use super::{LATEST_POINT, Ordinal, cut, deadlock, divergence, points, serial, steering};
use crate::jvm::{Env, Global, Method, Object};
use crate::threads::Status;
use crate::{agent, debug};

pub struct Token {
    pub holder: Option<ThreadId>,
    pub strands: FxHashMap<ThreadId, Strand>,
    pub by_java_id: FxHashMap<i64, ThreadId>,
    pub ready: Vec<ThreadId>,
    /// The strands in `Block::Wait`, longest first, and those in `Block::Monitor`.
    waiters: Vec<ThreadId>,
    contenders: Vec<ThreadId>,
    /// The thread that ended last. Nothing may run until the JVM agrees that it is dead.
    pub dying: Option<Global>,
    /// Whether the holder is suspended until then, having stalled where it cannot wait for that itself.
    pub holder_awaits_death: bool,
    /// The launcher's thread, from the end of `main`.
    pub destroyer: Option<ThreadId>,
    /// The number under which the JVM's own threads visit.
    pub visitor: ThreadId,
    pub script: Script,
    /// `None` if time is real.
    pub time: Option<VirtualTime>,
    pub reporter: Option<Reporter>,
    pub stops_at_deadlock: bool,
    /// Whether the recording ends at its next hand-over, for a deadlock.
    pub is_deadlocked: bool,
    /// Who is to follow a holder that is giving way, and why it does.
    pub successor: Option<(ThreadId, Cause)>,
    pub steps: Ordinal,
    /// Counts hand-overs and steps, for the watchdog.
    pub activity: u64,
    /// The latest extension of the holder's slice, while its preemption is being put off.
    pub overtime: u64,
    /// Whether each method seen on a stack is a class initialiser.
    pub initialisers: FxHashMap<Method, bool>,
    journal: Option<ScheduleWriter>,
    began: Instant,
}

impl Token {
    pub fn new(rules: Rules, journal: Option<ScheduleWriter>) -> Token {
        let Rules { script, stops_at_deadlock, time, reporter } = rules;
        Token {
            holder: None,
            strands: FxHashMap::from_iter([(UNNUMBERED, vacant_strand())]),
            visitor: UNNUMBERED,
            by_java_id: FxHashMap::default(),
            ready: Vec::new(),
            waiters: Vec::new(),
            contenders: Vec::new(),
            dying: None,
            holder_awaits_death: false,
            destroyer: None,
            script,
            time,
            reporter,
            stops_at_deadlock,
            is_deadlocked: false,
            successor: None,
            steps: Ordinal::default(),
            activity: 0,
            overtime: 0,
            initialisers: FxHashMap::default(),
            journal,
            began: Instant::now(),
        }
    }

    pub fn strand(&mut self, id: ThreadId) -> &mut Strand {
        self.strands.get_mut(&id).expect("a scheduled thread")
    }

    pub fn find(&self, env: Env, thread: Object) -> Option<ThreadId> {
        self.by_java_id.get(&agent().java().threads.id(env, thread)).copied()
    }

    /// Adds a strand for one of the JVM's threads, which will arrive later.
    pub fn reserve(&mut self, name: &str, block: Block) -> ThreadId {
        let id = agent().thread_numbers.assign_unseen(name);
        self.strands
            .insert(id, Strand { is_daemon: !matches!(block, Block::Exit), block, ..Strand::default() });
        id
    }

    /// Tells a strand its thread.
    pub fn attach(&mut self, env: Env, id: ThreadId, thread: Object) {
        let fields = &agent().java().threads;
        self.by_java_id.insert(fields.id(env, thread), id);
        let strand = self.strands.entry(id).or_default();
        strand.thread = Some(env.global(thread));
        strand.is_virtual = fields.is_virtual(env, thread);
        strand.is_daemon =
            strand.is_virtual || agent().jvmti.thread_info(env, thread).is_some_and(|(_, daemon)| daemon);
    }

    pub fn remove(&mut self, env: Env, id: ThreadId) -> Option<Global> {
        let thread = self.detach(env, id);
        self.strands.remove(&id);
        thread
    }

    pub fn detach(&mut self, env: Env, id: ThreadId) -> Option<Global> {
        let thread = self.strands.get_mut(&id)?.thread.take()?;
        self.by_java_id.remove(&agent().java().threads.id(env, thread.get()));
        Some(thread)
    }

    /// Changes what blocks a strand, and returns what did.
    pub fn set_block(&mut self, id: ThreadId, block: Block) -> Block {
        let old = std::mem::replace(&mut self.strand(id).block, block);
        match old {
            Block::Wait { .. } => self.waiters.retain(|&other| other != id),
            Block::Monitor { .. } => self.contenders.retain(|&other| other != id),
            _ => {}
        }
        match self.strand(id).block {
            Block::Wait { .. } => self.waiters.push(id),
            Block::Monitor { .. } => self.contenders.push(id),
            _ => {}
        }
        old
    }

    pub fn set_ready(&mut self, id: ThreadId, is_ready: bool) {
        let strand = self.strand(id);
        if std::mem::replace(&mut strand.is_ready, is_ready) == is_ready || strand.is_suspended {
            return;
        }
        match self.ready.iter().position(|&other| !is_ready && other == id) {
            Some(index) => _ = self.ready.swap_remove(index),
            None => self.ready.push(id),
        }
    }

    /// A suspended strand may be ready, but is never chosen.
    pub fn set_suspended(&mut self, env: Env, id: ThreadId, is_suspended: bool) {
        let was_ready = self.strand(id).is_ready;
        self.set_ready(id, false);
        self.strand(id).is_suspended = is_suspended;
        if was_ready {
            self.wake(env, id);
        }
    }

    /// Makes a strand ready, and sees to it that it gets its chance. Any thread may call this.
    pub fn wake(&mut self, env: Env, id: ThreadId) {
        if self.holder == Some(id) {
            return;
        }
        self.set_ready(id, true);
        self.make_room(env);
    }

    /// Sees to it that a strand that has become ready gets its chance.
    pub fn make_room(&mut self, env: Env) {
        match (&mut self.script, self.holder) {
            (Script::Record(_), None) => self.hand_over(env, Reason::Resumed),
            (Script::Record(policy), Some(holder)) => shorten_slice(env, policy.slice(holder, points(env))),
            (Script::Replay(_), _) => {}
        }
    }

    /// Ends the waits on a monitor, the longest or all. The waiters then need it back from `owner`.
    pub fn notify(&mut self, env: Env, notified: Object, all: bool, owner: Option<ThreadId>) {
        let waits_here = |id: &&ThreadId| matches!(&self.strands[id].block, Block::Wait { monitor } if env.same(monitor.get(), notified));
        let chosen: Vec<ThreadId> =
            self.waiters.iter().filter(waits_here).take(if all { usize::MAX } else { 1 }).copied().collect();
        for id in chosen {
            self.set_block(id, Block::Monitor { monitor: env.global(notified), owner });
            let strand = self.strand(id);
            (strand.was_notified, strand.deadline) = (true, None);
            strand
                .thread()
                .inspect(|&thread| agent().java().threads.set_status(env, thread, Status::Blocked));
            if owner.is_some() { self.set_ready(id, false) } else { self.wake(env, id) }
        }
    }

    /// The monitors that some thread is blocked on.
    pub fn wanted_monitors(&self) -> impl Iterator<Item = Object<'_>> {
        self.contenders.iter().filter_map(|id| match &self.strands[id].block {
            Block::Monitor { monitor, .. } => Some(monitor.get()),
            _ => None,
        })
    }

    /// Brings the wanted monitors' owners up to date, as the holder stops. Only it can have changed them.
    pub fn review_monitors(&mut self, holds: impl Fn(Object) -> bool) {
        for index in 0..self.contenders.len() {
            let (id, holder) = (self.contenders[index], self.holder);
            if let Block::Monitor { monitor, owner } = &mut self.strand(id).block {
                if holds(monitor.get()) {
                    *owner = holder;
                } else if *owner == holder {
                    *owner = None;
                }
                let is_free = owner.is_none();
                self.set_ready(id, is_free);
            }
        }
    }

    /// A hand-over at this moment, with no successor yet.
    pub fn moment(&mut self, env: Env, reason: Reason) -> HandOver {
        let point = points(env);
        LATEST_POINT.store(point, Ordering::Relaxed);
        let (ordinal, check) = (*self.steps.at(point), serial().inputs.check());
        let micros = self.began.elapsed().as_micros() as u64;
        HandOver { thread: self.holder, point, ordinal, reason, next: None, check, micros }
    }

    /// Decides who runs next, and logs it.
    fn decide(&mut self, env: Env, reason: Reason) -> Option<ThreadId> {
        let mut entry = self.moment(env, reason);
        // The JVM releases its destroyer without asking.
        let is_released = |id: &ThreadId| {
            matches!(self.strands[id].block, Block::Exit)
                && self.strands.iter().all(|(other, s)| s.is_daemon || other == id)
        };
        let destroyer = self.destroyer.filter(|id| reason == Reason::Ended && is_released(id));
        if self.script.is_cut_here() {
            cut::end_with_threads(env, self, false);
        }
        match &mut self.script {
            Script::Record(_) => self.choose_next(env, &mut entry, destroyer),
            Script::Replay(_) if let Some(mut helm) = steering::helm() => {
                entry.next = helm.next(env, self, &entry);
                self.is_deadlocked = entry.next.is_none();
            }
            Script::Replay(follower) => entry = follower.follow(env, &entry),
        }
        if entry.next.is_some_and(|next| next == UNNUMBERED || !self.strands.contains_key(&next)) {
            let visitor = self.number_visitor();
            entry.next = entry.next.map(|next| if next == UNNUMBERED { visitor } else { next });
        }
        if let Script::Record(policy) = &mut self.script {
            policy.note_hand_over(&entry);
        }
        agent().traps.inspect(|traps| traps.note_hand_over(env, &entry));
        if let Some(journal) = &mut self.journal {
            agent().output.log(|| journal.push(&entry));
        }
        entry.next
    }

    /// Passes the token on, or puts it down if no thread is ready. The holder's own state is the caller's job.
    pub fn hand_over(&mut self, env: Env, reason: Reason) {
        let (giver, next) = (self.holder, self.decide(env, reason));
        if let Some(giver) = giver.filter(|_| matches!(reason, Reason::Preempted | Reason::Yielded)) {
            self.set_ready(giver, true);
        }
        self.holder = None;
        match (next, &self.script) {
            (Some(next), _) => self.grant(env, next),
            (None, _) if self.is_deadlocked => deadlock::stop_recording(env, self),
            (None, Script::Record(_)) => {
                self.publish_holder(env);
                self.begin_idling();
            }
            // A replay skips idle time.
            (None, Script::Replay(_)) => self.hand_over(env, Reason::Resumed),
        }
    }

    pub fn grant(&mut self, env: Env, id: ThreadId) {
        match self.strands.get(&id).map(|strand| &strand.block) {
            None => divergence::diverged(env, &format!("thread {id} to run"), "that it is not alive"),
            Some(Block::Monitor { owner: Some(owner), .. }) => divergence::diverged(
                env,
                &format!("thread {id} to run"),
                &format!("that thread {owner} blocks it"),
            ),
            Some(_) => {}
        }
        self.holder = Some(id);
        self.activity += 1;
        self.overtime = 0;
        self.set_ready(id, false);
        self.strand(id).deadline = None;
        self.strand(id).turns += 1;
        let block = self.set_block(id, Block::Nothing);
        if let Some(lanes) = &agent().lanes {
            lanes.hand_to(id);
        }
        self.publish_holder(env);
        self.renew_slice(env);

        self.holder_awaits_death = matches!(block, Block::Stalled { .. });
        self.resume_stalled_holder(env);
        self.strand(id).turn.notify_one();
    }

    /// Lets a holder that had stalled go on, unless the thread that ended last is not dead yet.
    pub fn resume_stalled_holder(&mut self, env: Env) {
        let is_alive = |dying: &Global| agent().java().threads.is_alive(env, dying.get());
        if self.holder_awaits_death && !self.dying.as_ref().is_some_and(is_alive) {
            self.holder_awaits_death = false;
            let thread = self.holder.and_then(|id| self.strands.get(&id)?.thread());
            thread.inspect(|&thread| agent().jvmti.resume(thread));
        }
    }

    /// Tells the shim whose points and events count.
    pub fn publish_holder(&self, env: Env) {
        let strand = self.holder.and_then(|id| self.strands.get(&id)).filter(|strand| !strand.is_unobserved);
        agent().java().shim.holder.set(env, strand.and_then(Strand::thread));
    }

    /// A thread with no rival is never stopped, and the JIT then compiles its points to almost nothing.
    pub fn renew_slice(&mut self, env: Env) {
        let has_rival = self.has_rival();
        let (point, most) = (points(env), self.points_until_deadline());
        set_limit(
            env,
            match (&mut self.script, self.holder) {
                (Script::Record(policy), Some(holder)) if has_rival => {
                    point.saturating_add(policy.slice(holder, point).min(most))
                }
                (Script::Record(_), _) => point.saturating_add(most),
                (Script::Replay(follower), _) => follower.limit(point),
            },
        );
    }

    /// Logs the JVM's exit. The holder keeps the token for good.
    pub fn close(&mut self, env: Env) {
        self.decide(env, Reason::Exited);
        self.report_survey();
        set_limit(env, u64::MAX);
        if let Some(mut journal) = self.journal.take() {
            agent().output.report(journal.close());
        }
    }
}

/// Sets the count of points at which the holder calls the scheduler.
pub fn set_limit(env: Env, limit: u64) {
    let limit = limit.min(debug::next_stop());
    agent().java().shim.limit.set(env, limit.try_into().unwrap_or(i64::MAX));
}

/// Lets the holder pass at most this many more points.
pub fn shorten_slice(env: Env, most: u64) {
    set_limit(env, points(env).saturating_add(most).min(agent().java().shim.limit.get(env) as u64));
}
