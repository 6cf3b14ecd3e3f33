//! Java threads: their fields, their numbers, and their fork, begin, end and join events.

use std::ffi::CStr;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::Mutex;
use wiretap_history::{Kind, Note, ThreadId};

use crate::findings::calls;
use crate::jvm::{Argument, Env, Field, Global, NativeCall, Object, WeakTable};
use crate::replay::hashes;
use crate::replay::steering::Numbering;
use crate::{Java, agent};

/// The fields of `java.lang.Thread`. Its methods may be the program's own code, so the agent calls none.
pub struct Fields {
    pub class: Global,
    virtual_class: Option<Global>,
    id: Field<i64>,
    /// From JDK 19, where JVMTI is slow to tell a virtual thread's, and waits for any mount to end.
    name: Option<Field<Global>>,
    /// Other JVMs may lack these, and only a serial run needs them.
    state: Option<StateFields>,
}

struct StateFields {
    native_thread: Field<i64>,
    blocker: Field<Global>,
    /// From JDK 19, the object that has the status.
    holder: Option<Field<Global>>,
    status: Field<i32>,
    /// From JDK 14.
    interrupted: Option<Field<u8>>,
}

/// What `Thread.getState` reports, in JVMTI's bits.
#[derive(Clone, Copy)]
pub enum Status {
    Runnable = 0x5,
    Blocked = 0x401,
    Sleeping = 0xe1,
    Waiting = 0x191,
    WaitingTimed = 0x1a1,
    Parked = 0x291,
    ParkedTimed = 0x2a1,
}

impl StateFields {
    fn find(env: Env, class: Object) -> Option<StateFields> {
        // A failed lookup throws, which would load classes and show in the JVM's logs.
        let release = agent().plan.release;
        let has_holder = release >= 19;
        let status_class = if has_holder { env.find_class(c"java/lang/Thread$FieldHolder")? } else { class };
        Some(StateFields {
            native_thread: env.field(class, c"eetop", c"J")?,
            blocker: env.field(class, c"parkBlocker", c"Ljava/lang/Object;")?,
            holder: has_holder
                .then(|| env.field(class, c"holder", c"Ljava/lang/Thread$FieldHolder;"))
                .flatten(),
            status: env.field(status_class, c"threadStatus", c"I")?,
            interrupted: (release >= 14).then(|| env.field(class, c"interrupted", c"Z")).flatten(),
        })
    }
}

impl Fields {
    pub fn find(env: Env) -> Option<Fields> {
        let (agent, class) = (agent(), env.find_class(c"java/lang/Thread")?);
        let virtual_class =
            (agent.plan.release >= 19).then(|| env.find_class(c"java/lang/BaseVirtualThread"));
        Some(Fields {
            class: env.global(class),
            virtual_class: virtual_class.flatten().map(|class| env.global(class)),
            id: env.field(class, c"tid", c"J")?,
            name: (agent.plan.release >= 19)
                .then(|| env.field(class, c"name", c"Ljava/lang/String;"))
                .flatten(),
            state: if agent.serial.is_some() { Some(StateFields::find(env, class)?) } else { None },
        })
    }

    fn state(&self) -> &StateFields {
        self.state.as_ref().expect("only the scheduler asks")
    }

    pub fn id(&self, env: Env, thread: Object) -> i64 {
        self.id.get(env, thread)
    }

    pub fn set_id(&self, env: Env, thread: Object, id: i64) {
        self.id.set(env, thread, id);
    }

    /// Changes the id that the next new thread gets.
    pub fn change_next_id(&self, env: Env, change: impl FnOnce(i64) -> i64) -> Option<()> {
        if agent().plan.release >= 19 {
            let address =
                env.static_method(self.class.get(), c"getNextThreadIdOffset", c"()J")?.call_long(env, [])?;
            agent().hotspot().change_thread_id_counter(address, change);
        } else {
            let latest = env.static_field::<i64>(self.class.get(), c"threadSeqNumber", c"J")?;
            latest.set(env, change(latest.get(env) + 1) - 1);
        }
        Some(())
    }

