//! A thread's activations, and the loops that they are in.

use wiretap_history::{MethodId, SiteId, ThreadId};

use super::{Object, Time};
use crate::recursion::Recursion;

#[derive(Clone, Copy, Default)]
pub struct Activation {
    pub method: MethodId,
    /// The latest call that it has made.
    pub call: SiteId,
    pub is_calling: bool,
    /// A hash of its acyclic execution context.
    context: u64,
    started: Time,
    called: Time,
    /// When its method last began again above it.
    recursed: Time,
    /// The depth of the lowest activation of its method.
    lowest: u32,
    /// The depth of the nearest activation of the program's own code, this one included; else 0.
    program_depth: u32,
    last_branch: SiteId,
    first_argument: u32,
    first_lap: u32,
}

/// The instructions from `first` to `last`, which a method numbers in order.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Span {
    first: SiteId,
    last: SiteId,
}

impl Span {
    const EMPTY: Span = Span { first: SiteId::MAX, last: 0 };

    fn and(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    fn covers(self, other: Span) -> bool {
        self.and(other) == self
    }
}

/// The latest jump back over a span.
struct Lap {
    span: Span,
    time: Time,
}

/// How control got from one read to the next: the activation that holds both, and the loops that it went round.
#[derive(Clone, Copy)]
pub struct Route {
    /// That activation's context, and the call that it is in, if the second read is a callee's.
    turn: (u64, Option<SiteId>),
    loops: Span,
}

impl Route {
    pub fn and(self, later: Route) -> Route {
        if self.turn == later.turn { Route { loops: self.loops.and(later.loops), ..later } } else { later }
    }

    pub fn covers(self, other: Route) -> bool {
        self.turn == other.turn && self.loops.covers(other.loops)
    }
}

/// A parameter by its number, or else `this`.
pub type Parameter = Option<u8>;

/// Depth 0 stands for whatever started the thread.
pub struct Stack {
    activations: Vec<Activation>,
    arguments: Vec<(Object, Parameter)>,
    laps: Vec<Lap>,
    program_recursion: Recursion,
    /// Apart, since it may hold a method many times, which would slow the search for the program's.
    library_recursion: Recursion,
}

impl Stack {
    pub fn new(thread: ThreadId) -> Stack {
        let bottom = Activation { method: MethodId::MAX, context: mix(1, thread), ..Activation::default() };
        Stack {
            activations: vec![bottom],
            arguments: Vec::new(),
            laps: Vec::new(),
            program_recursion: Recursion::default(),
            library_recursion: Recursion::default(),
        }
    }

    #[inline]
    pub fn top(&self) -> &Activation {
        self.activations.last().expect("the bottom stays")
    }

    #[inline]
    fn top_mut(&mut self) -> &mut Activation {
        self.activations.last_mut().expect("the bottom stays")
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.activations.len() - 1
    }

    #[inline]
    pub fn enter(&mut self, method: MethodId, is_library: bool, now: Time) {
        let (depth, &Activation { context, call, program_depth, .. }) = (self.activations.len(), self.top());
        let lowest = match is_library {
            // A `foreach` in the body of a `foreach` is a nested loop, and no recursion.
            true => self.library_recursion.enter(method, depth, program_depth as usize),
            false => self.program_recursion.enter(method, depth, 0),
        };
        let (lowest, context) = match lowest {
            Some(lowest) => {
                self.activations[lowest].recursed = now;
                (lowest, self.activations[lowest].context)
            }
            None => (depth, mix(context, call)),
        };
        self.activations.push(Activation {
            method,
            context,
            started: now,
            lowest: lowest as u32,
            program_depth: if is_library { program_depth } else { depth as u32 },
            first_argument: self.arguments.len() as u32,
            first_lap: self.laps.len() as u32,
            ..Activation::default()
        });
    }

    #[inline]
    pub fn bind(&mut self, parameter: Parameter, object: Object) {
        self.arguments.push((object, parameter));
    }

    /// Ends the innermost activation of `method`, and those above it: a constructor may end without an event.
    #[inline]
    pub fn leave(&mut self, method: MethodId) {
        if self.top().method == method || self.return_to(method) {
            self.pop();
        }
    }

    /// Ends the activations above the innermost one of `method`, if there is one.
    #[cold]
    pub fn return_to(&mut self, method: MethodId) -> bool {
        let Some(depth) = self.activations.iter().rposition(|open| open.method == method) else {
            return false;
        };
        while self.depth() > depth {
            self.pop();
        }
        self.end_call();
        true
    }

