//! Runs recorders without a JVM.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempDir;
use wiretap_history::{Batch, Class, Event, Kinds, Member, MemberRef, Names, Operation, Site, ThreadId};

use crate::{Folder, Frame, Outputs, Recorder, Settings};

/// Copies of a class `A` with the methods `f` and `g`; `f` has a call site, then a handler.
pub fn names(copies: u32) -> Names {
    let mut names = Names::default();
    for copy in 0..copies {
        let mut class = Class { first_method: 2 * copy, first_site: 2 * copy, ..Class::default() };
        let [owner, f, g, descriptor] = ["A", "f", "g", "()V"].map(|text| class.add_text(text));
        class.name = owner;
        class.methods = [f, g].map(|name| Member { access: 0, name, descriptor, line: 0 }).into();
        class.sites = [Operation::Call(MemberRef { owner, name: g, descriptor }), Operation::Handler]
            .map(|operation| Site { method: 0, offset: 0, line: 0, operation })
            .into();
        names.push(Arc::new(class));
    }
    names
}

/// Frames from words such as `A.f`. The JDK's classes and lambdas' are untraced, and a method called `native` is.
pub fn stack(frames: &str) -> Vec<Frame> {
    let frame = |(class, name): (&str, &str)| Frame {
        class: class.into(),
        name: name.into(),
        is_native: name == "native",
        is_traced: !class.starts_with("java/") && !class.contains("$$Lambda"),
        ..Frame::default()
    };
    frames.split(' ').filter_map(|word| word.split_once('.')).map(frame).collect()
}

/// Gives a new recorder these batches, and returns its folder.
pub fn run(
    create: fn(&Outputs) -> io::Result<Box<dyn Recorder>>,
    names: &Names,
    batches: &[(ThreadId, &[Event])],
) -> TempDir {
    let directory = TempDir::new().unwrap();
    let folder = Folder::claim(directory.path(), false).unwrap();
    let mut recorder = create(&Outputs {
        folder: &folder,
        history: None,
        history_kinds: Kinds::NONE,
        settings: &Settings::default(),
    })
    .unwrap();
    for &(thread, events) in batches {
        recorder.record(Batch { thread, events }, names).unwrap();
    }
    recorder.finish().unwrap();
    directory
}

/// Keeps what it is given, and fails at an event about the subject 13.
#[derive(Clone)]
pub struct Collector(pub Kinds, pub Arc<Mutex<Vec<Event>>>);

impl Collector {
    pub fn of(kinds: Kinds) -> Collector {
        Collector(kinds, Arc::default())
    }

    pub fn events(&self) -> Vec<Event> {
        self.1.lock().clone()
    }
}

impl Recorder for Collector {
    fn accepts(&self) -> Kinds {
        self.0
    }

    fn record(&mut self, batch: Batch, _: &Names) -> io::Result<()> {
        if batch.events.iter().any(|event| event.subject() == 13) {
            return Err(io::Error::other("unlucky"));
        }
        self.1.lock().extend(batch.events);
        Ok(())
    }
}
