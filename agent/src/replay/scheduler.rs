//! Runs one thread at a time.
//!
//! One thread holds a token. It gives the token up when it blocks, or at a preemption point once its slice
//! has ended, and each hand-over is logged. Data races and all of `java.util.concurrent` then replay with
//! no further help.
//!
//! A stopped thread waits here, in native code, so the JVM's safepoints go on without it. The JVM's own
//! threads, but for the finalizer's, are not scheduled: they block for real, and may wake scheduled threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use wiretap_history::{Kind, Note, Reason, ScheduleWriter, ThreadId};

use super::rules::Rules;
use super::script::Script;
use super::strand::Block;
use super::token::Token;
use super::turn::Turn;
use super::{SCHEDULED, UNOBSERVED, exploring, points, references, serial, time, unscheduled};
use crate::agent;
use crate::jvm::{Env, Object};
use crate::platform::OsThread;

const MAIN: ThreadId = 0;

pub struct Scheduler {
    token: Mutex<Token>,
    /// From the JVM's start to its exit.
    is_running: AtomicBool,
    exit: Condvar,
    /// Where visitors wait for each other.
    pub(super) door: Condvar,
    launcher: thread::ThreadId,
}

impl Scheduler {
    pub fn new(rules: Rules, journal: Option<ScheduleWriter>) -> Scheduler {
        Scheduler {
            token: Mutex::new(Token::new(rules, journal)),
            is_running: AtomicBool::new(false),
            exit: Condvar::new(),
            door: Condvar::new(),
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
            self.door.notify_all();
        }
    }

    /// The token, for any thread; `None` before the JVM's start and after its exit.
    pub fn token(&self) -> Option<MutexGuard<'_, Token>> {
        self.is_running().then(|| self.token.lock()).filter(|_| self.is_running())
    }

    pub fn is_running(&self) -> bool {
        self.is_running.load(Ordering::Acquire)
    }

    /// As `token`, after a pause that the JVM's exit cuts short.
    pub fn token_after(&self, pause: Duration) -> Option<MutexGuard<'_, Token>> {
        let mut token = self.token()?;
        self.exit.wait_for(&mut token, pause);
        self.is_running().then_some(token)
    }

    /// The token, if the current thread is scheduled.
    pub fn turn<'e>(&self, env: Env<'e>) -> Option<Turn<'_, 'e>> {
        let mut turn = Turn { me: SCHEDULED.get()?, token: self.token()?, env };
        // Only a thread that comes back from outside the schedule can be without the token.
        turn.token.wake(env, turn.me);
        turn.resume();
        Some(turn)
    }

    /// As `turn`, and before the JVM's start and after its exit too.
    pub fn token_at_any_time(&self, env: Env) -> MutexGuard<'_, Token> {
        self.turn(env).map_or_else(|| self.token.lock(), |turn| turn.token)
    }

    /// As `turn`, for a call at which the thread may stop. These are counted, to tell them apart in the log.
    pub fn step<'e>(&self, env: Env<'e>) -> Option<Turn<'_, 'e>> {
        let mut turn = self.turn(env)?;
        turn.token.activity += 1;
        if UNOBSERVED.get() == 0 {
            *turn.token.steps.at(points(env)) += 1;
            turn.token.charge(env, time::SCHEDULING);
        }
        Some(turn)
    }

    /// Sets the end of the current slice anew, after `debug::next_stop` has changed.
    pub fn renew_slice(&self, env: Env) {
        if let Some(mut turn) = self.turn(env) {
            turn.token.renew_slice(env);
        }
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
        token.strand(id).is_runners = token.time.is_some() && exploring::is_in_test_runner(env);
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
                let reason = format!("thread {id} was started from outside the program");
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
            Turn { token, me, env }.resume();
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

    /// Runs a call that may block in the operating system, in every run, while other threads have their turns.
    pub fn outside<T>(&self, env: Env, call: impl FnOnce() -> T) -> T {
        self.leave_for(env, (UNOBSERVED.get() == 0).then(|| self.step(env)).flatten(), call)
    }

    /// As `outside`, for a call that only a recording makes. Its replay calls `follow_absence` instead.
    pub fn absent<T>(&self, env: Env, call: impl FnOnce() -> T) -> T {
        self.leave_for(env, self.turn(env), call)
    }

    fn leave_for<T>(&self, env: Env, turn: Option<Turn>, call: impl FnOnce() -> T) -> T {
        let Some(mut turn) = turn else { return call() };
        turn.give_up(Block::SystemCall, Reason::InSystemCall);
        drop(turn);
        let result = unscheduled(call);
        // The JVM's exit may have come meanwhile, and the log has then ended.
        if env.despite_exception(|| self.turn(env).is_none()) {
            agent().hotspot().block_for_good(env);
        }
        result
    }

    /// Hands over if the recording did so during the call that is about to be served.
    pub fn follow_absence(&self, env: Env) {
        let Some(mut turn) = self.turn(env) else { return };
        while let Some(reason) =
            [Reason::InSystemCall, Reason::Stalled].into_iter().find(|&r| turn.is_expected(r))
        {
            turn.block(Block::SystemCall, reason, None);
        }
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
        let mut turn = Turn { token, me, env };
        turn.token.strand(me).is_unobserved = true;
        turn.token.publish_holder(env);
        if turn.is_expected(Reason::Parked) || !has_more && !serial().is_replay() {
            turn.give_up(Block::Collector, Reason::Parked);
        }
    }
}

/// The thread of one of the JDK's own cleaners runs when the collector pleases, and is left unscheduled.
fn is_cleaner(env: Env, thread: Object) -> bool {
    let jvmti = agent().jvmti;
    !references::starts_tracked_cleaner()
        && jvmti.class_name(env.class_of(thread)) == "jdk/internal/misc/InnocuousThread"
        && jvmti.thread_info(env, thread).is_some_and(|(name, _)| name.contains("Cleaner"))
}
