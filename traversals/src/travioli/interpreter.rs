//! Follows a trace's stack and memory, and shows each activation the reads of its inputs.
//!
//! Nothing is copied from callee to caller. All activations share one log, in which each read says down to
//! which depth it is an input. An activation that ends surveys its part of the log, then strikes out what is no
//! input further down. When the log is full, the open activations survey it early, and it starts again.
//!
//! The nested activations of a recursion are left to the [`Nests`], for as long as that pays and the log has room.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::Options;
use super::memory::{Memory, Write};
use super::nearby::NearbySet;
use super::nests::Nests;
use super::rows::{Access, Action, Cell, Object, Row};
use super::summary::Summary;
use super::survey::{Entry, Read, Survey};
use super::tables::Strings;
use crate::Location;
use crate::contexts::Context;
use crate::recursion::Recursion;

/// See [`Options::credit`].
const CREDIT_PER_EVENT: usize = 4;
const ALWAYS_SURVEYED: u32 = 2;
/// How many reads the other open activations of recursions may hold between them, given any limit at all.
const MOST_HELD: usize = 1 << 18;
/// To empty the log would break up the nests. So it grows by a buffer for so many levels, up to so many buffers,
/// or else by so many entries for each live cell and open activation.
const LEVELS_PER_BUFFER: usize = 16;
const MOST_BUFFERS: usize = 64;
const ENTRIES_PER_CELL: usize = 16;

struct Function {
    location: Location,
    is_analysed: bool,
    open_activations: u32,
}

#[derive(Default)]
struct Activation {
    /// Rises with each call.
    serial: u64,
    function: u32,
    /// How many activations of the function lie below.
    nesting: u32,
    context: Context,
    /// The depth of the nearest activation, this one included, whose function is analysed; else 0.
    analysed_depth: usize,
    /// Where its part of the log starts.
    start: usize,
    progress: Progress,
}

#[derive(Default)]
enum Progress {
    #[default]
    Excluded,
    Waiting,
    Begun(Box<Survey>),
    Abridged,
}

pub struct Interpreter<'a> {
    strings: &'a Strings,
    buffer: usize,
    functions: Vec<Function>,
    function_ids: FxHashMap<Location, u32>,
    /// Starts with the top level, which is never analysed.
    stack: Vec<Activation>,
    recursion: Recursion,
    nests: Nests,
    calls: u64,
    memory: Memory,
    memory_limit: usize,
    most_live_cells: usize,
    log: Vec<Entry>,
    credit: usize,
    most_held: usize,

    /// Serves every activation that ends before the log is full.
    spare: Survey,
    summary: Summary,
}

impl<'a> Interpreter<'a> {
    pub fn new(strings: &'a Strings, options: &Options) -> Self {
        Interpreter {
            strings,
            buffer: options.buffer,
            functions: Vec::new(),
            function_ids: FxHashMap::default(),
            stack: vec![Activation::default()],
            recursion: Recursion::default(),
            nests: Nests::default(),
            calls: 0,
            memory: Memory::default(),
            memory_limit: options.buffer,
            most_live_cells: 0,
            log: Vec::new(),
            credit: options.credit,
            most_held: if options.credit == usize::MAX { usize::MAX } else { MOST_HELD },
            spare: Survey::default(),
            summary: Summary::default(),
        }
    }

    pub fn apply(&mut self, row: Row, is_analysed: impl Fn(Location) -> bool) -> Result<()> {
        self.credit = self.credit.saturating_add(CREDIT_PER_EVENT);
        match row {
            Row::Access(access) => {
                let Access { cell, receiver, .. } = access;
                ensure!(self.strings.has(cell.name), "there is no string {}", cell.name);
                if receiver.is_none() && access.action != Action::Bind {
                    self.memory.roots.entry(cell.object).or_default();
                }
                self.access(access, cell);
                if let Some(object) = receiver.filter(|&receiver| receiver != cell.object) {
                    self.access(access, Cell { object, ..cell });
                }
            }
            Row::Call { site, function, frame } => {
                self.memory.roots.insert(frame, Some(function));
                let id = *self.function_ids.entry(function).or_insert_with(|| {
                    let is_analysed = is_analysed(function);
                    self.functions.push(Function { location: function, is_analysed, open_activations: 0 });
                    self.nests.add_function(function);
                    self.functions.len() as u32 - 1
                });
                self.enter(site, id);
            }
            Row::End => self.leave()?,
        }
        self.nests.close_spent(&mut self.summary, &mut self.credit);
        let held = self.log.len().max(self.nests.size());
        if self.buffer == 0 || held >= self.buffer && held >= self.room_in_log() {
            self.empty_log();
        }
        Ok(())
    }

