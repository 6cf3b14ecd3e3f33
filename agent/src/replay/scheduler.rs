//! Runs one thread at a time.
//!
//! One thread holds a token. It gives the token up when it blocks, or at a preemption point once its slice
//! has ended, and each hand-over is logged. Data races and all of `java.util.concurrent` then replay with
//! no further help.
//!
//! A stopped thread waits here, in native code, so the JVM's safepoints go on without it. The JVM's own
//! threads are not scheduled: they block for real, and may wake scheduled threads at any time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use wiretap_history::{Kind, Note, Reason, ScheduleWriter, ThreadId};

use super::script::Script;
use super::strand::Block;
use super::token::{Token, set_limit, shorten_slice};
use super::{SCHEDULED, UNOBSERVED, excused, points, serial, unscheduled};
use crate::agent;
use crate::jvm::{Env, Method, Object};
use crate::platform::OsThread;

const MAIN: ThreadId = 0;

/// How long a launcher gets to attach again after `main`. One that embeds the JVM may never do so.
const REATTACHMENT: Duration = Duration::from_secs(2);

/// The longest extension of a slice. A class initialiser that outlasts it is probably spinning.
const PATIENCE: u64 = 25_000_000;
const FRAMES_SEARCHED: usize = 4096;

pub struct Scheduler {
    token: Mutex<Token>,
    /// Whether each method seen on a stack is a class initialiser.
    initialisers: Mutex<FxHashMap<Method, bool>>,
    /// From the JVM's start to its exit.
    is_running: AtomicBool,
    exit: Condvar,
    launcher: thread::ThreadId,
}

/// The holder's access to the token.
pub struct Turn<'s, 'e> {
    pub token: MutexGuard<'s, Token>,
    pub me: ThreadId,
    env: Env<'e>,
    scheduler: &'s Scheduler,
}

impl Scheduler {
    pub fn new(script: Script, journal: Option<ScheduleWriter>) -> Scheduler {
        Scheduler {
            token: Mutex::new(Token::new(script, journal)),
            initialisers: Mutex::default(),
            is_running: AtomicBool::new(false),
            exit: Condvar::new(),
            launcher: thread::current().id(),
        }
    }

    pub fn start(&self, env: Env, main: Object) {
        let mut token = self.token.lock();
        token.attach(env, MAIN, main);
        token.grant(env, MAIN);
        self.is_running.store(true, Ordering::Release);
    }

    pub fn finish(&self, env: Env) {
        if let Some(mut token) = self.token() {
            token.close(env);
            self.is_running.store(false, Ordering::Release);
            token.strands.values().for_each(|strand| _ = strand.turn.notify_one());
            self.exit.notify_all();
        }
    }

