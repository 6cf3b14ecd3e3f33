//! Values that differ from level to level, at a node for each change.

/// One value for each level. It shares its lower nodes with those that it was made from.
///
/// The default has `T::default()` everywhere.
#[derive(Clone, Copy, Default)]
pub struct Layered(u32);

#[derive(Clone, Copy, Default)]
struct Layer<T> {
    lowest: u32,
    value: T,
    below: Layered,
}

/// The nodes of many [`Layered`] values.
pub struct Layers<T>(Vec<Layer<T>>);

impl<T: Default> Default for Layers<T> {
    fn default() -> Self {
        Layers(vec![Layer::default()])
    }
}

impl<T: Copy + PartialEq> Layers<T> {
    /// The value at `level`, and the lowest level from which it holds. `layered` forgets the levels above.
    #[inline]
    pub fn descend(&self, layered: &mut Layered, level: u32) -> (T, u32) {
        loop {
            let layer = &self.0[layered.0 as usize];
            if layer.lowest <= level {
                return (layer.value, layer.lowest);
            }
            *layered = layer.below;
        }
    }

    /// As `below`, but with `value` from the level `lowest` up.
    #[inline]
    pub fn cover(&mut self, mut below: Layered, lowest: u32, value: T) -> Layered {
        if self.descend(&mut below, lowest.saturating_sub(1)).0 == value {
            return below;
        }
        self.0.push(Layer { lowest, value, below });
        Layered(self.0.len() as u32 - 1)
    }

    /// How many nodes have been made.
    pub fn count(&self) -> usize {
        self.0.len() - 1
    }

    /// Drops all but the first `count` of those.
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count + 1);
    }
}
