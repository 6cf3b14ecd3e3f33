//! Which objects an activation reached through which others.
//!
//! Travioli copies a set of ancestors along every read, which is quadratic in a list's length. Here a read makes
//! a new *version* of its result that points at the version of its source, and sets are never spelled out.

use super::nearby::{NearbyMap, NearbySet};
use super::rows::{Cell, Object};
use super::survey::clear;

/// An index into the versions. A version's parents come before it.
type VersionId = u32;

struct Version {
    object: Object,
    /// The object's previous version, and the version that it was read from. The first version has neither.
    parents: Option<[VersionId; 2]>,
}

#[derive(Clone, Copy)]
struct Span {
    first: VersionId,
    last: VersionId,
}

/// Which of the objects in question a version descends from.
#[derive(Clone, Copy, PartialEq)]
enum Descent {
    None,
    One(Object),
    Several,
}

impl Descent {
    fn and(self, other: Descent) -> Descent {
        match (self, other) {
            (Descent::None, only) | (only, Descent::None) => only,
            _ if self == other => self,
            _ => Descent::Several,
        }
    }
}

#[derive(Default)]
pub struct Ancestry {
    versions: Vec<Version>,
    spans: NearbyMap<Object, Span>,
    /// For a source and the distance to a result, the last version of the one that led to the other.
    links: NearbyMap<(Object, Object), VersionId>,
}

impl Ancestry {
    pub fn clear(&mut self) {
        self.versions.clear();
        clear(&mut self.spans);
        clear(&mut self.links);
    }

    /// Notes a read from `source` that gave `result`.
    #[inline]
    pub fn link(&mut self, source: Object, result: Object) {
        let from = span_of(&mut self.spans, &mut self.versions, source).last;
        if self
            .links
            .insert((source, result.wrapping_sub(source)), from)
            .is_none_or(|known| known != from && source != result)
        {
            let span = span_of(&mut self.spans, &mut self.versions, result);
            self.versions.push(Version { object: result, parents: Some([span.last, from]) });
            span.last = self.versions.len() as VersionId - 1;
        }
    }

    /// Whether two different ones of `cells` have objects of which one is an ancestor of the other.
    pub fn connects(&self, cells: &[Cell]) -> bool {
        if cells.iter().all(|&cell| cell == cells[0]) {
            return false;
        }
        let mut members = NearbyMap::default();
        for cell in cells {
            let Some(&span) = self.spans.get(&cell.object) else { continue };
            let (name, _) = *members.entry(cell.object).or_insert((cell.name, span));
            // An object is its own ancestor once a read has given it.
            if name != cell.name && span.first != span.last {
                return true;
            }
        }
        let mut descents = NearbyMap::default();
        for id in self.versions_behind(members.values().map(|&(_, span)| span)) {
            let Version { object, parents } = self.versions[id as usize];
            let own = if members.contains_key(&object) { Descent::One(object) } else { Descent::None };
            let inherited = parents.iter().flatten().filter_map(|parent| descents.get(parent).copied());
            let descent = inherited.fold(own, Descent::and);
            if own != Descent::None && descent == Descent::Several {
                return true;
            }
            descents.insert(id, descent);
        }
        false
    }

    /// The ancestors of these objects that could descend from one of them, in order.
    fn versions_behind(&self, spans: impl Iterator<Item = Span> + Clone) -> Vec<VersionId> {
        let oldest = spans.clone().map(|span| span.first).min().unwrap_or_default();
        let (mut pending, mut found): (Vec<_>, _) =
            (spans.map(|span| span.last).collect(), NearbySet::default());
        while let Some(id) = pending.pop() {
            if id >= oldest && found.insert(id) {
                pending.extend(self.versions[id as usize].parents.iter().flatten());
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }
}

#[inline]
fn span_of<'a>(
    spans: &'a mut NearbyMap<Object, Span>,
    versions: &mut Vec<Version>,
    object: Object,
) -> &'a mut Span {
    spans.entry(object).or_insert_with(|| {
        versions.push(Version { object, parents: None });
        let id = versions.len() as VersionId - 1;
        Span { first: id, last: id }
    })
}
