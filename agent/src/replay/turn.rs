//! What the thread that holds the token can do with it.

use std::thread;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use wiretap_history::{Reason, ThreadId};

use super::policy::Cause;
use super::script::Script;
use super::strand::Block;
use super::token::{Token, set_limit, shorten_slice};
use super::{UNOBSERVED, excused, points, serial};
use crate::agent;
use crate::jvm::Env;

/// How long a launcher gets to attach again after `main`. One that embeds the JVM may never do so.
const REATTACHMENT: Duration = Duration::from_secs(2);

/// The longest extension of a slice. A class initialiser that outlasts it is probably spinning.
const PATIENCE: u64 = 25_000_000;
const BETWEEN_LOOKS_FOR_THE_CUT: u64 = 100_000;
const FRAMES_SEARCHED: usize = 4096;
const METHODS_REMEMBERED: usize = 8192;

/// The holder's access to the token.
pub struct Turn<'s, 'e> {
    pub token: MutexGuard<'s, Token>,
    pub me: ThreadId,
    pub env: Env<'e>,
}

impl Turn<'_, '_> {
    /// Hands the token on, without waiting to get it back.
    pub fn give_up(&mut self, block: Block, reason: Reason) {
        let (env, hotspot) = (self.env, agent().hotspot());
        self.token.review_monitors(|monitor| hotspot.holds_lock(env, monitor));
        self.token.set_block(self.me, block);
        self.token.hand_over(env, reason);
    }

    /// Whether this is a replay whose recording handed over just now, and for this reason.
    pub fn is_expected(&mut self, reason: Reason) -> bool {
        let here = self.token.moment(self.env, reason);
        match &mut self.token.script {
            Script::Record(_) => false,
            Script::Replay(follower) => follower.expects(&here),
        }
    }

    /// Stops until chosen again, which needs a wake-up or the passing of `timeout`.
    pub fn block(&mut self, block: Block, reason: Reason, timeout: Option<Duration>) {
        self.token.set_timeout(self.me, timeout);
        self.give_up(block, reason);
        self.resume();
    }

    /// Waits until this thread has the token, and may use it.
    pub fn resume(&mut self) {
        let (env, me) = (self.env, self.me);
        while self.token.holder != Some(me) {
            let turn = self.token.strand(me).turn.clone();
            if !serial().scheduler.is_running() {
                MutexGuard::unlocked(&mut self.token, || agent().hotspot().block_for_good(env));
            }
            match self.token.alarm(me) {
                Some(alarm) if alarm <= Instant::now() => self.token.ring(env, me),
                Some(alarm) => _ = turn.wait_until(&mut self.token, alarm),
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

    /// Lets another thread run: if the policy chooses one and `allowed` agrees, or in a replay, if the recording did.
    fn offer(&mut self, cause: Cause, allowed: impl FnOnce(&mut Self) -> bool) -> bool {
        let (env, hotspot) = (self.env, agent().hotspot());
        let reason = if cause == Cause::SliceEnded { Reason::Preempted } else { Reason::Yielded };
        let here = self.token.moment(env, reason);
        let is_deadlocked = self.token.is_deadlocked;
        let switches = match &mut self.token.script {
            // A replay's slice ends only where it must preempt, or has overrun.
            Script::Replay(follower) => reason == Reason::Preempted || follower.expects(&here),
            Script::Record(_) if is_deadlocked => true,
            Script::Record(_) => {
                self.token.review_monitors(|monitor| hotspot.holds_lock(env, monitor));
                self.token.pass_time(here.point, Duration::ZERO);
                let next = self.token.consult(env, here, cause).filter(|_| allowed(self));
                self.token.successor = next.map(|next| (next, cause));
                next.is_some()
            }
        };
        if switches {
            self.block(Block::Nothing, reason, None);
        }
        switches
    }

    /// The slice has ended.
    pub fn preempt(&mut self) {
        let point = points(self.env);
        if let Script::Replay(follower) = &mut self.token.script
            && point < follower.limit(point)
        {
            // The debugger's stop ended it, and is the caller's business.
            return;
        }
        if self.token.script.is_cut_here() && !serial().inputs.is_used_up() {
            return set_limit(self.env, point + BETWEEN_LOOKS_FOR_THE_CUT);
        }
        let overtime = std::mem::take(&mut self.token.overtime);
        let mut is_put_off = false;
        let switched = self.offer(Cause::SliceEnded, |turn| {
            is_put_off = overtime < PATIENCE && turn.is_initialising();
            !is_put_off
        });
        let token = &mut *self.token;
        let is_in_the_way =
            overtime < PATIENCE && token.ready.is_empty() && token.wanted_monitors().next().is_some();
        let (false, Script::Record(policy)) = (switched, &mut token.script) else { return };
        let brief = (is_put_off || is_in_the_way).then(|| policy.brief_slice()).flatten();
        if let Some(brief) = brief.or(is_put_off.then_some(1)) {
            // Looks again soon, to catch the thread outside its initialiser or monitor.
            token.overtime = overtime * 2 + brief;
            set_limit(self.env, points(self.env) + token.overtime);
        } else {
            policy.note_renewal();
            token.renew_slice(self.env);
        }
    }

    /// `Thread.yield`, which a thread that spins inside the JDK relies on.
    pub fn yield_now(&mut self) {
        let switched = self.offer(Cause::Yielded, |_| true);
        let is_in_the_way = self.token.wanted_monitors().next().is_some();
        if let (false, true, Script::Record(policy)) = (switched, is_in_the_way, &mut self.token.script)
            && let Some(brief) = policy.brief_slice()
        {
            shorten_slice(self.env, brief);
        }
    }

    /// A chance to switch, after starting or waking another thread. The JDK's code has no points of its own.
    pub fn after_signal(&mut self) {
        if UNOBSERVED.get() == 0 {
            self.offer(Cause::Signalled, |turn| !turn.is_initialising());
        }
    }

    /// Whether this thread is in a class initialiser, where the JVM would block others unseen.
    fn is_initialising(&mut self) -> bool {
        let (jvmti, known) = (agent().jvmti, &mut self.token.initialisers);
        // The methods of unloaded classes would pile up.
        if known.len() > METHODS_REMEMBERED {
            known.clear();
        }
        let is_initialiser =
            |method| *known.entry(method).or_insert_with(|| jvmti.method_name(method).0 == "<clinit>");
        jvmti.stack(None, FRAMES_SEARCHED).into_iter().any(is_initialiser)
    }
}
