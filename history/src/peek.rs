//! Finds out whether a history is on its way through a descriptor, and leaves its bytes for whoever they are for.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::net::{RecvFlags, recv};

use crate::AnyHistory;

/// What a stream is about to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upcoming {
    /// What starts like a history.
    History,
    /// Other data, or none ever. A terminal counts as this.
    Other,
    /// It is too early to say.
    Unknown,
}

impl Upcoming {
    /// Looks at the next byte of `stream`, and waits for it at most as long as `patience`.
    pub fn on(mut stream: &File, patience: Duration) -> io::Result<Upcoming> {
        let (kind, mut byte) = (stream.metadata()?.file_type(), [0]);
        let count = if kind.is_file() {
            let position = stream.stream_position()?;
            stream.read_at(&mut byte, position)?
        } else if kind.is_fifo() || kind.is_socket() {
            let patience = patience.try_into().ok();
            if retry_on_intr(|| poll(&mut [PollFd::new(&stream, PollFlags::IN)], patience.as_ref()))? == 0 {
                return Ok(Upcoming::Unknown);
            }
            match kind.is_socket() {
                true => recv(stream, &mut byte, RecvFlags::PEEK)?.0,
                false => match peek_at_pipe(stream, &mut byte)? {
                    Some(count) => count,
                    None => return Ok(Upcoming::Unknown),
                },
            }
        } else {
            0
        };
        Ok(if count > 0 && AnyHistory::can_start_with(byte[0]) { Upcoming::History } else { Upcoming::Other })
    }
}

#[cfg(target_os = "linux")]
fn peek_at_pipe(pipe: &File, bytes: &mut [u8]) -> io::Result<Option<usize>> {
    use rustix::pipe::{SpliceFlags, tee};
    let (mut copy, copy_in) = io::pipe()?;
    tee(pipe, copy_in, bytes.len(), SpliceFlags::empty())?;
    io::Read::read(&mut copy, bytes).map(Some)
}

/// Only Linux can look into a pipe.
#[cfg(not(target_os = "linux"))]
fn peek_at_pipe(_: &File, _: &mut [u8]) -> io::Result<Option<usize>> {
    Ok(None)
}
