//! Weak references, and tables whose entries go when their objects do.

use std::hash::Hash;
use std::ptr;

use jvmti_bindings::sys::jni::jobject;
use rustc_hash::FxHashMap;

use super::jni::jni;
use super::{Env, Object, Vm};

/// A table smaller than this is not worth sweeping.
const FEWEST_TO_SWEEP: usize = 256;

/// A reference that keeps nothing alive, and unlike a tag gives its object no hash.
pub struct Weak(jobject);

// SAFETY: JNI allows weak global references on every thread.
unsafe impl Send for Weak {}

impl Weak {
    pub fn new(env: Env, object: Object) -> Weak {
        Weak(jni!(env, NewWeakGlobalRef, object.raw()))
    }

    pub fn is(&self, env: Env, object: Object) -> bool {
        jni!(env, IsSameObject, self.0, object.raw()) != 0
    }

    pub fn is_cleared(&self, env: Env) -> bool {
        jni!(env, IsSameObject, self.0, ptr::null_mut()) != 0
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        Vm::with_current_env(|env| jni!(env, DeleteWeakGlobalRef, self.0));
    }
}

/// A map in which each entry has an owner, and is dropped some time after the collector has taken that.
pub struct WeakTable<K, V> {
    entries: FxHashMap<K, (V, Weak)>,
    survivors: usize,
}

impl<K, V> Default for WeakTable<K, V> {
    fn default() -> Self {
        WeakTable { entries: FxHashMap::default(), survivors: 0 }
    }
}

impl<K: Hash + Eq, V> WeakTable<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: std::borrow::Borrow<Q>,
    {
        self.entries.get(key).map(|(value, _)| value)
    }

    pub fn insert(&mut self, env: Env, key: K, value: V, owner: Object) {
        if self.entries.len() >= FEWEST_TO_SWEEP.max(2 * self.survivors) {
            self.entries.retain(|_, (_, owner)| !owner.is_cleared(env));
            self.survivors = self.entries.len();
        }
        self.entries.insert(key, (value, Weak::new(env, owner)));
    }
}
