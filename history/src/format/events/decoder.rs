//! Turns a block's payload back into events.

use std::hint::select_unpredictable;

use super::control::{self, FIRST_WIDE, NEW_TAG, TAKEN};
use super::model::{Context, Model};
use super::{Run, WORD};
use crate::error::Flaw;
use crate::format::wire::{Cursor, take_step};
use crate::{Event, Kind};

const MISMATCH: Flaw = Flaw::Damaged("a block's columns do not match its events");

/// The unread events of one block.
pub struct Decoder<'a> {
    model: Model,
    context: Context,
    /// The runs after `run`.
    runs: Cursor<'a>,
    run: Run,
    controls: &'a [u8],
    /// The tags, then the corrections to indexes, objects and values. Each slice goes on to the end of the
    /// payload, so that a whole word can be read at its column's last byte.
    columns: [&'a [u8]; 4],
    /// How much of each of those slices is beyond its column.
    beyond: [usize; 4],
}

/// Reads a whole word, and moves past `width` bytes of it.
#[inline]
fn take(column: &mut &[u8], width: u8) -> Result<u64, Flaw> {
    let word = u64::from_le_bytes(*column.first_chunk().ok_or(MISMATCH)?);
    *column = &column[usize::from(width).min(WORD)..];
    Ok(word)
}

impl<'a> Decoder<'a> {
    pub fn new(payload: &'a [u8]) -> Result<Decoder<'a>, Flaw> {
        let mut from = Cursor(payload);
        let (runs, controls) = (Cursor(from.bytes()?), from.bytes()?);
        let (mut columns, mut beyond) = ([payload; 4], [0; 4]);
        for (column, beyond) in columns.iter_mut().zip(&mut beyond) {
            let len = from.bytes()?.len();
            *beyond = from.0.len();
            *column = &payload[payload.len() - *beyond - len..];
        }
        let (model, context, run) = (Model::new(), Context::default(), Run::default());
        Ok(Decoder { model, context, runs, run, controls, columns, beyond })
    }

    /// How many events are left, `Point`s included.
    pub fn len(&self) -> usize {
        self.controls.len()
    }

    /// Fills `events`, which must be no longer than [`len`](Self::len), and appends their runs to `runs`.
    pub fn read(&mut self, events: &mut [Event], runs: &mut Vec<Run>) -> Result<(), Flaw> {
        self.read_runs(events.len(), runs)?;
        self.read_events(events)?;
        let is_spent =
            self.run.len == 0 && self.runs.0.is_empty() && self.columns.map(<[u8]>::len) == self.beyond;
        if self.controls.is_empty() && !is_spent { Err(MISMATCH) } else { Ok(()) }
    }

    fn read_runs(&mut self, mut events: usize, runs: &mut Vec<Run>) -> Result<(), Flaw> {
        while events > 0 {
            while self.run.len == 0 {
                self.run = Run { thread: self.runs.number()?, len: self.runs.number()? };
            }
            let len = self.run.len.min(events);
            runs.push(Run { len, ..self.run });
            self.run.len -= len;
            events -= len;
        }
        Ok(())
    }

    fn read_events(&mut self, events: &mut [Event]) -> Result<(), Flaw> {
        let controls = self.controls.split_off(..events.len()).ok_or(MISMATCH)?;
        let mut context = self.context;
        let [mut tags, mut parts @ ..] = self.columns;
        let mut highest_tag = 0;
        for (event, &control) in events.iter_mut().zip(controls) {
            let (is_new, shape) = (control & NEW_TAG != 0, control & !NEW_TAG);
            let guess = self.model.successor(context);
            let tag = select_unpredictable(is_new, take(&mut tags, 4 * u8::from(is_new))? as u32, *guess);
            *guess = tag;
            highest_tag = highest_tag.max(tag);

            let [index, object, value] = if shape < FIRST_WIDE {
                [0, 0, shape.into()]
            } else {
                let (latest, layout) = (self.model.latest(tag), control::layout(shape));
                for (part, column) in parts.iter_mut().enumerate() {
                    latest[part] =
                        take_step(latest[part], take(column, layout.widths[part])? & layout.masks[part]);
                }
                *latest
            };
            *event = Event { tag, index: index as u32, object, value };
            context = context.after(tag, shape == TAKEN);
        }
        self.context = context;
        self.columns = [tags, parts[0], parts[1], parts[2]];

        const { assert!(Kind::ALL[Kind::ALL.len() - 1] as usize == Kind::ALL.len() - 1, "codes have no gaps") };
        let highest = Event { tag: highest_tag, ..Event::default() };
        Kind::from_code(highest.code()).map(drop).ok_or(Flaw::Unknown("kind of event"))
    }
}
