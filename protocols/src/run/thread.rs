//! What one thread is in the middle of.

use rustc_hash::FxHashSet;
use wiretap_classpath::Class;
use wiretap_history::{CallStack, Event, Frame, Kind, Names, ObjectId, SiteId, ThreadId};

use super::ledger::Step;
use super::places::Places;
use crate::Protocol;

#[derive(Default)]
pub struct Thread {
    pub id: ThreadId,
    pub stack: CallStack,
    /// One for each frame of the stack.
    activities: Vec<Activity>,
    /// How often the thread has left the program's code altogether.
    pub episode: u32,
    /// The receiver of the call that is about to be made.
    pub receiver: ObjectId,
    /// The call that returned last, and its site.
    pub returned: Activity,
    pub last_call: Option<SiteId>,
}

/// What goes with a method or a call on the stack.
#[derive(Default)]
pub struct Activity {
    pub owner: Option<Owner>,
    pub receiver: ObjectId,
    /// A step that awaits the call's return.
    pub step: Option<Step>,
    /// The class whose constructor the call ran directly.
    pub constructed: Option<(Class, Protocol)>,
    /// In a method, each object that has been called inside a `try` block, with the offset of its handler.
    pub called: FxHashSet<(ObjectId, u16)>,
}

/// The object whose own code is running, so that calls on it are not steps.
#[derive(Clone, Copy)]
pub struct Owner {
    /// An object's id is not told until its constructor returns.
    pub object: Option<ObjectId>,
    pub class: Class,
}

impl Thread {
    pub fn new(id: ThreadId) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn owner(&self) -> Option<Owner> {
        self.top()?.owner
    }

    pub fn top(&self) -> Option<&Activity> {
        self.activities.last()
    }

    pub fn top_mut(&mut self) -> Option<&mut Activity> {
        self.activities.last_mut()
    }

    /// Applies an `Enter` or a `Call`.
    pub fn open(&mut self, event: &Event, names: &Names, activity: Activity) {
        self.stack.apply(event, names, drop);
        self.activities.push(activity);
    }

    /// Applies an event that closes frames, and returns the outermost of them.
    pub fn leave(&mut self, event: &Event, names: &Names) -> Option<Activity> {
        self.stack.apply(event, names, drop);
        if event.kind() == Kind::Return {
            self.last_call = Some(event.subject());
        }
        self.activities.drain(self.stack.frames.len()..).next()
    }

    /// The sites of the calls in progress, innermost first.
    pub fn calls(&self) -> impl Iterator<Item = SiteId> {
        self.stack
            .frames
            .iter()
            .rev()
            .filter_map(|frame| if let Frame::Call(site) = frame { Some(*site) } else { None })
    }

    /// Notes a call of `object` in every `try` block that the thread is in.
    pub fn note_called(&mut self, object: ObjectId, places: &mut Places) {
        for (activity, above) in self.activities.iter_mut().zip(self.stack.frames.iter().skip(1)) {
            if let Frame::Call(site) = *above {
                activity.called.extend(places.handlers(site).iter().map(|&handler| (object, handler)));
            }
        }
    }

    /// Notes that the current method has got to `site`, and so has left the `try` blocks that do not cover it.
    pub fn pass(&mut self, site: SiteId, places: &mut Places) {
        if let Some(activity) = self.activities.last_mut().filter(|activity| !activity.called.is_empty()) {
            let handlers = places.handlers(site);
            activity.called.retain(|(_, handler)| handlers.contains(handler));
        }
    }

    /// The objects that were called in the `try` block whose handler now begins.
    pub fn take_called_in(&mut self, handler: u16) -> Vec<ObjectId> {
        let Some(activity) = self.activities.last_mut() else { return Vec::new() };
        activity.called.extract_if(|&(_, offset)| offset == handler).map(|(object, _)| object).collect()
    }
}
