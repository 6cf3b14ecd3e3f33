//! A trace in either of RAPID's formats.

use std::io::Read;

use anyhow::Result;

use super::names::Names;
use super::spool::Spool;
use super::tidy::{FIRST_VARIABLE, Tidy};
use super::{rapid_bin, std_text};
use crate::report::{Description, Operand, Run};
use crate::{Step, Trace};

/// How a trace of RAPID's is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RapidFormat {
    /// Text.
    Std,
    /// Binary.
    RapidBin,
}

impl RapidFormat {
    /// The format of a file that begins with these two bytes. No history begins as either does.
    pub fn of(start: [u8; 2]) -> Option<RapidFormat> {
        match start {
            // The number of threads, which have ten bits.
            _ if (1..=1 << 10).contains(&u16::from_be_bytes(start)) => Some(RapidFormat::RapidBin),
            [b'\t' | b'\n' | b'\r' | b' '..=b'~' | 0xc2.., _] => Some(RapidFormat::Std),
            _ => None,
        }
    }
}

/// A trace while it is read.
#[derive(Default)]
pub(super) struct Reading {
    pub tidy: Tidy,
    pub threads: Names,
    pub variables: Names,
    pub locks: Names,
}

/// A trace of RAPID's, with its names.
pub struct RapidRun {
    format: RapidFormat,
    spool: Spool,
    threads: Names,
    variables: Names,
    locks: Names,
}

impl RapidRun {
    /// Reads `source` to its end.
    pub fn read(source: impl Read + Send, format: RapidFormat) -> Result<RapidRun> {
        let mut reading = Reading::default();
        match format {
            RapidFormat::Std => std_text::read(source, &mut reading)?,
            RapidFormat::RapidBin => rapid_bin::read(source, &mut reading)?,
        }
        let Reading { tidy, threads, variables, locks } = reading;
        Ok(RapidRun { format, spool: tidy.finish()?, threads, variables, locks })
    }
}

impl Trace for RapidRun {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        self.spool.scan(take)
    }
}

impl Run for RapidRun {
    fn describe(&self, steps: &[(u64, Step)]) -> Result<Vec<Description>> {
        let unit = if self.format == RapidFormat::Std { "line" } else { "event" };
        let describe = |&(index, step): &(u64, Step)| {
            let name = match step.action.accesses() {
                true => self.variables.name(step.operand - FIRST_VARIABLE),
                false => self.locks.name(step.operand),
            };
            Ok(Description {
                thread: self.threads.name(step.thread),
                site: step.location.cast_signed().to_string(),
                stack: Vec::new(),
                position: format!("{unit} {}", self.spool.origin(index)?),
                operand: Operand { name, ..Operand::default() },
            })
        };
        steps.iter().map(describe).collect()
    }
}
