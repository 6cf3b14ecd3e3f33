//! What a recording offers its policy, and what it does with the answer.

use std::borrow::Cow;
use std::time::Duration;

use wiretap_explore::Remark;
use wiretap_history::{HandOver, Reason, ThreadId};

use super::deadlock;
use super::policy::{Cause, Choice};
use super::script::Script;
use super::strand::{Block, Strand};
use super::token::Token;
use crate::agent;
use crate::jvm::Env;

impl Token {
    /// In a recording, the policy's choice of the next thread.
    pub fn consult(&mut self, env: Env, here: HandOver, cause: Cause) -> Option<ThreadId> {
        let (sleepers, is_watched) = (self.early_risers(), self.is_watched());
        let ready = match cause {
            Cause::SliceEnded | Cause::Signalled if self.time.is_some() => {
                Cow::Owned(self.rivals().collect())
            }
            _ => Cow::Borrowed(&self.ready[..]),
        };
        let Script::Record(policy) = &mut self.script else { return None };
        let has_choice = cause == Cause::Blocked || !ready.is_empty() || !sleepers.is_empty() || is_watched;
        has_choice.then(|| policy.choose(&Choice { env, here, cause, ready: &ready, sleepers: &sleepers }))?
    }

    /// The ready threads for which the holder may be preempted. A search is not spent on a test runner's own.
    fn rivals(&self) -> impl Iterator<Item = ThreadId> {
        let spares_runner = self.is_holder_runners() || self.is_testing();
        self.ready.iter().copied().filter(move |id| !(spares_runner && self.strands[id].is_runners))
    }

    fn is_holder_runners(&self) -> bool {
        self.holder.and_then(|id| self.strands.get(&id)).is_some_and(|holder| holder.is_runners)
    }

    /// Whether the holder's slice is for the policy to end.
    pub fn has_rival(&self) -> bool {
        self.rivals().next().is_some()
            || self.wanted_monitors().next().is_some()
            || match self.time {
                None => self.strands.values().any(Strand::wakes_by_itself),
                Some(_) => self.is_watched() || !self.early_risers().is_empty(),
            }
    }

    /// The sleepers that the policy may choose, if some other thread can run.
    fn early_risers(&self) -> Vec<ThreadId> {
        let is_busy = !self.ready.is_empty()
            || self
                .holder
                .and_then(|id| self.strands.get(&id))
                .is_some_and(|holder| matches!(holder.block, Block::Nothing));
        match &self.script {
            Script::Record(policy) if is_busy && policy.may_wake_early() => self.sleepers(),
            _ => Vec::new(),
        }
    }

    /// Whether the policy wants to see the holder's points, as long as the program has another thread.
    fn is_watched(&self) -> bool {
        let mut threads =
            self.strands.values().filter(|strand| strand.thread.is_some() && !strand.is_runners);
        matches!(&self.script, Script::Record(policy) if policy.is_watchful())
            && !self.is_holder_runners()
            && threads.nth(1).is_some()
    }

    /// In a recording, completes a hand-over. `destined` is a successor that is not the policy's to choose.
    pub fn choose_next(&mut self, env: Env, entry: &mut HandOver, destined: Option<ThreadId>) {
        let chosen = self.successor.take();
        if entry.reason == Reason::Contended && self.stops_at_deadlock {
            self.is_deadlocked |= deadlock::holder_closes_cycle(self);
        }
        if self.is_deadlocked || entry.reason == Reason::Exited {
            return;
        }
        if chosen.is_none() && destined.is_none() {
            self.pass_time(entry.point, Duration::ZERO);
            self.pass_idle_time();
        }
        let cause = chosen.map_or(Cause::Blocked, |(_, cause)| cause);
        entry.next = destined.or(chosen.map(|(next, _)| next)).or_else(|| self.consult(env, *entry, cause));
        let is_asleep =
            |id: &ThreadId| matches!(self.strands[id], Strand { block: Block::Sleep, is_ready: false, .. });
        let woken = entry.next.filter(is_asleep);
        woken.inspect(|&id| self.end_sleep_early(id));
        if let Some(reporter) = &mut self.reporter {
            reporter.note_hand_over(
                env,
                entry,
                cause,
                woken.and_then(|id| Some((id, self.strands[&id].thread()?))),
            );
        }
    }

    /// Tells a search how much room this run had for other schedules.
    pub fn report_survey(&mut self) {
        if let Script::Record(policy) = &self.script
            && let Some(mut survey) = policy.survey()
        {
            survey.extent.leeway = self.safe_leeway();
            agent().output.note(&Remark::Surveyed(survey).to_note());
        }
    }
}
