//! Lends the JVM's own threads a place in the schedule, one at a time, for `arrivals`.

use wiretap_history::{Reason, ThreadId};

use super::scheduler::Scheduler;
use super::strand::{Block, Strand};
use super::token::{Token, shorten_slice};
use super::turn::Turn;
use super::{SCHEDULED, serial};
use crate::agent;
use crate::jvm::Env;
use crate::platform::OsThread;

/// The visitors' number until their first turn. Only then is the next free one the same in every run.
pub const UNNUMBERED: ThreadId = ThreadId::MAX - 1;

pub const VISITORS: &str = "Arrivals";

impl Token {
    /// The visitors' number, which they get now if they have none.
    pub fn number_visitor(&mut self) -> ThreadId {
        if self.visitor == UNNUMBERED {
            let number = agent().thread_numbers.assign_unseen(VISITORS);
            let strand = self.strands.remove(&UNNUMBERED).unwrap_or_default();
            self.strands.insert(number, strand);
            let mentions = self.ready.iter_mut().chain(self.by_java_id.values_mut());
            mentions.filter(|id| **id == UNNUMBERED).for_each(|id| *id = number);
            self.visitor = number;
        }
        self.visitor
    }

    pub fn has_waiting_visitor(&self) -> bool {
        self.strands[&self.visitor].is_ready
    }
}

pub fn vacant_strand() -> Strand {
    Strand { is_daemon: true, block: Block::Away, ..Strand::default() }
}

impl Scheduler {
    /// Waits until the current thread has a turn as the visitor. Returns `false` if the JVM exits first.
    pub fn arrive(&self, env: Env) -> bool {
        let (Some(mut token), Some(thread)) = (self.token(), agent().jvmti.current_thread(env)) else {
            return false;
        };
        self.door.wait_while(&mut token, |token| {
            self.is_running() && token.strands[&token.visitor].thread.is_some()
        });
        if !self.is_running() {
            return false;
        }
        let visitor = token.visitor;
        token.attach(env, visitor, thread);
        token.strand(visitor).os_thread = Some(OsThread::current());
        let turn = token.strand(visitor).turn.clone();
        if !serial().is_replay() {
            // Until its references are delivered, a replay needs more memory than its recording.
            shorten_slice(env, 1);
            token.wake(env, visitor);
        }
        turn.wait_while(&mut token, |token| self.is_running() && token.holder != Some(token.visitor));
        if !self.is_running() {
            return false;
        }
        let me = token.visitor;
        SCHEDULED.set(Some(me));
        serial().hashes.seed_thread(env, me);
        token.publish_holder(env);
        Turn { token, me, env }.resume();
        true
    }

    /// Ends the current thread's visit.
    pub fn depart(&self, env: Env) {
        if let Some(mut turn) = self.step(env) {
            let me = turn.me;
            turn.token.detach(env, me);
            turn.token.strand(me).os_thread = None;
            turn.give_up(Block::Away, Reason::Parked);
            self.door.notify_one();
        }
        SCHEDULED.set(None);
    }
}
