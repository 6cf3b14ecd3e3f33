//! The time of an explored run, which depends on neither the machine's load nor the schedule's unfairness.
//!
//! It is the time of a machine with a processor for each thread. A thread's work takes time, and the clock is
//! never ahead of the work of a thread that could run. So holding a thread back stops the clock, and no time-out
//! comes of it. When all threads wait, the clock skips to the first deadline, unless the outside world may yet
//! answer: then time passes as it really does.
//!
//! A sleep may still end early, as if the other threads had stalled. The program's clock then leaps by the rest of
//! that sleep, and the deadlines of its timed waits move with it.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use wiretap_explore::{Extent, Guide};
use wiretap_history::{TestState, ThreadId};

use super::strand::{Block, Strand};
use super::token::Token;
use super::{SCHEDULED, is_observed, points, serial};
use crate::agent;
use crate::jvm::{Env, NativeCall};

/// What work takes, besides a nanosecond for each point.
const READING: Duration = Duration::from_nanos(100);
pub const SCHEDULING: Duration = Duration::from_micros(1);

/// A longer time-out is a way of saying "never".
const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);
/// How long the JVM's threads may take to deliver what a collection has cleared.
const AFTER_COLLECTION: Duration = Duration::from_millis(200);

pub struct VirtualTime {
    /// The clock by which deadlines are set. It starts as the real one.
    now: Instant,
    began: Instant,
    /// `began`, as time since 1970.
    date: Duration,
    /// What `System.nanoTime` gives at `began`. It follows from the seed, and `new Random()` follows from it.
    origin: Duration,
    /// How far the program's clock is ahead of `now`.
    lead: Duration,
    hides_early_ends: bool,
    /// The count of points up to which work has been charged.
    charged: u64,
    /// The strands that may have a deadline.
    timed: Vec<ThreadId>,
    /// Really since when no thread has been ready.
    idle_since: Option<Instant>,
    /// Really until when nothing is skipped.
    no_skip_until: Instant,
    tests_running: u32,
    leeway: Duration,
    /// What this run shows that the leeway of later ones should be.
    safe_leeway: Duration,
}

impl VirtualTime {
    pub fn new(guide: &Guide, seed: u64) -> VirtualTime {
        let now = Instant::now();
        VirtualTime {
            now,
            began: now,
            date: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default(),
            origin: Duration::from_nanos(super::hashes::mix(seed, 1) >> 16),
            lead: Duration::ZERO,
            hides_early_ends: guide.hides_early_ends,
            charged: 0,
            timed: Vec::new(),
            idle_since: None,
            no_skip_until: now,
            tests_running: 0,
            leeway: guide.extent.leeway,
            safe_leeway: Extent::NONE.leeway,
        }
    }

    fn elapsed(&self) -> Duration {
        self.now - self.began + self.lead
    }

    /// While a test runs, the threads with which its runner talks to a build tool can do nothing for it.
    fn ignores(&self, strand: &Strand) -> bool {
        strand.is_runners && self.tests_running > 0
    }
}

impl Token {
    pub fn set_timeout(&mut self, id: ThreadId, timeout: Option<Duration>) {
        let deadline = match &mut self.time {
            None => timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            Some(time) => timeout.filter(|&timeout| timeout < FOREVER).map(|timeout| {
                time.timed.retain(|&other| other != id);
                time.timed.push(id);
                time.now + timeout
            }),
        };
        let strand = self.strand(id);
        (strand.deadline, strand.timeout) = (deadline, timeout.unwrap_or_default());
    }

    /// The strands that wait for a deadline of virtual time, with those deadlines.
    fn timers(&self) -> impl Iterator<Item = (Instant, ThreadId)> {
        let timer = |time: &VirtualTime, id| {
            let strand = self.strands.get(&id).filter(|strand| !strand.is_ready && !time.ignores(strand))?;
            Some((strand.deadline?, id))
        };
        self.time.iter().flat_map(move |time| time.timed.iter().filter_map(move |&id| timer(time, id)))
    }

