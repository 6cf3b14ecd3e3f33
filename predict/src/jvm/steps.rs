//! Writes the running thread's steps, and orders it after other threads where no variable does.
//!
//! A *stretch* is a run of one thread's events with no hand-over and nothing that another thread could wait for.
//! Within one, a repeat of an access adds no step. A repeated write is *owed* instead, since its readers must depend
//! on all that came before it.

use rustc_hash::FxHashMap;
use wiretap_history::ThreadId;

use super::tape::{Moment, Tape};
use super::variables::Variables;
use crate::{Action, Location, Step};

/// For this many steps of a stretch, owed writes keep their places. Later ones wait for its end, which costs far less,
/// and can only hide a race that follows another.
const EXACT_STEPS: u32 = 4096;

#[derive(Default)]
struct Course {
    moment: Moment,
    /// The variable that it writes for others to see how far it has come.
    mark: Option<u32>,
    /// Whether it has made steps since it last wrote that.
    is_unmarked: bool,
    /// How many of `Steps::marks` it has read.
    marks_read: usize,
    has_ended: bool,
}

pub struct Steps {
    pub tape: Tape,
    pub variables: Variables,
    pub me: ThreadId,
    pub now: Moment,
    /// Numbers the stretches.
    pub stretch: u32,
    steps_in_stretch: u32,
    owed: Vec<u32>,
    /// How often owed writes have been made.
    pub settlements: u32,
    courses: FxHashMap<ThreadId, Course>,
    unmarked: Vec<ThreadId>,
    /// The threads' marks, in the order of their writes.
    marks: Vec<u32>,
}

impl Steps {
    pub fn new(tape: Tape) -> Steps {
        let (variables, now, owed, courses, unmarked, marks) = Default::default();
        let (stretch, steps_in_stretch, settlements) = (1, 0, 1);
        Steps {
            tape,
            variables,
            me: 0,
            now,
            stretch,
            steps_in_stretch,
            owed,
            settlements,
            courses,
            unmarked,
            marks,
        }
    }

    /// Goes on with another thread, when the run has passed `point` points.
    pub fn switch_to(&mut self, thread: ThreadId, point: u64) {
        self.end_stretch();
        let course = self.courses.entry(self.me).or_default();
        course.moment = self.now;
        if !std::mem::replace(&mut course.is_unmarked, true) {
            self.unmarked.push(self.me);
        }
        let first = || Course { moment: Moment { point, ..Moment::default() }, ..Course::default() };
        (self.me, self.now) = (thread, self.courses.entry(thread).or_insert_with(first).moment);
    }

    #[inline]
    pub fn access(&mut self, action: Action, variable: u32, location: Location) {
        if self.steps_in_stretch < EXACT_STEPS {
            self.steps_in_stretch += 1;
            self.settle();
        }
        self.tape.push(Step { thread: self.me, action, operand: variable, location }, self.now);
    }

    /// A step that may make this thread wait for another.
    pub fn follow(&mut self, action: Action, operand: u32, location: Location) {
        self.settle();
        self.access(action, operand, location);
    }

    /// A step that another thread may wait for.
    pub fn lead(&mut self, action: Action, operand: u32, location: Location) {
        self.end_stretch();
        self.access(action, operand, location);
    }

    /// A step of a thread that is not running.
    pub fn on_behalf(&mut self, thread: ThreadId, action: Action, operand: u32) {
        let moment = self.courses.get(&thread).filter(|_| thread != self.me).map_or(self.now, |it| it.moment);
        self.tape.push(Step { thread, action, operand, location: 0 }, moment);
    }

    #[inline]
    pub fn owe(&mut self, variable: u32) {
        self.owed.push(variable);
    }

    #[inline]
    fn settle(&mut self) {
        if self.owed.is_empty() {
            return;
        }
        for operand in self.owed.drain(..) {
            self.tape
                .push(Step { thread: self.me, action: Action::QuietWrite, operand, location: 0 }, self.now);
        }
        self.settlements += 1;
    }

    pub fn end_stretch(&mut self) {
        self.settle();
        (self.stretch, self.steps_in_stretch) = (self.stretch + 1, 0);
    }

    /// The running thread has had its last event.
    pub fn end(&mut self) {
        self.end_stretch();
        self.courses.entry(self.me).or_default().is_unmarked = true;
        self.mark(self.me);
        self.courses.entry(self.me).or_default().has_ended = true;
    }

    /// Has a thread write its mark, unless it has done nothing since the last time.
    fn mark(&mut self, thread: ThreadId) -> Option<u32> {
        let course = self.courses.get_mut(&thread)?;
        if !std::mem::take(&mut course.is_unmarked) || course.has_ended {
            return course.mark;
        }
        let mark = *course.mark.get_or_insert_with(|| self.variables.fresh());
        self.on_behalf(thread, Action::QuietWrite, mark);
        self.marks.push(mark);
        Some(mark)
    }

    /// Orders the running thread after all that `other` has done.
    pub fn follow_thread(&mut self, other: ThreadId) {
        if let Some(mark) = (other != self.me).then(|| self.mark(other)).flatten() {
            self.follow(Action::QuietRead, mark, 0);
        }
    }

    /// Orders it after all that every thread has done.
    pub fn follow_all(&mut self) {
        for thread in std::mem::take(&mut self.unmarked) {
            self.mark(thread);
        }
        let read =
            std::mem::replace(&mut self.courses.entry(self.me).or_default().marks_read, self.marks.len());
        let mut unread = self.marks.get(read..).unwrap_or_default().to_vec();
        unread.sort_unstable();
        unread.dedup();
        unread.into_iter().for_each(|mark| self.follow(Action::QuietRead, mark, 0));
    }
}
