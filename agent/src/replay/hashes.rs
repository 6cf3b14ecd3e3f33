//! Identity hashes that are the same in every replay, with or without object ids.
//!
//! A hash follows from the seed and the moment at which it is first asked for, so none is logged. It goes into
//! the object's header like any other. If an id has taken that place, it goes into a JVMTI tag.
//!
//! A debugger hashes the objects that it looks at. Those get a *stand-in*, which takes the place as an id does.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::ThreadId;

use super::{Ordinal, SCHEDULED, hidden_names, is_observed, points, serial, system};
use crate::jvm::{Argument, Env, Global, Jvmti, NativeCall, Object};
use crate::{FAILED, agent, debug, stop};

/// Stand-ins are known by their values, since a table would need a lock that a suspended thread might hold.
/// They are few, so that a hash which the JVM chose itself is hardly ever taken for one.
const STAND_INS: Range<i32> = 0x7ead_0000..0x7ead_0400;

pub struct Hashes {
    seed: u64,
    tags: Option<Jvmti>,
    /// Under a debugger, the hashes of objects that have stand-ins.
    behind_stand_ins: OnceLock<Jvmti>,
    /// Counts the hashes given out in the scheduled run.
    given: Mutex<Ordinal>,
    /// Counts those given out while classes load.
    given_unobserved: Mutex<Ordinal>,
    /// Counts the requests from elsewhere.
    unscheduled: AtomicU64,
    calibrated: OnceLock<()>,
    class_class: OnceLock<Global>,
    hidden_classes: Mutex<FxHashMap<String, u64>>,
}

struct ClassHash {
    hash: i32,
    /// A hidden class's place among those of its name, from 1. It is 0 for other classes.
    namesakes: u64,
}