    /// The token, for any thread; `None` before the JVM's start and after its exit.
    pub fn token(&self) -> Option<MutexGuard<'_, Token>> {
        let is_running = || self.is_running.load(Ordering::Acquire);
        is_running().then(|| self.token.lock()).filter(|_| is_running())
    }

    /// As `token`, after a pause that the JVM's exit cuts short.
    pub fn token_after(&self, pause: Duration) -> Option<MutexGuard<'_, Token>> {
        let mut token = self.token()?;
        self.exit.wait_for(&mut token, pause);
        self.is_running.load(Ordering::Acquire).then_some(token)
    }

    /// The token, if the current thread is scheduled.
    pub fn turn<'e>(&self, env: Env<'e>) -> Option<Turn<'_, 'e>> {
        let mut turn = Turn { me: SCHEDULED.get()?, token: self.token()?, env, scheduler: self };
        // Only a thread that comes back from outside the schedule can be without the token.
        turn.token.wake(env, turn.me);
        turn.resume();
        Some(turn)
    }

    /// As `turn`, for a call at which the thread may stop. These are counted, to tell them apart in the log.
    pub fn step<'e>(&self, env: Env<'e>) -> Option<Turn<'_, 'e>> {
        let mut turn = self.turn(env)?;
        turn.token.activity += 1;
        if UNOBSERVED.get() == 0 {
            *turn.token.steps.at(points(env)) += 1;
        }
        Some(turn)
    }

    pub fn set_unobserved(&self, env: Env, is_unobserved: bool) {
        if let Some(mut turn) = self.turn(env) {
            turn.token.strand(turn.me).is_unobserved = is_unobserved;
            turn.token.publish_holder(env);
        }
    }

    /// Schedules `child`, which `start` starts.
    pub fn fork(&self, env: Env, child: Object, start: impl FnOnce()) {
        let agent = agent();
        let Some(mut token) = self.token().filter(|_| !is_cleaner(env, child)) else { return start() };
        let id = agent.thread_numbers.assign(env, child);
        token.attach(env, id, child);
        drop(token);
        start();

        let failed = env.is_throwing();
        env.despite_exception(|| {
            if !failed && SCHEDULED.get().is_some() {
                agent.java().shim.emit_for_thread(env, Kind::Fork, id);
            }
            let Some(mut token) = self.token() else { return };
            if failed {
                token.remove(env, id);
                return;
            }
            if SCHEDULED.get().is_none() {
                let reason = format!("thread {id} was started from outside the program, as by a signal");
                agent.output.note(&Note::Inexact { point: points(env), reason });
            }
            if let Script::Record(policy) = &mut token.script {
                policy.note_fork(points(env));
            }
            token.wake(env, id);
            drop(token);
            if let Some(mut turn) = self.step(env) {
                turn.after_signal();
            }
        });
    }

    /// Holds a new thread until its first turn. Says whether it has begun as a scheduled thread.
    pub fn begin(&self, env: Env, thread: Object) -> bool {
        let Some(mut token) = self.token() else { return false };
        let returning = token
            .destroyer
            .filter(|&id| thread::current().id() == self.launcher && token.strand(id).thread.is_none());
        if let Some(id) = returning {
            token.attach(env, id, thread);
            token.publish_holder(env);
        }
        let Some(me) = token.find(env, thread) else { return false };
        SCHEDULED.set(Some(me));
        serial().hashes.seed_thread(env, me);
        token.strand(me).os_thread = Some(OsThread::current());
        // The destroyer goes on to wait inside the JVM.
        if returning.is_none() {
            Turn { token, me, env, scheduler: self }.resume();
        }
        returning.is_none()
    }

    /// Takes the current thread out of the schedule, after `last_words`.
    pub fn end(&self, env: Env, thread: Object, last_words: impl FnOnce()) {
        // The destroyer ends just before the JVM does, and keeps the token.
        if self.turn(env).is_none_or(|turn| turn.token.destroyer == Some(turn.me)) {
            return;
        }
        // The JVM is about to take this monitor unseen, to wake those who join. No stopped thread may have it.
        env.enter_monitor(thread);
        env.exit_monitor(thread);
        last_words();

        let Some(Turn { mut token, me, .. }) = self.step(env) else { return };
        SCHEDULED.set(None);
        token.review_monitors(|_| false);
        token.notify(env, thread, true, None);
        token.dying = token.remove(env, me);
        if me == MAIN {
            token.destroyer = Some(token.reserve("DestroyJavaVM", Block::Exit));
        }
        token.hand_over(env, Reason::Ended);
    }

    /// Runs a call that may block in the operating system, while other threads have their turns.
    pub fn outside<T>(&self, env: Env, call: impl FnOnce() -> T) -> T {
        let Some(mut turn) = (UNOBSERVED.get() == 0).then(|| self.step(env)).flatten() else { return call() };
        turn.give_up(Block::SystemCall, Reason::InSystemCall);
        drop(turn);
        let result = unscheduled(call);
        env.despite_exception(|| drop(self.turn(env)));
        result
    }

    /// Numbers the finalizer thread, at a moment that is the same in every run.
    pub fn reserve_finalizer_thread(&self) -> ThreadId {
        self.token.lock().reserve("Finalizer", Block::Collector)
    }

    /// Brings the finalizer thread into the schedule. Returns at its turn, or with `false` once the JVM exits.
    pub fn rejoin(&self, env: Env, me: ThreadId, thread: Object) -> bool {
        let Some(mut token) = self.token() else { return false };
        if token.strand(me).thread.is_none() {
            token.attach(env, me, thread);
            token.strand(me).os_thread = Some(OsThread::current());
        }
        drop(token);
        SCHEDULED.set(Some(me));
        self.set_unobserved(env, false);
        true
    }

    /// The finalizer thread is between objects. It keeps any turn that it has while it `has_more`.
    pub fn step_aside(&self, env: Env, me: ThreadId, has_more: bool) {
        let Some(token) = self.token().filter(|token| token.holder == Some(me)) else { return };
        let mut turn = Turn { token, me, env, scheduler: self };
        turn.token.strand(me).is_unobserved = true;
        turn.token.publish_holder(env);
        let here = turn.token.moment(env, Reason::Parked);
        let is_done = match &mut turn.token.script {
            Script::Record(_) => !has_more,
            Script::Replay(follower) => follower.expects(&here),
        };
        if is_done {
            turn.give_up(Block::Collector, Reason::Parked);
        }
    }

    /// Whether the current thread is in a class initialiser, where the JVM would block others unseen.
    fn is_initialising(&self) -> bool {
        let (jvmti, mut known) = (agent().jvmti, self.initialisers.lock());
        let mut is_initialiser =
            |method| *known.entry(method).or_insert_with(|| jvmti.method_name(method).0 == "<clinit>");
        jvmti.stack(None, FRAMES_SEARCHED).into_iter().any(&mut is_initialiser)
    }
}