    /// Leaves later threads the ids that they would have had without this one, which has just been made.
    pub fn give_back_id(&self, env: Env, thread: Object) -> Option<()> {
        static NEXT_ID: AtomicI64 = AtomicI64::new(i64::MAX);
        let id = self.id(env, thread);
        if id < NEXT_ID.load(Ordering::Relaxed) {
            self.change_next_id(env, |next| if next == id + 1 { id } else { next })?;
            self.set_id(env, thread, NEXT_ID.fetch_sub(1, Ordering::Relaxed));
        }
        Some(())
    }

    /// Starts a thread that the program cannot see.
    pub fn start_hidden(&self, env: Env, name: &CStr, body: fn(Env)) -> Option<()> {
        let arguments = [agent().jvmti.system_thread_group(env)?, env.new_string(name)?];
        let arguments = arguments.map(|object| Argument::Object(Some(object)));
        let thread =
            env.new_object(self.class.get(), c"(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", arguments)?;
        self.give_back_id(env, thread)?;
        agent().jvmti.run_agent_thread(thread, body).then_some(())
    }

    /// What a parked thread says that it waits for.
    pub fn blocker<'e>(&self, env: Env<'e>, thread: Object) -> Option<Object<'e>> {
        self.state().blocker.get(env, thread)
    }

    pub fn name(&self, env: Env, thread: Object) -> String {
        let name = match &self.name {
            Some(field) => env.frame(|env| Some(env.string(field.get(env, thread)?))),
            None => agent().jvmti.thread_info(env, thread).map(|(name, _)| name),
        };
        name.unwrap_or_default()
    }

    pub fn id_offset(&self) -> usize {
        self.id.offset()
    }

    pub fn is_virtual(&self, env: Env, thread: Object) -> bool {
        self.virtual_class.as_ref().is_some_and(|class| env.is_instance(thread, class.get()))
    }

    /// `Thread.isAlive`, for a thread that has an operating system thread of its own.
    pub fn is_alive(&self, env: Env, thread: Object) -> bool {
        self.state().native_thread.get(env, thread) != 0
    }

    pub fn is_interrupted(&self, env: Env, thread: Object) -> bool {
        match &self.state().interrupted {
            Some(field) => field.get(env, thread) != 0,
            None => agent().jvmti.is_interrupted(thread),
        }
    }

    pub fn set_status(&self, env: Env, thread: Object, status: Status) {
        env.frame(|env| self.holder(env, thread).map(|it| self.state().status.set(env, it, status as i32)));
    }

    pub fn has_status(&self, env: Env, thread: Object, status: Status) -> bool {
        env.frame(|env| self.holder(env, thread).map(|it| self.state().status.get(env, it)))
            == Some(status as i32)
    }

    fn holder<'e>(&self, env: Env<'e>, thread: Object<'e>) -> Option<Object<'e>> {
        self.state().holder.as_ref().map_or(Some(thread), |holder| holder.get(env, thread))
    }
}

/// Whether this id came from `Fields::give_back_id`.
pub fn is_hidden(id: i64) -> bool {
    id > i64::MAX / 2
}

#[derive(Default)]
pub struct Numbers(Mutex<Numbered>);

#[derive(Default)]
struct Numbered {
    /// An ended thread keeps its entry for as long as anyone could join it.
    by_java_id: WeakTable<i64, ThreadId>,
    count: ThreadId,
}

impl Numbers {
    pub fn get(&self, env: Env, thread: Object) -> Option<ThreadId> {
        let id = agent().java().threads.id(env, thread);
        self.0.lock().by_java_id.get(&id).copied()
    }

    /// The thread's number, which is the next free one if it had none.
    pub fn assign(&self, env: Env, thread: Object) -> ThreadId {
        self.get(env, thread).unwrap_or_else(|| {
            let (agent, id) = (agent(), agent().java().threads.id(env, thread));
            let name = agent.java().threads.name(env, thread);
            let mut numbered = self.0.lock();
            numbered.by_java_id.get(&id).copied().unwrap_or_else(|| {
                let number = numbered.add(name);
                numbered.by_java_id.insert(env, id, number, thread);
                number
            })
        })
    }

    /// The next free number, for a thread that is not at hand.
    pub fn assign_unseen(&self, name: &str) -> ThreadId {
        self.0.lock().add(name.into())
    }
}

impl Numbered {
    fn add(&mut self, name: String) -> ThreadId {
        let thread = Numbering::next(&name).unwrap_or(self.count);
        self.count += 1;
        agent().output.note(&Note::Thread { thread, name });
        thread
    }
}

