//! Lowers the events that have a [`Role`].

use wiretap_history::{Class, Event, FieldId, Role};

use super::{Hush, Lowering};
use crate::Action;
use crate::jvm::locks::Lock;
use crate::jvm::sites::key_of;
use crate::jvm::variables::{CHANNELS, INTERRUPT, PERMIT};

impl<'a> Lowering<'a> {
    pub(super) fn play(&mut self, role: Role, event: &Event) {
        use Role::*;
        let class = || self.sites.names.site(event.subject()).map(|(class, _)| class);
        match role {
            Hush => self.context.hushes.push(super::Hush::Kept),
            Unhush => {
                self.context.hushes.pop();
                if self.context.hushes.len() <= self.context.hushes_at_request {
                    self.locks.withdraw_request(self.steps.me);
                }
            }
            UseClass => {
                let class =
                    if event.object == 0 { class() } else { self.by_mirror.get(&event.object).copied() };
                class.inspect(|class| self.use_class(class));
            }
            InitialiseClass => {
                let (Some(class), variable) = (class(), self.steps.variables.fresh()) else { return };
                self.steps.lead(Action::QuietWrite, variable, 0);
                self.initialised.insert(key_of(class), variable);
                self.by_mirror.insert(event.object, class);
            }
            Collect if !self.is_hushed() => self.steps.follow_all(),
            _ if !self.sharing.use_of(event.object).is_shared() => {}
            Interrupt | SeeInterrupt => self.signal(event, INTERRUPT, role == Interrupt),
            Awoken => {
                let location = self.location_inside(event);
                if self.locks.wake(&mut self.steps, location) {
                    self.context.hushes.pop();
                }
            }
            _ if self.is_hushed() => {}
            Unpark | Parked => self.signal(event, PERMIT, role == Unpark),
            Send | Receive => self.signal(event, CHANNELS, role == Send),
            Inspect => self.steps.follow_all(),
            Clone => {
                let fields = self.steps.variables.fields_of(event.object);
                fields.into_iter().for_each(|field| self.steps.access(Action::QuietRead, field, 0));
            }
            _ => self.play_with_lock(role, event),
        }
    }

    fn play_with_lock(&mut self, role: Role, event: &Event) {
        let (location, lock) = (self.location_inside(event), Lock::Explicit(event.object));
        let (locks, steps) = (&mut self.locks, &mut self.steps);
        match role {
            Role::WantLock => {
                locks.request(steps, lock);
                self.context.hushes_at_request = self.context.hushes.len();
            }
            Role::Lock => locks.acquire(steps, lock, Action::Acquire, location),
            Role::TryLock => locks.acquire(steps, lock, Action::TryAcquire, location),
            Role::Unlock => locks.release(steps, lock),
            Role::Share => locks.share(steps, lock, Action::AcquireShared, location),
            Role::TryShare => locks.share(steps, lock, Action::TryAcquireShared, location),
            Role::Unshare => locks.unshare(steps, lock),
            // The condition of a synchroniser that is not one of the locks is followed through its insides.
            Role::Await if locks.wait(steps, lock, event.value) => self.context.hushes.push(Hush::Kept),
            Role::Signal => locks.notify(steps, lock, event.value),
            _ => {}
        }
    }

    /// Orders through a field that the object does not have.
    fn signal(&mut self, event: &Event, field: FieldId, sends: bool) {
        let variable = self.steps.variables.field(event.object, field, false);
        match sends {
            true => self.steps.lead(Action::Update, variable, 0),
            false => self.steps.follow(Action::QuietRead, variable, 0),
        }
    }

    /// Orders the running thread after the initialisers of a class and its supertypes.
    #[cold]
    pub(super) fn use_class(&mut self, class: &'a Class) {
        let mut pending = vec![class];
        while let Some(class) = pending.pop() {
            if class.traced && self.used.insert((self.steps.me, key_of(class))) {
                self.initialised
                    .get(&key_of(class))
                    .inspect(|&&end| self.steps.follow(Action::QuietRead, end, 0));
                pending.extend(self.sites.names.supertypes(class));
            }
        }
    }
}
