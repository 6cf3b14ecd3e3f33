//! A thread's stack, rebuilt from its events.

use crate::{Event, Kind, MethodId, Names, Operation, SiteId};

/// One entry of a [`CallStack`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// A traced method that has begun.
    Method(MethodId),
    /// A call that has not come back.
    Call(SiteId),
}

/// Follows `Enter`, `Exit`, `Unwind`, `Catch`, `Call` and `Return`.
///
/// A call that an exception ends has no event of its own. Nor has a constructor whose `super(...)` throws,
/// since the verifier allows no handler there. The next `Catch` or `Unwind` shows that both are over.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallStack {
    /// Outermost first.
    pub frames: Vec<Frame>,
}

impl CallStack {
    /// Applies `event`, and tells `abandoned` each call that an exception ended, innermost first.
    #[inline]
    pub fn apply(&mut self, event: &Event, names: &Names, mut abandoned: impl FnMut(SiteId)) {
        let subject = event.subject();
        match event.kind() {
            Kind::Enter => self.frames.push(Frame::Method(subject)),
            Kind::Call => self.frames.push(Frame::Call(subject)),
            Kind::Exit => self.close(Frame::Method(subject), &mut abandoned),
            Kind::Return => self.close(Frame::Call(subject), &mut abandoned),
            Kind::Unwind => {
                self.surface_in(subject, names, &mut abandoned);
                self.close(Frame::Method(subject), &mut abandoned);
            }
            Kind::Catch => {
                if let Some(method) = names.method_of(subject) {
                    self.surface_in(method, names, &mut abandoned);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn close(&mut self, frame: Frame, abandoned: &mut impl FnMut(SiteId)) {
        if self.frames.last() == Some(&frame) {
            self.frames.pop();
        } else if let Some(depth) = self.frames.iter().rposition(|&open| open == frame) {
            self.truncate(depth + 1, abandoned);
            self.frames.pop();
        }
    }

    /// Drops everything above the innermost activation of `method` that can handle an exception.
    #[cold]
    fn surface_in(&mut self, method: MethodId, names: &Names, abandoned: &mut impl FnMut(SiteId)) {
        let in_super_call = |depth: usize| match self.frames.get(depth + 1) {
            Some(&Frame::Call(site)) => {
                names.site(site).is_some_and(|(_, site)| matches!(site.operation, Operation::SuperCall(_)))
            }
            _ => false,
        };
        let handles = |&depth: &usize| self.frames[depth] == Frame::Method(method) && !in_super_call(depth);
        if let Some(depth) = (0..self.frames.len()).rev().find(handles) {
            self.truncate(depth + 1, abandoned);
        }
    }

    #[cold]
    fn truncate(&mut self, depth: usize, abandoned: &mut impl FnMut(SiteId)) {
        for frame in self.frames.drain(depth..).rev() {
            if let Frame::Call(site) = frame {
                abandoned(site);
            }
        }
    }
}
