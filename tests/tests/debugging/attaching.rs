//! How debuggers come and go.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Size, settings};

use crate::jdb::{Debuggee, Jdb};
use crate::{Recording, program};

#[test]
fn strangers_are_ignored_and_the_run_outlasts_its_debugger() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let mut debuggee = Debuggee::start(&recording.sandbox, &[])?;
    assert!(debuggee.address.starts_with("127.0.0.1:"), "{}", debuggee.address);
    drop(TcpStream::connect(&debuggee.address)?);
    TcpStream::connect(&debuggee.address)?.write_all(b"GET / HTTP/1.0")?;
    debuggee.await_message("it does not speak JDWP")?;

    let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
    jdb.ask("stop in Ledger.post", "Deferring")?;
    jdb.go("cont", "Breakpoint hit")?;
    drop(jdb);
    recording.require_repeated_by(&debuggee.finish()?)
}

#[test]
fn a_port_in_use_is_named() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let taken = TcpListener::bind("127.0.0.1:0")?;
    let port = taken.local_addr()?.port().to_string();
    recording
        .replay(&["--debug", &port])?
        .with_status(GAVE_UP)?
        .require_mention_of(&[&format!("port {port} of")])
}

/// A debugger that resumes after every event, and looks at none.
struct Hasty(TcpStream);

impl Hasty {
    const SUSPEND: u8 = 8;
    const RESUME: u8 = 9;

    /// Sends one of the `VirtualMachine` commands that have no data.
    fn send(&mut self, command: u8) -> Result<()> {
        Ok(self.0.write_all(&[0, 0, 0, 11, 0, 0, 0, command, 0, 1, command])?)
    }

    /// The kind of the next event. Replies are skipped.
    fn next_event(&mut self) -> Result<u8> {
        loop {
            let mut length = [0; 4];
            self.0.read_exact(&mut length)?;
            let mut rest = vec![0; u32::from_be_bytes(length) as usize - length.len()];
            self.0.read_exact(&mut rest)?;
            if let [_, _, _, _, 0, 64, 100, _policy, _, _, _, _, kind, ..] = rest[..] {
                return Ok(kind);
            }
        }
    }
}

#[test]
fn a_stop_waits_for_a_debugger_that_skips_it() -> Result<()> {
    let (vm_start, step, vm_death) = (90, 1, 99);
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let mut debuggee = Debuggee::start(&recording.sandbox, &["--stop-at", "50%"])?;
    let mut debugger = Hasty(TcpStream::connect(&debuggee.address)?);
    debugger.0.set_read_timeout(Some(settings::time_limit(Size::Tiny)))?;
    debugger.0.write_all(b"JDWP-Handshake")?;
    debugger.0.read_exact(&mut [0; 14])?;
    for event in [vm_start, step] {
        assert_eq!(debugger.next_event()?, event);
        debugger.send(Hasty::RESUME)?;
    }
    debuggee.await_message("the program waits there")?;
    debugger.send(Hasty::SUSPEND)?;
    debugger.send(Hasty::RESUME)?;
    assert_eq!(debugger.next_event()?, vm_death);
    recording.require_repeated_by(&debuggee.finish()?)
}
