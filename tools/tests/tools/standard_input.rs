//! When a command that is given no history reads stdin, and when it reads `_wiretap`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use wiretap_history::Kind;
use wiretap_history::original::Operation;

use crate::original::encode;
use crate::program::bare;
use crate::sandbox::{HISTORY, Outcome, Recording, Sandbox};

/// Its `_wiretap` has this many events.
fn sandbox(events: usize) -> Sandbox {
    Sandbox::with(Recording { run: vec![(0, bare(Kind::Begin, 0, 0)); events], ..Recording::default() })
}

fn original_of_two_events() -> Vec<u8> {
    encode(&[(0, Operation::Enter(0, 4)), (0, Operation::Branch)])
}

fn pipe_of(bytes: &[u8]) -> io::PipeReader {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(bytes).unwrap();
    reader
}

fn run(sandbox: &Sandbox, line: &str, stdin: impl Into<Stdio>) -> Outcome {
    Outcome::of(sandbox.command(line).stdin(stdin))
}

#[test]
fn a_history_on_stdin_is_read() {
    let (sandbox, other, bytes) = (sandbox(1), sandbox(3), original_of_two_events());
    let (file, (socket, mut peer)) = (sandbox.root.join("saved"), UnixStream::pair().unwrap());
    fs::write(&file, &bytes).unwrap();
    peer.write_all(&bytes).unwrap();
    drop(peer);
    assert_eq!(run(&sandbox, "size", File::open(file).unwrap()).exits(0).stdout, "2\n");
    assert_eq!(run(&sandbox, "size", OwnedFd::from(socket)).exits(0).stdout, "2\n");
    for line in ["size", "size -", "size /dev/stdin"] {
        assert_eq!(run(&sandbox, line, pipe_of(&bytes)).exits(0).stdout, "2\n");
    }
    run(&sandbox, "parse -h", pipe_of(&bytes))
        .exits(0)
        .prints("t0.0 enter r!0 <missing-4>\n        <missing--1>\n");
    assert_eq!(run(&sandbox, "size", File::open(other.root.join(HISTORY)).unwrap()).exits(0).stdout, "3\n");
}

#[test]
fn any_other_stdin_is_left_untouched() {
    let (sandbox, text) = (sandbox(1), "a line for the script\n");
    let pipe = pipe_of(text.as_bytes());
    let outcome = run(&sandbox, "size", pipe.try_clone().unwrap());
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("1\n", ""));
    assert_eq!(io::read_to_string(pipe).unwrap(), text);
    assert_eq!(run(&sandbox, "size", pipe_of(b"")).stdout, "1\n");
    assert_eq!(run(&sandbox, "size _wiretap", pipe_of(&original_of_two_events())).stdout, "1\n");
    run(&sandbox, "size -", pipe_of(text.as_bytes())).exits(2).says("stdin is not a Wiretap history");
}

#[test]
fn a_producer_that_wrote_nothing_gets_no_verdict() {
    for line in ["size -", "check -", "bugs -", "size /dev/stdin"] {
        run(&sandbox(1), line, pipe_of(b"")).exits(2).says("stdin is empty");
    }
}

#[test]
fn a_silent_pipe_is_given_up_with_a_message() {
    let (reader, _kept_open) = io::pipe().unwrap();
    assert_eq!(run(&sandbox(1), "size", reader).exits(0).says("no history on stdin").stdout, "1\n");
}
