//! Makes the program's weak, soft and phantom references clear at the same moments in a replay.
//!
//! Each gets a numbered *ticket* in place of its queue, which counts the program's looks at it. When the collector
//! clears a reference, a recording logs how many looks found its object, and the reference reaches its queue as an
//! arrival. A replay keeps the object alive for that many looks, and clears the reference itself.
//!
//! Most of the JDK's own references have no tickets: which of those are made depends on when classes load.
//! `wiretaps/references.rs` lists the classes whose references do.

use std::cell::Cell;
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::{History, Source};

use super::{arrivals, divergence, serial};
use crate::agent;
use crate::jvm::{Env, Field, Global, Method, NativeCall, Object};

/// Ends the references of one arrival.
const NO_MORE: i64 = 0;

#[derive(Default)]
pub struct References {
    /// In a recording, the tickets of the references that have been cleared since the last arrival.
    collected: Mutex<Vec<Global>>,
    /// In a replay, what is to become of each reference that the recording's collector cleared.
    plans: OnceLock<Mutex<FxHashMap<i64, Plan>>>,
}

struct Plan {
    looks: i64,
    ticket: Option<Global>,
}

/// The members of `WiretapTicket`, and the field of `Reference`, that the agent uses.
pub struct Tickets {
    number: Field<i64>,
    looks: Field<i64>,
    deliver: Method,
    referent: Field<Global>,
}

impl Tickets {
    pub fn find(env: Env, class: Object, is_replay: bool) -> Option<Tickets> {
        env.static_field::<u8>(class, c"isReplay", c"Z")?.set(env, is_replay.into());
        Some(Tickets {
            number: env.field(class, c"number", c"J")?,
            looks: env.field(class, c"looks", c"J")?,
            deliver: env.method(class, c"deliver", c"()Z")?,
            referent: env.field(
                env.find_class(c"java/lang/ref/Reference")?,
                c"referent",
                c"Ljava/lang/Object;",
            )?,
        })
    }
}

fn tickets() -> &'static Tickets {
    agent().java().shim.tickets.as_ref().expect("only tickets call this")
}

thread_local! {
    static HAS_MADE_CLEANER: Cell<bool> = const { Cell::new(false) };
}

impl References {
    pub fn has_collected(&self) -> bool {
        !self.collected.lock().is_empty()
    }

    fn plans(&self) -> &Mutex<FxHashMap<i64, Plan>> {
        self.plans.get_or_init(|| {
            let history = &serial().recorded.as_ref().expect("only a replay has plans").history;
            Mutex::new(read_plans(history).unwrap_or_else(|error| divergence::unreadable(error)))
        })
    }

    /// Puts the cleared references into their queues. The current thread is visiting.
    pub fn deliver(&self, env: Env) {
        let (tickets, inputs) = (tickets(), &serial().inputs);
        let mut collected = std::mem::take(&mut *self.collected.lock()).into_iter();
        loop {
            let real = collected.next();
            let field =
                |field: &Field<i64>| real.as_ref().map_or(NO_MORE, |ticket| field.get(env, ticket.get()));
            let number = inputs.serve(env, Source::ClearedReference, field(&tickets.number));
            if number == NO_MORE {
                return;
            }
            inputs.serve(env, Source::Looks, field(&tickets.looks));
            let Some(ticket) = real.or_else(|| self.plans().lock().remove(&number)?.ticket) else {
                divergence::diverged(
                    env,
                    &format!("reference {number} to be cleared"),
                    "that it was never made",
                );
            };
            env.call_boolean(ticket.get(), tickets.deliver, []);
        }
    }
}

/// A reference is logged twice if the program finds it cleared before it reaches its queue. The first count holds.
fn read_plans(history: &History) -> Result<FxHashMap<i64, Plan>, wiretap_history::Error> {
    let (mut plans, mut inputs, mut number) = (FxHashMap::default(), history.inputs(), NO_MORE);
    while let Some(input) = inputs.next()? {
        match input.source {
            Source::ClearedReference => number = input.value,
            Source::Looks => _ = plans.entry(number).or_insert(Plan { looks: input.value, ticket: None }),
            _ => {}
        }
    }
    Ok(plans)
}

/// `WiretapTicket.plan`.
pub fn plan(call: &NativeCall) -> i64 {
    let (env, ticket) = (call.env, call.receiver());
    serial().references.plans().lock().get_mut(&tickets().number.get(env, ticket)).map_or(i64::MAX, |plan| {
        plan.ticket = Some(env.global(ticket));
        plan.looks
    })
}

/// `WiretapTicket.collected`.
pub fn collected(call: &NativeCall) -> i64 {
    let is_first = {
        let mut collected = serial().references.collected.lock();
        collected.push(call.env.global(call.receiver()));
        collected.len() == 1
    };
    if is_first {
        arrivals::wake_courier();
    }
    0
}

/// `WiretapTicket.seenCleared`.
pub fn seen_cleared(call: &NativeCall) -> i64 {
    let (env, inputs) = (call.env, &serial().inputs);
    let is_cleared = call.object(1).is_some_and(|reference| tickets().referent.get(env, reference).is_none());
    if is_cleared {
        inputs.insist(env, Source::ClearedReference, call.number(2));
        inputs.insist(env, Source::Looks, call.number(3));
    }
    is_cleared.into()
}

/// `WiretapTicket.clear`.
pub fn clear(call: &NativeCall) -> i64 {
    call.object(1).inspect(|&reference| tickets().referent.set(call.env, reference, None));
    0
}

/// `WiretapTicket.cleanerMade`.
pub fn cleaner_made(_: &NativeCall) -> i64 {
    HAS_MADE_CLEANER.set(true);
    0
}

/// Whether the thread that is being started is that of a cleaner with tickets.
pub fn starts_tracked_cleaner() -> bool {
    HAS_MADE_CLEANER.take()
}
