//! The classes of actions.

use crate::Action;

/// Each at the index of its number.
pub(crate) const ACTIONS: [Action; 14] = {
    use Action::*;
    [
        Read,
        Write,
        QuietRead,
        QuietWrite,
        Update,
        Acquire,
        TryAcquire,
        Release,
        AcquireShared,
        TryAcquireShared,
        ReleaseShared,
        Block,
        Fork,
        Join,
    ]
};

impl Action {
    /// Whether it can be one side of a race.
    pub(crate) fn can_race(self) -> bool {
        matches!(self, Action::Read | Action::Write)
    }

    pub(crate) fn reads(self) -> bool {
        matches!(self, Action::Read | Action::QuietRead | Action::Update)
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Action::Write | Action::QuietWrite | Action::Update)
    }

    pub(crate) fn accesses(self) -> bool {
        self.reads() || self.writes()
    }

    pub(crate) fn acquires(self) -> bool {
        matches!(
            self,
            Action::Acquire | Action::TryAcquire | Action::AcquireShared | Action::TryAcquireShared
        )
    }

    pub(crate) fn releases(self) -> bool {
        matches!(self, Action::Release | Action::ReleaseShared)
    }

    /// Whether it can be the blocked step of a deadlock.
    pub(crate) fn can_block(self) -> bool {
        matches!(self, Action::Acquire | Action::AcquireShared | Action::Block)
    }

    /// Whether it takes or gives up a share of a lock.
    pub fn is_shared(self) -> bool {
        matches!(self, Action::AcquireShared | Action::TryAcquireShared | Action::ReleaseShared)
    }
}