/// The finaliser of SplitMix64. Stored histories depend on these values.
pub(super) fn mix(state: u64, value: u64) -> u64 {
    let mut x = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

impl Hashes {
    pub fn new(seed: u64, tags: Option<Jvmti>) -> Hashes {
        let (given, given_unobserved, unscheduled, calibrated, class_class, hidden_classes) =
            Default::default();
        let behind_stand_ins = OnceLock::new();
        Hashes {
            seed,
            tags,
            behind_stand_ins,
            given,
            given_unobserved,
            unscheduled,
            calibrated,
            class_class,
            hidden_classes,
        }
    }

    /// Prepares for a debugger. `tags` is an environment for this use alone.
    pub fn allow_stand_ins(&self, tags: Jvmti) {
        self.behind_stand_ins.get_or_init(|| tags);
    }

    /// The tags that hold the program's hash of an object with this hash in its header, if that is a stand-in.
    fn tags_behind(&self, in_header: i32) -> Option<Jvmti> {
        self.behind_stand_ins.get().copied().filter(|_| STAND_INS.contains(&in_header))
    }

    /// The tags that hold the program's hash of an object, if an id has taken its place in the header.
    fn tags_behind_id(&self, env: Env, object: Object) -> Option<Jvmti> {
        self.tags.filter(|_| agent().java.get().is_some_and(|java| java.shim.displaces_hash(env, object)))
    }

    /// Gives an object this hash unless it has one, and returns the one that it has. `read` asks the JVM.
    fn install(&self, env: Env, object: Object, hash: i32, read: impl FnOnce() -> i32) -> i32 {
        let in_header = steered(env, hash, read);
        self.tags_behind(in_header).map_or(in_header, |tags| install_in_tag(tags, object, hash))
    }

    /// A hash has 31 bits, and is never 0.
    fn derive(&self, parts: impl IntoIterator<Item = u64>) -> i32 {
        ((parts.into_iter().fold(self.seed, mix) >> 33) as i32).max(1)
    }

    /// Makes repeatable the hashes that the JVM itself gives out on the current thread.
    pub fn seed_thread(&self, env: Env, thread: ThreadId) {
        agent().hotspot().choose_next_hash(env, self.derive([thread.into()]));
    }

    /// A loader's hash. Those that the JDK made before the agent started get one here.
    pub fn of_loader(&self, env: Env, loader: Object) -> i32 {
        let agent = agent();
        let class = agent.jvmti.class_name(env.class_of(loader));
        let derived = self.derive(class.bytes().map(u64::from));
        let in_header = self.install(env, loader, derived, || agent.jvmti.hash_code(loader));
        // An event inside the JDK can name a loader before its constructor has hashed it.
        self.tags.map(|tags| tags.tag(loader) as i32).filter(|&known| known != 0).unwrap_or(in_header)
    }

    /// Classes are loaded and hashed when the JIT pleases, so a class's hash follows from its name and loader.
    fn of_class(&self, env: Env, class: Object) -> ClassHash {
        let jvmti = agent().jvmti;
        self.of_class_named(env, &jvmti.class_name(class), jvmti.loader_of(env, class))
    }

    fn of_class_named(&self, env: Env, mut name: &str, loader: Option<Object>) -> ClassHash {
        // A hidden class's name ends in an address or a count, so its namesakes are counted here.
        let hidden_from = name.find("$$Lambda").or(name.find('.'));
        let namesakes = hidden_from.map_or(0, |end| {
            name = &name[..end];
            *self.hidden_classes.lock().entry(name.into()).and_modify(|count| *count += 1).or_insert(1)
        });
        let loader = loader.map_or(0, |loader| self.of_loader(env, loader));
        let hash = self.derive(name.bytes().map(u64::from).chain([loader as u64, namesakes]));
        ClassHash { hash, namesakes }
    }

    /// Gives a class its hash, before the JVM does so as it links the class.
    ///
    /// A class from an archive comes with a hash, unless a wiretap has changed it. So a recording keeps such hashes.
    pub fn settle_class(&self, env: Env, class: Object, is_new: bool) {
        let (agent, ClassHash { hash: derived, namesakes }) = (agent(), self.of_class(env, class));
        if namesakes > 0 && agent.plan.serves_as_of(2) {
            hidden_names::settle(env, class, derived, namesakes);
        }
        // The derived hash tells namesakes apart, but has too few bits to stand for the class alone.
        let key = || format!("class {} {derived:x}", agent.jvmti.class_name(class));
        let (keeps, is_replay) = (is_new && agent.plan.serves_inputs, serial().is_replay());
        let kept = (keeps && is_replay).then(|| system::fact(key().as_bytes(), &[])).flatten();
        let hash = kept.and_then(|bytes| bytes.try_into().ok()).map_or(derived, i32::from_le_bytes);
        let in_header = self.install(env, class, hash, || agent.jvmti.hash_code(class));
        if in_header == hash {
            return;
        }
        // Its loader has put it in a list already, so an event inside the JDK may have given it an id.
        if let Some(tags) = self.tags {
            install_in_tag(tags, class, hash);
        }
        if keeps && !is_replay && self.tags_behind_id(env, class).is_none() {
            system::fact(key().as_bytes(), &in_header.to_le_bytes());
        }
    }

    /// Runs `define`, which defines a hidden class. The JVM links that, and so hashes it, before it reports it.
    pub fn settle_hidden_class<T>(
        &self,
        env: Env,
        name: &str,
        loader: Object,
        define: impl FnOnce() -> T,
    ) -> T {
        steered(env, self.of_class_named(env, &format!("{name}."), Some(loader)).hash, define)
    }

    /// Array classes are never loaded, and so are not settled.
    fn is_array_class(&self, env: Env, object: Object) -> bool {
        let class_class = || self.class_class.get_or_init(|| env.global(env.class_of(env.class_of(object))));
        agent().java.get().is_some()
            && env.is_instance(object, class_class().get())
            && agent().jvmti.is_array_class(object)
    }

    /// The hash of the call's argument at `index`.
    fn hash(&self, call: &NativeCall, index: usize) -> i64 {
        let (env, agent) = (call.env, agent());
        let Some(object) = call.object(index) else { return 0 };
        self.calibrated.get_or_init(|| {
            let fresh = || call.proceed_with(&[(index, Argument::Object(env.new_bytes(&[])))]) as i32;
            let hashes = [(); 4].map(|()| fresh());
            if !agent.hotspot().find_hash_generator(env, hashes) {
                stop(FAILED, "cannot steer this JVM's identity hashes, as replay needs");
            }
            self.seed_thread(env, 0);
        });

        let tags = self.tags_behind_id(env, object);
        if let Some(known) = tags.map(|tags| tags.tag(object)).filter(|&known| known != 0) {
            return known;
        }
        let install = |hash: i32| match tags {
            Some(tags) => install_in_tag(tags, object, hash),
            None => self.install(env, object, hash, || call.proceed() as i32),
        };

        if self.is_array_class(env, object) {
            return install(self.of_class(env, object).hash).into();
        }
        if debug::is_guest() {
            let in_header = give_stand_in(env, object);
            let known = self.tags_behind(in_header).map(|tags| tags.tag(object));
            return known.filter(|&known| known != 0).unwrap_or(in_header.into());
        }
        let serves_inputs = agent.plan.serves_inputs;
        let (given, is_observed) = match is_observed() {
            true => (&self.given, true),
            false if serves_inputs && SCHEDULED.get().is_some() => (&self.given_unobserved, false),
            false => {
                return install(self.derive([u64::MAX, self.unscheduled.fetch_add(1, Ordering::Relaxed)]))
                    .into();
            }
        };
        // The JDK's code has no points. Its inputs keep one stray hash from shifting all that follow.
        let moment = match serves_inputs {
            true => mix(mix(points(env), is_observed.into()), serial().inputs.count()),
            false => points(env),
        };
        let mut given = given.lock();
        let count = given.at(moment);
        let next = self.derive([moment, u64::from(*count)]);
        let hash = install(next);
        // Another result means that the object had its hash already.
        *count += u32::from(hash == next);
        hash.into()
    }
}

fn install_in_tag(tags: Jvmti, object: Object, hash: i32) -> i32 {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = ONE_AT_A_TIME.lock();
    if tags.tag(object) == 0 {
        tags.set_tag(object, hash.into());
    }
    tags.tag(object) as i32
}

/// Gives an object a stand-in unless its header has a hash, and returns what the header has.
pub fn give_stand_in(env: Env, object: Object) -> i32 {
    steered(env, fastrand::i32(STAND_INS), || agent().jvmti.hash_code(object))
}

/// Runs `work`, in which the JVM gives out `hash` if it gives any.
fn steered<T>(env: Env, hash: i32, work: impl FnOnce() -> T) -> T {
    let agent = agent();
    if agent.plan.serves_inputs {
        return agent.hotspot().with_next_hash(env, hash, work);
    }
    agent.hotspot().choose_next_hash(env, hash);
    work()
}

/// Runs before the JDK starts a thread of its own, while classes still get their hashes from the thread that links them.
///
/// The finalizer would race the main thread to link `VM`, and so shift the hashes of the next hundred classes.
pub fn before_early_thread(env: Env) {
    let agent = agent();
    if agent.serial.is_some() && agent.plan.revision >= 2 {
        env.find_class(if agent.plan.release >= 9 { c"jdk/internal/misc/VM" } else { c"sun/misc/VM" });
    }
}

/// Runs for each class that is loaded.
pub fn class_loaded(env: Env, class: Object) {
    serial().hashes.settle_class(env, class, true);
}

/// Wraps `Object.hashCode`.
pub fn of_receiver(call: &NativeCall) -> i64 {
    serial().hashes.hash(call, 0)
}

/// Wraps `System.identityHashCode`.
pub fn of_argument(call: &NativeCall) -> i64 {
    serial().hashes.hash(call, 1)
}
