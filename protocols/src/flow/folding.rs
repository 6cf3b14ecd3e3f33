//! When the machine [folds](super::folds) containers.

use super::folds::Folder;
use super::machine::Machine;
use super::object::{Type, Value};
use super::sharing::Losses;
use super::state::State;

/// How many objects a loop with no known bound may put into a container before that is folded.
const MOST_UNFOLDED: usize = 6;

impl Machine<'_> {
    /// Applies `change` to a container, unless it gives `None`. `in_hand` are the instruction's operands.
    pub fn refold<T>(
        &mut self,
        state: &mut State,
        container: Value,
        in_hand: &[Value],
        change: impl FnOnce(&mut Folder) -> Option<T>,
    ) -> Option<T> {
        // A library's containers are mostly its clients', which are not followed anyway.
        (!self.is_library()).then_some(())?;
        let mut losses = Losses::default();
        let result = state.refold(container, in_hand, &mut losses, change)?;
        self.has_folded = true;
        self.note_excess(losses);
        Some(result)
    }

    /// Folds the arrays and lists of a loop that has kept making objects since it was in the `first` state.
    pub fn fold_growing(&mut self, state: &mut State, first: &State) {
        if self.is_library() || state.heap.len() < MOST_UNFOLDED {
            return;
        }
        let objects = state.reachable(&state.roots());
        if objects.len() < first.reachable(&first.roots()).len() + MOST_UNFOLDED {
            return;
        }
        for value in objects {
            let is_large = state.object(value).is_some_and(|it| it.fields.len() > MOST_UNFOLDED);
            let is_array = self.type_of(state, value) == Type::Array;
            if is_large && (is_array || state.is_list(value)) {
                self.refold(state, value, &[], |it| it.fold(MOST_UNFOLDED));
            }
        }
    }

    /// Takes back each element that was copied out, where that loses nothing. A callee could not do it, since it
    /// must take its caller to hold the element.
    pub fn settle_folds(&mut self, state: &mut State, in_hand: &[Value]) {
        self.refold_each(state, in_hand, |it| it.take_back());
    }

    /// Notes that `sum` is `number` plus `step`. That may be a container's next index, or its last.
    pub fn note_sum(&mut self, state: &mut State, number: Value, step: i32, sum: Value) {
        if self.has_folded {
            state.note_sum(number, step, sum);
        }
        if step == -1 {
            self.refold_each(state, &[], |it| it.turn_round(number, sum));
        }
    }

    fn refold_each(
        &mut self,
        state: &mut State,
        in_hand: &[Value],
        change: impl Fn(&mut Folder) -> Option<()>,
    ) {
        if self.has_folded {
            for container in state.folded_containers() {
                self.refold(state, container, in_hand, &change);
            }
        }
    }

    /// Lists the elements of a folded container one by one again, if that can be done.
    pub fn unfold(&mut self, state: &mut State, container: Value) {
        if state.is_folded(container) {
            self.refold(state, container, &[], |it| it.unfold());
        }
    }
}
