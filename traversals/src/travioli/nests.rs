//! Decides which activations are levels of a [`Nest`], and passes the events on to each nest that has any.

use super::memory::Memory;
use super::nest::Nest;
use super::rows::Cell;
use super::summary::Summary;
use super::survey::Read;
use super::tables::Strings;
use crate::Location;
use crate::contexts::Contexts;

struct Function {
    location: Location,
    /// The depth of its highest open activation.
    top: Option<u32>,
    nest: Box<Nest>,
    /// Set from when a nest is given up until the recursion ends.
    is_tangled: bool,
}

#[derive(Default)]
pub struct Nests {
    /// By id.
    functions: Vec<Function>,
    /// For each open activation, the depth of the previous one of its function.
    previous: Vec<Option<u32>>,
    /// The functions whose nests have levels.
    open: Vec<u32>,
    /// The most levels that a nest has had since none was open.
    pub most_levels: usize,
}

impl Nests {
    pub fn add_function(&mut self, location: Location) {
        self.functions.push(Function { location, top: None, nest: Box::default(), is_tangled: false });
    }

    /// How many reads the largest nest holds.
    #[inline]
    pub fn size(&self) -> usize {
        self.open.iter().map(|&id| self.functions[id as usize].nest.size()).max().unwrap_or_default()
    }

    /// Notes a call of the function `id`. It has a `serial` number if it is analysed.
    pub fn enter(&mut self, id: u32, site: Location, serial: Option<u64>, contexts: &mut Contexts) {
        let (function, depth) = (&mut self.functions[id as usize], self.previous.len() as u32);
        let previous = function.top.replace(depth);
        self.previous.push(previous);
        if let Some(serial) = serial.filter(|_| previous.is_some() && !function.is_tangled) {
            self.open.extend((function.nest.height() == 0).then_some(id));
            function.nest.enter_level(serial);
            self.most_levels = self.most_levels.max(function.nest.height());
        }
        for &other in self.open.iter().filter(|&&other| other != id) {
            let distance = previous.map(|previous| (depth - previous) as usize);
            self.functions[other as usize].nest.enter_other(site, distance, contexts);
        }
    }

    /// Notes the end of the top activation, which is of the function `id`. If it is a level, tells `summary` of it,
    /// and returns how many are left.
    pub fn leave(
        &mut self,
        id: u32,
        summary: &mut Summary,
        memory: &Memory,
        strings: &Strings,
    ) -> Option<usize> {
        for &other in self.open.iter().filter(|&&other| other != id) {
            self.functions[other as usize].nest.leave_other();
        }
        let function = &mut self.functions[id as usize];
        function.top = self.previous.pop().flatten();
        function.is_tangled &= function.top.is_some();
        let left = function.nest.height().checked_sub(1)?;
        function.nest.leave_level(function.location, summary, memory, strings);
        Some(left)
    }

    /// See [`Nest::read`].
    #[inline]
    pub fn read(&mut self, read: &Read, writer: u64) -> bool {
        self.open.iter().fold(false, |any, &id| any | self.functions[id as usize].nest.read(read, writer))
    }

    /// See [`Nest::rewrite`].
    pub fn rewrite(&mut self, cell: Cell) {
        self.open.iter().for_each(|&id| self.functions[id as usize].nest.rewrite(cell));
    }

    /// Closes the nests that have no level left or are tangled.
    #[inline]
    pub fn close_spent(&mut self, summary: &mut Summary, credit: &mut usize) {
        self.close_if(|nest| nest.height() == 0 || nest.is_tangled(), summary, credit);
    }

    /// The levels that are still open have to be surveyed alone after this.
    pub fn close_all(&mut self, summary: &mut Summary, credit: &mut usize) {
        self.close_if(|_| true, summary, credit);
    }

    #[inline]
    fn close_if(&mut self, is_due: impl Fn(&Nest) -> bool, summary: &mut Summary, credit: &mut usize) {
        while let Some(at) = self.open.iter().position(|&id| is_due(&self.functions[id as usize].nest)) {
            let function = &mut self.functions[self.open.remove(at) as usize];
            function.is_tangled = function.nest.is_tangled();
            function.nest.close(function.location, summary, credit);
        }
        if self.open.is_empty() {
            self.most_levels = 0;
        }
    }
}