impl Turn<'_, '_> {
    fn give_up(&mut self, block: Block, reason: Reason) {
        let (env, hotspot) = (self.env, agent().hotspot());
        self.token.review_monitors(|monitor| hotspot.holds_lock(env, monitor));
        self.token.set_block(self.me, block);
        self.token.hand_over(env, reason);
    }

    /// Stops until chosen again, which needs a wake-up or the passing of `timeout`.
    pub fn block(&mut self, block: Block, reason: Reason, timeout: Option<Duration>) {
        self.token.strand(self.me).deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.give_up(block, reason);
        self.resume();
    }

    /// Waits until this thread has the token, and may use it.
    fn resume(&mut self) {
        let (env, me) = (self.env, self.me);
        while self.token.holder != Some(me) {
            let turn = self.token.strand(me).turn.clone();
            if !self.scheduler.is_running.load(Ordering::Acquire) {
                MutexGuard::unlocked(&mut self.token, || agent().hotspot().block_for_good(env));
            }
            let strand = self.token.strand(me);
            match strand.deadline.filter(|_| !strand.is_ready) {
                Some(deadline) if deadline <= Instant::now() => self.token.wake(env, me),
                Some(deadline) => _ = turn.wait_until(&mut self.token, deadline),
                None => turn.wait(&mut self.token),
            }
        }
        if let Some(dying) = self.token.dying.take() {
            let since = Instant::now();
            // The launcher takes a thread id when it attaches again, so that must not race with the program.
            let is_attaching =
                |token: &mut Token| token.destroyer.is_some_and(|id| token.strand(id).thread.is_none());
            while agent().java().threads.is_alive(env, dying.get())
                || is_attaching(&mut self.token) && since.elapsed() < REATTACHMENT
            {
                MutexGuard::unlocked(&mut self.token, || {
                    excused(|| thread::sleep(Duration::from_micros(20)))
                });
            }
        }
    }

    /// Lets another thread run: if one is ready and `wanted` agrees, or in a replay, if the recording did.
    fn offer(&mut self, reason: Reason, wanted: impl FnOnce(&mut Self) -> bool) -> bool {
        let (env, hotspot) = (self.env, agent().hotspot());
        let here = self.token.moment(env, reason);
        let switches = match &mut self.token.script {
            // A replay's slice ends only where it must preempt, or has overrun.
            Script::Replay(follower) => reason == Reason::Preempted || follower.expects(&here),
            Script::Record(_) => {
                self.token.review_monitors(|monitor| hotspot.holds_lock(env, monitor));
                !self.token.ready.is_empty() && wanted(self)
            }
        };
        if switches {
            if let Script::Record(policy) = &mut self.token.script {
                policy.note_switch();
            }
            self.block(Block::Nothing, reason, None);
        }
        switches
    }

    /// The slice has ended.
    pub fn preempt(&mut self) {
        let overtime = std::mem::take(&mut self.token.overtime);
        let mut is_put_off = false;
        let switched = self.offer(Reason::Preempted, |turn| {
            is_put_off = overtime < PATIENCE && turn.scheduler.is_initialising();
            !is_put_off
        });
        let token = &mut *self.token;
        let is_in_the_way =
            overtime < PATIENCE && token.ready.is_empty() && token.wanted_monitors().next().is_some();
        let (false, Script::Record(policy)) = (switched, &mut token.script) else { return };
        if is_put_off || is_in_the_way {
            // Looks again soon, to catch the thread outside its initialiser or monitor.
            token.overtime = overtime * 2 + policy.brief_slice();
            set_limit(self.env, points(self.env) + token.overtime);
        } else {
            // Slices grow when the only rival sleeps, too.
            policy.note_switch();
            token.renew_slice(self.env);
        }
    }

    /// `Thread.yield`, which a thread that spins inside the JDK relies on.
    pub fn yield_now(&mut self) {
        let switched = self.offer(Reason::Yielded, |_| true);
        let is_in_the_way = self.token.wanted_monitors().next().is_some();
        if let (false, true, Script::Record(policy)) = (switched, is_in_the_way, &mut self.token.script) {
            shorten_slice(self.env, policy.brief_slice());
        }
    }

    /// A chance to switch, after starting or waking another thread. The JDK's code has no points of its own.
    pub fn after_signal(&mut self) {
        if UNOBSERVED.get() == 0 {
            self.offer(Reason::Yielded, |turn| {
                let Script::Record(policy) = &mut turn.token.script else { return false };
                policy.yields_after_signal() && !turn.scheduler.is_initialising()
            });
        }
    }
}

/// A `Cleaner`'s thread runs when the collector pleases, so like the finalizer's it is left unscheduled.
fn is_cleaner(env: Env, thread: Object) -> bool {
    let jvmti = agent().jvmti;
    jvmti.class_name(env.class_of(thread)) == "jdk/internal/misc/InnocuousThread"
        && jvmti.thread_info(env, thread).is_some_and(|(name, _)| name.contains("Cleaner"))
}