    /// Whether a strand can become ready with no other's help, and matters if it does.
    pub fn may_wake(&self, strand: &Strand) -> bool {
        strand.wakes_by_itself() && self.time.as_ref().is_none_or(|time| !time.ignores(strand))
    }

    pub fn is_testing(&self) -> bool {
        self.time.as_ref().is_some_and(|time| time.tests_running > 0)
    }

    /// Charges the holder for its points and for `more`, and readies the threads whose time has come.
    pub fn pass_time(&mut self, point: u64, more: Duration) {
        let Some(time) = &mut self.time else { return };
        let work =
            Duration::from_nanos(point.saturating_sub(std::mem::replace(&mut time.charged, point))) + more;
        let Some(holder) = self.holder.and_then(|id| self.strands.get_mut(&id)) else { return };
        let reached = holder.worked_until.map_or(time.now, |until| until.max(time.now)) + work;
        holder.worked_until = Some(reached);
        let rivals = self.ready.iter().map(|id| &self.strands[id]).filter(|strand| !time.ignores(strand));
        let slowest =
            rivals.map(|strand| strand.worked_until.unwrap_or(time.now)).fold(reached, Instant::min);
        self.advance_to(slowest);
    }

    /// As `pass_time`, in the middle of a slice.
    pub fn charge(&mut self, env: Env, work: Duration) {
        let rivals = self.ready.len();
        if self.time.is_some() {
            self.pass_time(points(env), work);
        }
        if self.ready.len() > rivals {
            self.make_room(env);
        }
    }

    /// Moves the clock, though only as far as the first deadline: from there that thread holds it back.
    fn advance_to(&mut self, moment: Instant) {
        let first = self.timers().map(|(deadline, _)| deadline).min();
        let Some(time) = &mut self.time else { return };
        time.now = time.now.max(first.map_or(moment, |first| first.min(moment)));
        let now = time.now;
        if first.is_some_and(|first| first <= now) {
            let due: Vec<_> = self.timers().filter(|&(deadline, _)| deadline <= now).collect();
            for (_, id) in due {
                if !matches!(self.strands[&id].block, Block::Sleep) {
                    self.note_outlasted(id);
                }
                self.set_ready(id, true);
            }
        }
        if let Some(time) = &mut self.time {
            time.timed.retain(|id| self.strands.get(id).is_some_and(|strand| strand.deadline.is_some()));
        }
    }

    /// A timed wait has run out, or a sleep was cut short. Sleeps of that length are then meant to be long.
    pub fn note_outlasted(&mut self, id: ThreadId) {
        let strand = &self.strands[&id];
        if let Some(time) = self.time.as_mut().filter(|_| !strand.is_runners) {
            time.safe_leeway = time.safe_leeway.min(strand.timeout);
        }
    }

    /// The leeway for later runs, as this one ends.
    pub fn safe_leeway(&mut self) -> Duration {
        let unfinished = |&(_, id): &(Instant, ThreadId)| matches!(self.strands[&id].block, Block::Sleep);
        for (_, id) in self.timers().filter(unfinished).collect::<Vec<_>>() {
            self.note_outlasted(id);
        }
        self.time.as_ref().map_or(Duration::ZERO, |time| time.safe_leeway)
    }

    /// Whether the JVM's threads may be about to deliver what a collection has cleared.
    pub fn awaits_collector(&self) -> bool {
        self.time.as_ref().is_some_and(|time| Instant::now() < time.no_skip_until)
    }

    /// Lets time pass while no thread runs.
    pub fn pass_idle_time(&mut self) {
        let may_skip = !self.awaits_collector();
        let Some(time) = &mut self.time else { return };
        let now = time.now;
        if let Some(since) = time.idle_since.take() {
            self.advance_to(now + since.elapsed());
        }
        let is_outside = |strand: &Strand| {
            matches!(strand.block, Block::SystemCall | Block::Stalled { .. }) && self.may_wake(strand)
        };
        if self.ready.is_empty()
            && may_skip
            && let Some((first, _)) = self.timers().min()
            && !self.strands.values().any(is_outside)
        {
            self.advance_to(first);
        }
    }