/// The current thread's number, or that of `main` if it has none.
pub fn current_number(env: Env) -> ThreadId {
    let agent = agent();
    agent.jvmti.current_thread(env).and_then(|thread| agent.thread_numbers.get(env, thread)).unwrap_or(0)
}

/// Wraps `Thread.start0`, which every kind of start reaches.
pub fn start(call: &NativeCall) -> i64 {
    let (env, agent, child) = (call.env, agent(), call.receiver());
    match (agent.java.get(), &agent.serial) {
        (None, _) => {
            hashes::before_early_thread(env);
            call.proceed();
        }
        (Some(_), Some(serial)) => serial.scheduler.fork(env, child, || _ = call.proceed()),
        (Some(java), None) => {
            let number = agent.thread_numbers.assign(env, child);
            call.proceed();
            if !env.is_throwing() {
                java.shim.emit_for_thread(env, Kind::Fork, number);
            }
        }
    }
    0
}

/// `Wiretap.virtualThreadStarts`. A thread that has a number was started before, and this start will fail.
pub fn virtual_thread_starts(call: &NativeCall) -> i64 {
    let (env, agent) = (call.env, agent());
    if let Some(child) = call.object(1).filter(|&child| agent.thread_numbers.get(env, child).is_none()) {
        agent.java().shim.emit_for_thread(env, Kind::Fork, agent.thread_numbers.assign(env, child));
    }
    0
}

/// `Wiretap.joined`, at each return from `Thread.join`, timed out or not.
pub fn joined(call: &NativeCall) -> i64 {
    let (env, agent) = (call.env, agent());
    if let Some(other) = call.object(1).filter(|&other| agent.jvmti.has_ended(other))
        && let Some(number) = agent.thread_numbers.get(env, other)
    {
        agent.java().shim.emit_for_thread(env, Kind::Join, number);
    }
    0
}

/// `Wiretap.sighted`, when a thread's state is asked for.
pub fn sighted(call: &NativeCall) -> i64 {
    call.object(1).inspect(|&other| sight(call.env, other, call.number(2) != 0));
    0
}

/// Wraps `Thread.isAlive`, where that is native.
pub fn is_alive(call: &NativeCall) -> i64 {
    let result = call.proceed();
    sight(call.env, call.receiver(), false);
    result
}

fn sight(env: Env, other: Object, even_alive: bool) {
    let agent = agent();
    if let Some(java) = agent.java.get()
        && (even_alive || agent.jvmti.has_ended(other))
        && let Some(number) = agent.thread_numbers.get(env, other)
    {
        java.shim.emit_for_thread(env, Kind::Sighting, number);
    }
}

/// Runs on a new thread, before any of its Java code. A parallel thread begins when it gets its lane.
pub fn started(env: Env, thread: Object) {
    calls::thread_started(env, thread);
    let agent = agent();
    if let (Some(java), Some(serial)) = (agent.java.get(), &agent.serial)
        && serial.scheduler.begin(env, thread)
    {
        java.shim.emit(env, Kind::Begin);
    }
}

/// Runs on an ending thread, after all of its Java code.
pub fn ended(env: Env, thread: Object) {
    let agent = agent();
    // The JVM also says this of the thread that makes it exit, which may be in the middle of anything.
    let is_halting =
        || agent.jvmti.stack(None, 1).iter().any(|&top| agent.jvmti.method_name(top).0 == "halt0");
    // On JDK 21, asking JVMTI about a virtual thread holds up every carrier.
    let is_parallel_virtual = |java: &&Java| agent.serial.is_none() && java.threads.is_virtual(env, thread);
    let Some(java) =
        agent.java.get().filter(|java| env.despite_exception(|| is_parallel_virtual(java)) || !is_halting())
    else {
        return;
    };
    env.despite_exception(|| calls::thread_ended(env, thread));
    env.despite_exception(|| match (&agent.serial, &agent.lanes) {
        (Some(serial), _) => serial.scheduler.end(env, thread, || java.shim.emit(env, Kind::End)),
        (None, Some(lanes)) if agent.thread_numbers.get(env, thread).is_some() => {
            java.shim.emit(env, Kind::End);
            lanes.close(java.threads.id(env, thread));
        }
        (None, _) => {}
    });
}