    /// Whether it is time to [`forget`](Self::forget).
    pub fn is_crowded(&self) -> bool {
        self.memory.writes.len() + self.memory.roots.len() > self.memory_limit
    }

    /// Drops the objects that the trace will not use again, unless an open activation has read them.
    pub fn forget(&mut self, is_dead: impl Fn(Object) -> bool) {
        let mut wanted: NearbySet<Cell> = self.log.iter().filter_map(Entry::cell).collect();
        for activation in &self.stack {
            if let Progress::Begun(survey) = &activation.progress {
                wanted.extend(survey.cells());
            }
        }
        let mut live_cells = 0;
        self.memory.writes.retain(|cell, _| {
            let is_live = !is_dead(cell.object);
            live_cells += usize::from(is_live);
            is_live || wanted.contains(cell)
        });
        self.most_live_cells = self.most_live_cells.max(live_cells);
        self.memory.roots.retain(|&object, _| !is_dead(object));
        self.memory_limit = self.buffer.max(2 * (self.memory.writes.len() + self.memory.roots.len()));
    }

    pub fn into_summary(mut self) -> Summary {
        self.nests.close_all(&mut self.summary, &mut self.credit);
        self.summary
    }

    #[inline]
    fn access(&mut self, Access { action, location, value, .. }: Access, cell: Cell) {
        if cell.object == 0 {
            return;
        }
        let depth = (self.stack.len() - 1).saturating_sub(usize::from(action == Action::Bind));
        let activation = &self.stack[depth];
        let spot = (activation.context, location);
        if action != Action::Read {
            let write =
                self.memory.writes.entry(cell).or_insert(Write { writer: 0, spot, is_watched: false });
            if write.is_watched && write.spot != spot {
                self.nests.rewrite(cell);
            }
            (write.writer, write.spot) = (write.writer.max(activation.serial), spot);
        } else if let Some(&mut Write { writer, ref mut is_watched, .. }) = self.memory.writes.get_mut(&cell)
            && writer < self.stack[activation.analysed_depth].serial
        {
            let floor = match self.stack[depth - 1].serial <= writer {
                true => depth,
                false if writer < self.stack[1].serial => 1,
                false => self.stack.partition_point(|activation| activation.serial <= writer),
            };
            let root = self.memory.roots.get(&cell.object).copied();
            let read = Read { spot, cell, value, root, floor: floor as u32 };
            *is_watched |= self.nests.read(&read, writer);
            self.log.push(Entry::Read(read));
        }
    }

    fn enter(&mut self, site: Location, id: u32) {
        let (depth, function) = (self.stack.len(), &mut self.functions[id as usize]);
        let caller = &self.stack[depth - 1];
        let context = match self.recursion.enter(id, depth, 0) {
            Some(lowest) => self.stack[lowest].context,
            None => self.summary.contexts.extend(caller.context, site),
        };
        let (analysed_depth, progress) = match function.is_analysed {
            true => (depth, Progress::Waiting),
            false => (caller.analysed_depth, Progress::Excluded),
        };
        self.log.push(Entry::Enter { site, function: id });
        self.calls += 1;
        let (serial, nesting, start) = (self.calls, function.open_activations, self.log.len());
        function.open_activations += 1;
        self.nests.enter(id, site, function.is_analysed.then_some(serial), &mut self.summary.contexts);
        self.stack.push(Activation {
            serial,
            function: id,
            nesting,
            context,
            analysed_depth,
            start,
            progress,
        });
    }

