//! Keeps the steps of a run in a file, each with its moment.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::Step;
use crate::action::ACTIONS;

const BLOCK: usize = 8192;
const STEP_BYTES: usize = 12;

/// Where a thread is in its events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// The run's count of points at the thread's latest one, or else at its first event.
    pub point: u64,
    /// How many points the thread has passed.
    pub own_points: u64,
    /// How many events it has had since.
    pub events: u64,
}

impl Moment {
    fn parts(self) -> [u64; 3] {
        [self.point, self.own_points, self.events]
    }
}

/// Steps, and then their moments as differences. All but the last have `BLOCK` of each.
struct Block {
    start: u64,
    steps: usize,
    moment_bytes: usize,
}

pub struct Tape {
    file: File,
    blocks: Vec<Block>,
    steps: Vec<u8>,
    moments: Vec<u8>,
    latest: Moment,
    failure: Option<io::Error>,
}

impl Tape {
    pub fn new(folder: &Path) -> Result<Tape> {
        let file = tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile());
        let file = file.context("cannot make a temporary file for the run's steps")?;
        let (blocks, steps, moments, latest) = Default::default();
        Ok(Tape { file, blocks, steps, moments, latest, failure: None })
    }

    #[inline]
    pub fn push(&mut self, step: Step, moment: Moment) {
        let words = [step.thread << 4 | step.action as u32, step.operand, step.location];
        self.steps.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
        for (part, before) in moment.parts().into_iter().zip(self.latest.parts()) {
            let difference = part.wrapping_sub(before) as i64;
            match i8::try_from(difference) {
                Ok(small) if small != i8::MIN => self.moments.push(small as u8),
                _ => self.moments.extend([i8::MIN as u8].into_iter().chain(part.to_le_bytes())),
            }
        }
        self.latest = moment;
        if self.steps.len() == BLOCK * STEP_BYTES {
            self.write_block();
        }
    }

    #[cold]
    fn write_block(&mut self) {
        let start =
            self.blocks.last().map_or(0, |it| it.start + (it.steps * STEP_BYTES + it.moment_bytes) as u64);
        self.blocks.push(Block {
            start,
            steps: self.steps.len() / STEP_BYTES,
            moment_bytes: self.moments.len(),
        });
        self.steps.append(&mut self.moments);
        if self.failure.is_none() {
            self.failure = self.file.write_all(&self.steps).err();
        }
        self.steps.clear();
        self.latest = Moment::default();
    }

    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err).context("cannot write the run's steps to a temporary file")
    }

    pub fn close(&mut self) -> Result<()> {
        self.write_block();
        self.check()
    }

    pub fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        let (mut bytes, mut steps) = (Vec::new(), Vec::new());
        for block in &self.blocks {
            bytes.resize(block.steps * STEP_BYTES, 0);
            self.file.read_exact_at(&mut bytes, block.start)?;
            steps.clear();
            steps.extend(bytes.as_chunks::<STEP_BYTES>().0.iter().map(|step| {
                let [who, operand, location] =
                    [0, 1, 2].map(|word| u32::from_le_bytes(step.as_chunks().0[word]));
                Step {
                    thread: who >> 4,
                    action: ACTIONS[who as usize % 16 % ACTIONS.len()],
                    operand,
                    location,
                }
            }));
            take(&steps);
        }
        Ok(())
    }

    /// The moment of the step with this index.
    pub fn moment(&self, index: u64) -> Result<Moment> {
        let block = self.blocks.get(index as usize / BLOCK).context("the run has no such step")?;
        let mut bytes = vec![0; block.moment_bytes];
        self.file.read_exact_at(&mut bytes, block.start + (block.steps * STEP_BYTES) as u64)?;
        let (mut rest, mut parts) = (&bytes[..], [0u64; 3]);
        for part in (0..3).cycle().take(3 * (index as usize % BLOCK + 1)) {
            parts[part] = match *rest.split_off_first().context("the run has no such step")? as i8 {
                i8::MIN => u64::from_le_bytes(rest.split_off(..8).unwrap_or_default().try_into()?),
                difference => parts[part].wrapping_add_signed(difference.into()),
            };
        }
        let [point, own_points, events] = parts;
        Ok(Moment { point, own_points, events })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_and_moments_come_back_across_blocks() {
        let entry = |n: u64| {
            let action = ACTIONS[n as usize % ACTIONS.len()];
            let step = Step { thread: n as u32 % 5, action, operand: !(n as u32), location: n as u32 };
            (step, Moment { point: n * n % 300, own_points: n << 30, events: n % 130 })
        };
        let (mut tape, count) = (Tape::new(&std::env::temp_dir()).unwrap(), 2 * BLOCK as u64 + 3);
        (0..count).map(entry).for_each(|(step, moment)| tape.push(step, moment));
        tape.close().unwrap();

        let mut steps = Vec::new();
        tape.scan(&mut |some| steps.extend_from_slice(some)).unwrap();
        assert!(steps.into_iter().eq((0..count).map(|n| entry(n).0)));
        for index in (0..count).step_by(97).chain([BLOCK as u64, count - 1]) {
            assert_eq!(tape.moment(index).unwrap(), entry(index).1);
        }
    }
}