    #[inline]
    fn pop(&mut self) {
        self.program_recursion.leave(self.depth());
        self.library_recursion.leave(self.depth());
        let &Activation { first_argument, first_lap, .. } = self.top();
        self.arguments.truncate(first_argument as usize);
        self.laps.truncate(first_lap as usize);
        self.activations.pop();
    }

    #[inline]
    pub fn begin_call(&mut self, site: SiteId, now: Time) {
        let top = self.top_mut();
        (top.call, top.called, top.is_calling) = (site, now, true);
    }

    #[inline]
    pub fn end_call(&mut self) {
        self.top_mut().is_calling = false;
    }

    /// Every loop holds a branch, so a branch that is not further on than the last one means another lap.
    #[inline]
    pub fn branch(&mut self, site: SiteId, now: Time) {
        let top = self.top_mut();
        let (span, first_lap) = (Span { first: site, last: top.last_branch }, top.first_lap as usize);
        top.last_branch = site;
        if span.first <= span.last {
            match self.laps[first_lap..].last_mut() {
                Some(lap) if lap.span == span => lap.time = now,
                _ => {
                    self.laps.extract_if(first_lap.., |lap| span.covers(lap.span)).for_each(drop);
                    self.laps.push(Lap { span, time: now });
                }
            }
        }
    }

    /// Stands for an instruction in the present context, which is the top activation's or in its call of the JDK.
    #[inline]
    pub fn key(&self, site: SiteId, is_in_jdk: bool) -> u64 {
        let top = self.top();
        mix(if is_in_jdk { mix(top.context, top.call) } else { top.context }, site)
    }

    /// The depth of the innermost activation that was there at `time`.
    #[inline]
    pub fn depth_at(&self, time: Time) -> usize {
        match self.top().started <= time {
            true => self.depth(),
            false => self.activations.partition_point(|activation| activation.started <= time) - 1,
        }
    }

    /// `None` if the thread has spent all that time in one call of the JDK, whose loops are not seen.
    #[inline]
    pub fn route_since(&self, time: Time) -> Option<Route> {
        let depth = self.depth_at(time);
        let (holder, callee) = (&self.activations[depth], self.activations.get(depth + 1));
        if callee.is_none() && holder.is_calling && holder.called <= time {
            return None;
        }
        let laps =
            holder.first_lap as usize..callee.map_or(self.laps.len(), |callee| callee.first_lap as usize);
        let recent = self.laps[laps].iter().rev().take_while(|lap| lap.time > time);
        let loops = recent.fold(Span::EMPTY, |loops, lap| loops.and(lap.span));
        Some(Route { turn: (holder.context, callee.map(|_| holder.call)), loops })
    }

    /// The depth of the innermost activation that was there at `time`, if it has called itself since.
    pub fn recursion_since(&self, time: Time) -> Option<usize> {
        Some(self.depth_at(time)).filter(|&depth| self.activations[depth].recursed > time)
    }

    /// The depth of the nearest activation of the program's own at or below `depth`.
    #[inline]
    pub fn program_at(&self, depth: usize) -> Option<usize> {
        Some(self.activations[depth].program_depth as usize).filter(|&depth| depth > 0)
    }

    #[inline]
    pub fn at(&self, depth: usize) -> &Activation {
        &self.activations[depth]
    }

    /// The program's instruction that is responsible for one at `site`.
    #[inline]
    pub fn blame(&self, site: SiteId, is_in_jdk: bool) -> Option<SiteId> {
        let depth = self.program_at(self.depth())?;
        Some(if is_in_jdk || depth < self.depth() { self.activations[depth].call } else { site })
    }

    /// The program's calls that lead from the method at depth `base` to the top, without cycles, innermost first.
    pub fn calls_from(&self, base: usize) -> impl Iterator<Item = SiteId> {
        let base = self.activations[base].lowest as usize;
        let caller = move |&depth: &usize| {
            let lowest = Some(self.activations[depth].lowest as usize).filter(|&lowest| lowest > base)?;
            self.program_at(lowest - 1)
        };
        std::iter::successors(self.program_at(self.depth()), caller)
            .skip(1)
            .map(|depth| self.activations[depth].call)
    }

    /// As what the activation at `depth` was given `object`.
    pub fn parameter(&self, depth: usize, object: Object) -> Option<Parameter> {
        let end = self
            .activations
            .get(depth + 1)
            .map_or(self.arguments.len(), |callee| callee.first_argument as usize);
        let arguments = &self.arguments[self.activations[depth].first_argument as usize..end];
        arguments.iter().find(|&&(argument, _)| argument == object).map(|&(_, parameter)| parameter)
    }
}

#[inline]
fn mix(hash: u64, part: u32) -> u64 {
    let product = u128::from(hash.wrapping_add(part.into())) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