    /// No thread is ready, so time passes as it really does.
    pub fn begin_idling(&mut self) {
        let first = self.timers().min();
        if let Some(time) = &mut self.time {
            time.idle_since = Some(Instant::now());
            first.inspect(|(_, id)| _ = self.strands[id].turn.notify_one());
        }
    }

    /// Really when a blocked strand must call `ring`.
    pub fn alarm(&self, id: ThreadId) -> Option<Instant> {
        let Some(time) = &self.time else {
            return self.strands.get(&id).filter(|strand| !strand.is_ready)?.deadline;
        };
        let since = time.idle_since?;
        let (deadline, _) = self.timers().min().filter(|&(_, first)| first == id)?;
        let alarm = since + (deadline - time.now);
        Some(if time.no_skip_until > since { alarm.min(time.no_skip_until) } else { alarm })
    }

    pub fn ring(&mut self, env: Env, id: ThreadId) {
        if self.time.is_none() {
            return self.wake(env, id);
        }
        self.pass_idle_time();
        match self.ready.first() {
            Some(&due) => self.wake(env, due),
            None => self.begin_idling(),
        }
    }

    /// How many points the holder may pass before a deadline does.
    pub fn points_until_deadline(&self) -> u64 {
        let first = self.time.as_ref().zip(self.timers().min());
        first.map_or(u64::MAX, |(time, (deadline, _))| {
            // While others hold the clock back, it is for the policy to look again.
            let shortest = if self.ready.is_empty() { 1 } else { 100_000 };
            ((deadline - time.now).as_nanos() as u64).max(shortest)
        })
    }

    /// The strands whose sleep may end early.
    pub fn sleepers(&self) -> Vec<ThreadId> {
        let leeway = self.time.as_ref().map_or(Duration::ZERO, |time| time.leeway);
        let may_end = |id: &ThreadId| {
            let strand = &self.strands[id];
            matches!(strand.block, Block::Sleep) && strand.timeout < leeway && !strand.is_suspended
        };
        self.timers().map(|(_, id)| id).filter(may_end).collect()
    }

    pub fn end_sleep_early(&mut self, id: ThreadId) {
        if let (Some(time), Some(deadline)) = (&mut self.time, self.strands[&id].deadline)
            && !time.hides_early_ends
        {
            time.lead += deadline - time.now;
        }
    }

    /// The time since 1970, as the program sees it.
    pub fn date(&self) -> Duration {
        let real = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.time.as_ref().map_or_else(real, |time| time.date + time.elapsed())
    }
}

/// What a thread sees of virtual time.
pub struct Reading {
    pub monotonic: Duration,
    pub date: Duration,
}

/// `None` if the current thread lives in real time.
pub fn read(env: Env) -> Option<Reading> {
    let serial = Some(serial()).filter(|serial| serial.has_virtual_time && SCHEDULED.get().is_some())?;
    let mut token = serial.scheduler.token_at_any_time(env);
    if is_observed() {
        token.charge(env, READING);
        // No two readings are the same, as on a real machine.
        token.time.as_mut()?.lead += Duration::from_nanos(1);
    }
    let time = token.time.as_ref()?;
    Some(Reading { monotonic: time.origin + time.elapsed(), date: token.date() })
}

/// Wraps `Runtime.gc`.
pub fn collect(call: &NativeCall) -> i64 {
    call.proceed();
    if let Some(time) = serial().scheduler.token().as_mut().and_then(|token| token.time.as_mut()) {
        time.no_skip_until = Instant::now() + AFTER_COLLECTION;
    }
    0
}

/// Runs when a test framework reports on a test.
pub fn test_reported(env: Env, state: TestState) {
    let serial = agent().serial.as_ref().filter(|serial| serial.has_virtual_time);
    let Some(mut turn) = serial.and_then(|serial| serial.scheduler.turn(env)) else { return };
    turn.token.strand(turn.me).is_runners = false;
    if let Some(time) = &mut turn.token.time {
        time.tests_running =
            time.tests_running.saturating_add_signed(if state == TestState::Started { 1 } else { -1 });
    }
}
