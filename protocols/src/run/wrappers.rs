//! Which files the JDK closes along with the streams around them.
//!
//! A history does not show what a constructor of the JDK is passed. So a closed wrapper excuses one of the files
//! that it could have been made around: those that its thread opened last.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wiretap_classpath::Class;
use wiretap_history::{ObjectId, ThreadId};

use crate::Protocol;

/// How many of a thread's latest streams a wrapper may be made around.
const MOST_RECENT: usize = 16;

#[derive(Default)]
pub struct Wrappers {
    recent: FxHashMap<ThreadId, VecDeque<Stream>>,
    /// For each open wrapper, the files that may be inside it, oldest first.
    open: FxHashMap<ObjectId, Vec<ObjectId>>,
    closed: Vec<Vec<ObjectId>>,
}

struct Stream {
    object: ObjectId,
    class: Class,
    is_file: bool,
}

impl Wrappers {
    pub fn made(&mut self, thread: ThreadId, object: ObjectId, class: Class, protocol: Protocol) {
        let is_file =
            protocol.is_ready() && protocol.can_be_unfinished() && class.inherits(b"java/io/Closeable");
        if is_file || self.open.contains_key(&object) {
            let recent = self.recent.entry(thread).or_default();
            recent.drain(..recent.len().saturating_sub(MOST_RECENT - 1));
            recent.push_back(Stream { object, class, is_file });
        }
    }

    /// Notes that `wrapper` was made around some instance of the class called `inner`.
    pub fn wrap(&mut self, thread: ThreadId, wrapper: ObjectId, inner: &[u8]) {
        let mut files = Vec::new();
        for stream in
            self.recent.get(&thread).into_iter().flatten().filter(|stream| stream.class.inherits(inner))
        {
            files.extend(self.open.get(&stream.object).into_iter().flatten());
            files.extend(stream.is_file.then_some(stream.object));
        }
        files.drain(..files.len().saturating_sub(MOST_RECENT));
        if !files.is_empty() {
            self.open.insert(wrapper, files);
        }
    }

    pub fn closed(&mut self, wrapper: ObjectId) {
        self.closed.extend(self.open.remove(&wrapper));
    }

    /// Lists of files, of each of which one was closed by its wrapper.
    pub fn closed_unseen(&self) -> &[Vec<ObjectId>] {
        &self.closed
    }
}
