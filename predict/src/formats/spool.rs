//! Keeps the steps of a trace that was read once: in memory, or in a nameless file if they are many.

use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result};

use crate::Step;
use crate::action::ACTIONS;

const STEPS_IN_MEMORY: usize = if cfg!(test) { 3 } else { 1 << 23 };
const STEPS_PER_BLOCK: usize = if cfg!(test) { 2 } else { 1 << 13 };
const RECORD: usize = size_of::<u128>();

/// Steps, each with its *origin*: the number of its line or event in the source.
#[derive(Default)]
pub(super) struct Spool {
    file: Option<File>,
    in_file: u64,
    steps: Vec<Step>,
    origins: Vec<u32>,
}

impl Spool {
    pub fn len(&self) -> u64 {
        self.in_file + self.steps.len() as u64
    }

    #[inline]
    pub fn push(&mut self, step: Step, origin: u32) -> Result<()> {
        if self.steps.len() == STEPS_IN_MEMORY {
            self.spill().context("cannot keep the trace in a temporary file")?;
        }
        self.steps.push(step);
        self.origins.push(origin);
        Ok(())
    }

    pub fn origin(&self, index: u64) -> Result<u32> {
        let mut record = [0; RECORD];
        match self.file.as_ref().filter(|_| index < self.in_file) {
            Some(file) => file.read_exact_at(&mut record, index * RECORD as u64)?,
            None => return Ok(self.origins[(index - self.in_file) as usize]),
        }
        Ok(decode(record).1)
    }

    pub fn replace(&mut self, index: u64, step: Step) -> Result<()> {
        match self.file.as_ref().filter(|_| index < self.in_file) {
            Some(file) => file.write_all_at(&encode(step, self.origin(index)?), index * RECORD as u64)?,
            None => self.steps[(index - self.in_file) as usize] = step,
        }
        Ok(())
    }

    pub fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        if let Some(file) = &self.file {
            let (mut records, mut steps) = (Vec::new(), Vec::new());
            for first in (0..self.in_file).step_by(STEPS_PER_BLOCK) {
                records.resize((self.in_file - first).min(STEPS_PER_BLOCK as u64) as usize, [0; RECORD]);
                file.read_exact_at(records.as_flattened_mut(), first * RECORD as u64)?;
                steps.clear();
                steps.extend(records.iter().map(|&record| decode(record).0));
                take(&steps);
            }
        }
        take(&self.steps);
        Ok(())
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        for (steps, origins) in self.steps.chunks(STEPS_PER_BLOCK).zip(self.origins.chunks(STEPS_PER_BLOCK)) {
            let records: Vec<_> =
                steps.iter().zip(origins).map(|(&step, &origin)| encode(step, origin)).collect();
            file.write_all_at(records.as_flattened(), self.in_file * RECORD as u64)?;
            self.in_file += steps.len() as u64;
        }
        self.steps.clear();
        self.origins.clear();
        Ok(())
    }
}

fn encode(Step { thread, action, operand, location }: Step, origin: u32) -> [u8; RECORD] {
    let words = [thread << 8 | action as u32, operand, location, origin].map(u32::to_ne_bytes);
    std::array::from_fn(|at| words[at / 4][at % 4])
}

fn decode(record: [u8; RECORD]) -> (Step, u32) {
    let [head, operand, location, origin] =
        std::array::from_fn(|at| u32::from_ne_bytes(record.as_chunks().0[at]));
    (Step { thread: head >> 8, action: ACTIONS[head as u8 as usize], operand, location }, origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_come_back_from_the_file_and_from_memory() {
        let mut steps: Vec<Step> = (0..)
            .zip(ACTIONS)
            .map(|(n, action)| Step { thread: n, action, operand: !n, location: n << 20 })
            .collect();
        let mut spool = Spool::default();
        (100..).zip(&steps).for_each(|(origin, &step)| spool.push(step, origin).unwrap());
        for index in [1, 13] {
            steps[index] = steps[0];
            spool.replace(index as u64, steps[0]).unwrap();
            assert_eq!(spool.origin(index as u64).unwrap(), 100 + index as u32);
        }
        let mut scanned = Vec::new();
        spool.scan(&mut |some| scanned.extend_from_slice(some)).unwrap();
        assert_eq!(scanned, steps);
    }
}
