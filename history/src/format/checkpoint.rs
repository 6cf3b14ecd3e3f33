//! The threads of a checkpoint. Its position and count of events are in the block's head.

use std::collections::BTreeMap;

use super::wire::{Cursor, Put, narrow};
use crate::error::Flaw;
use crate::{CallStack, Frame, MonitorEntry, ThreadId, ThreadState};

pub fn encode(threads: &BTreeMap<ThreadId, ThreadState>) -> Vec<u8> {
    let mut out = Vec::new();
    out.put_list(threads.iter(), |out, (&thread, state)| {
        out.put_number(thread);
        out.put_list(state.stack.frames.iter(), |out, frame| match *frame {
            Frame::Method(method) => out.put_number(u64::from(method) << 1),
            Frame::Call(site) => out.put_number(u64::from(site) << 1 | 1),
        });
        out.put_list(state.entered.iter(), |out, entry| {
            out.put_number(entry.object);
            out.put_number(entry.site);
        });
        out.put_option(state.waiting_on, Put::put_number);
    });
    out
}

pub fn decode(payload: &[u8]) -> Result<BTreeMap<ThreadId, ThreadState>, Flaw> {
    let mut previous = None;
    Cursor(payload).list(|from| {
        let thread = from.number()?;
        if previous.replace(thread) >= Some(thread) {
            return Err(Flaw::Damaged("a checkpoint's threads are out of order"));
        }
        let frames = from.list(|from| {
            let frame: u64 = from.number()?;
            narrow(frame >> 1).map(if frame & 1 == 0 { Frame::Method } else { Frame::Call })
        })?;
        let entered = from.list(|from| Ok(MonitorEntry { object: from.number()?, site: from.number()? }))?;
        let waiting_on = from.option(Cursor::number)?;
        Ok((thread, ThreadState { stack: CallStack { frames }, entered, waiting_on }))
    })
}
