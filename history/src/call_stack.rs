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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::Kind::{Call, Catch, Enter, Exit, Return, Unwind};
    use crate::{Class, MemberRef, Site, Text};

    const MAIN: MethodId = 0;
    const INIT: MethodId = 1;
    const MAIN_CALL: SiteId = 0;
    const MAIN_HANDLER: SiteId = 1;
    const INIT_SUPER: SiteId = 2;
    const INIT_CALL: SiteId = 3;
    const INIT_HANDLER: SiteId = 4;

    /// The frames after `events`, and the calls that were abandoned.
    fn after(events: &[&[(Kind, u32)]]) -> (Vec<Frame>, Vec<SiteId>) {
        let callee = MemberRef { owner: Text::default(), name: Text::default(), descriptor: Text::default() };
        let (call, handler) = (Operation::Call(callee), Operation::Handler);
        let sites = [(0, call), (0, handler), (1, Operation::SuperCall(callee)), (1, call), (1, handler)]
            .map(|(method, operation)| Site { method, offset: 0, line: 0, operation });
        let mut names = Names::default();
        names.push(Arc::new(Class { sites: sites.into(), ..Class::default() }));

        let (mut stack, mut abandoned) = (CallStack::default(), Vec::new());
        for (kind, subject) in events.concat() {
            stack.apply(&Event::new(kind, subject), &names, |site| abandoned.push(site));
        }
        (stack.frames, abandoned)
    }

    const INTO_INIT: &[(Kind, u32)] = &[(Enter, MAIN), (Call, MAIN_CALL), (Enter, INIT)];

    #[test]
    fn returns_undo_calls() {
        assert_eq!(
            after(&[INTO_INIT, &[(Exit, INIT), (Return, MAIN_CALL)]]),
            (vec![Frame::Method(MAIN)], vec![])
        );
    }

    #[test]
    fn an_exception_abandons_the_calls_that_it_passes() {
        let thrown = &[(Call, INIT_CALL), (Unwind, INIT), (Catch, MAIN_HANDLER)];
        assert_eq!(after(&[INTO_INIT, thrown]), (vec![Frame::Method(MAIN)], vec![INIT_CALL, MAIN_CALL]));
    }

    #[test]
    fn a_constructor_whose_super_call_throws_leaves_without_an_event() {
        let thrown = &[(Call, INIT_SUPER), (Catch, MAIN_HANDLER)];
        assert_eq!(after(&[INTO_INIT, thrown]), (vec![Frame::Method(MAIN)], vec![INIT_SUPER, MAIN_CALL]));
    }

    #[test]
    fn a_recursive_constructor_in_its_super_call_neither_catches_nor_unwinds() {
        let inner = &[(Enter, INIT), (Call, INIT_CALL), (Enter, INIT), (Call, INIT_SUPER)];
        let abandoned = vec![INIT_SUPER, INIT_CALL];
        assert_eq!(after(&[inner, &[(Catch, INIT_HANDLER)]]), (vec![Frame::Method(INIT)], abandoned.clone()));
        assert_eq!(after(&[inner, &[(Unwind, INIT)]]), (vec![], abandoned));
    }

    #[test]
    fn events_of_frames_that_never_opened_change_nothing() {
        let strays = &[(Exit, INIT), (Return, INIT_CALL), (Unwind, INIT), (Catch, INIT_HANDLER), (Catch, 99)];
        assert_eq!(after(&[&[(Enter, MAIN)], strays]), (vec![Frame::Method(MAIN)], vec![]));
    }
}