    fn leave(&mut self) -> Result<()> {
        let Some(activation) = self.stack.pop_if(|top| top.serial > 0) else { bail!("no call is open") };
        let depth = self.stack.len();
        self.recursion.leave(depth);
        self.functions[activation.function as usize].open_activations -= 1;
        match self.nests.leave(activation.function, &mut self.summary, &self.memory, self.strings) {
            None => self.survey(activation, depth),
            Some(0) => self.strike_out(activation.start, depth),
            Some(_) => {}
        }
        if self.log.pop_if(|last| matches!(last, Entry::Enter { .. })).is_none() {
            self.log.push(Entry::Leave);
        }
        Ok(())
    }

    /// Sums up an activation that has ended at `depth`, and is in no nest.
    fn survey(&mut self, mut activation: Activation, depth: usize) {
        let function = &self.functions[activation.function as usize];
        let entries = &self.log[activation.start..];
        activation.afford(entries.len(), &mut self.credit);
        let survey = match &mut activation.progress {
            Progress::Excluded => None,
            Progress::Waiting => Some(self.spare.restart(activation.function)),
            Progress::Begun(survey) => Some(&mut **survey),
            Progress::Abridged => {
                self.summary.add_abridged(function.location);
                None
            }
        };
        if let Some(survey) = survey {
            survey.take(entries, depth, &mut self.summary.contexts);
            self.summary.add(function.location, activation.nesting > 0, survey, &self.memory, self.strings);
            self.strike_out(activation.start, depth);
        }
    }

    fn room_in_log(&self) -> usize {
        match self.nests.most_levels {
            0 => self.stack.len(),
            levels => {
                let for_depth = self.buffer * (levels / LEVELS_PER_BUFFER).min(MOST_BUFFERS);
                for_depth.max(ENTRIES_PER_CELL * (self.most_live_cells + self.stack.len()))
            }
        }
    }

    /// Drops the reads from `start` on that are no input below `depth`, and the calls that are left empty.
    fn strike_out(&mut self, start: usize, depth: usize) {
        let mut kept = start;
        for index in start..self.log.len() {
            match self.log[index] {
                Entry::Read(read) if read.floor as usize >= depth => {}
                Entry::Leave if kept > start && matches!(self.log[kept - 1], Entry::Enter { .. }) => {
                    kept -= 1
                }
                entry => {
                    self.log[kept] = entry;
                    kept += 1;
                }
            }
        }
        self.log.truncate(kept);
    }

    #[cold]
    fn empty_log(&mut self) {
        self.nests.close_all(&mut self.summary, &mut self.credit);
        let mut room = self.most_held;
        for (depth, activation) in self.stack.iter_mut().enumerate() {
            let entries = &self.log[std::mem::take(&mut activation.start)..];
            let cost = if room > 0 { entries.len() + Survey::PRICE } else { usize::MAX };
            activation.afford(cost, &mut self.credit);
            if let Progress::Waiting = activation.progress {
                let mut survey = Box::<Survey>::default();
                survey.restart(activation.function);
                activation.progress = Progress::Begun(survey);
            }
            if let Progress::Begun(survey) = &mut activation.progress {
                survey.take(entries, depth, &mut self.summary.contexts);
                survey.drop_repeats();
                if activation.nesting >= ALWAYS_SURVEYED {
                    room = room.saturating_sub(survey.mentions.len());
                }
            }
        }
        self.log.clear();
    }
}

impl Activation {
    /// Pays for a survey of so many entries, or else gives up on this activation.
    fn afford(&mut self, entries: usize, credit: &mut usize) {
        if self.nesting >= ALWAYS_SURVEYED && matches!(self.progress, Progress::Waiting | Progress::Begun(_))
        {
            match credit.checked_sub(entries) {
                Some(rest) => *credit = rest,
                None => self.progress = Progress::Abridged,
            }
        }
    }
}
