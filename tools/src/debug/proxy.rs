//! Passes packets between a debugger and the JVM. It adds the stop, and warns of what may change the run.

use std::collections::VecDeque;
use std::io::{self, BufReader, ErrorKind};
use std::net::{Shutdown, TcpStream};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::packet::{Command, Packet};
use super::stop_event::StopRequest;
use super::{Tell, interference};

const SUSPEND: Command = [1, 8];
const RESUME: Command = [1, 9];
const FRAMES: Command = [11, 6];
/// The id of the proxy's own commands. Debuggers count theirs from 0 or 1.
const OWN: u32 = u32::MAX;

pub struct Proxy {
    jvm: TcpStream,
    debugger: TcpStream,
    /// Both directions write to the debugger.
    writing: Mutex<()>,
    stop: Option<StopRequest>,
    /// From the stop until the debugger asks for a stack.
    is_stop_unseen: AtomicBool,
    tell: Tell,
}

impl Proxy {
    pub fn new(jvm: TcpStream, debugger: TcpStream, stop: Option<StopRequest>, tell: Tell) -> Proxy {
        Proxy { jvm, debugger, writing: Mutex::new(()), stop, is_stop_unseen: false.into(), tell }
    }

    /// Delivers `events`, and then everything else until one side leaves. The JVM runs on without a debugger.
    pub fn run(&self, events: VecDeque<Packet>) {
        let finish = |result: io::Result<()>| {
            if let Err(error) = result
                && error.kind() == ErrorKind::InvalidData
            {
                (self.tell)(&format!("the debugger is disconnected: {error}"));
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| {
                finish(self.pass_commands());
                _ = self.jvm.shutdown(Shutdown::Write);
            });
            finish(self.pass_replies_and_events(events));
            _ = self.debugger.shutdown(Shutdown::Both);
        });
    }

    fn send_to_debugger(&self, packet: &Packet) -> io::Result<()> {
        let _writing = self.writing.lock();
        packet.write(&mut &self.debugger)
    }

    fn pass_replies_and_events(&self, mut early: VecDeque<Packet>) -> io::Result<()> {
        let mut jvm = BufReader::new(&self.jvm);
        loop {
            let packet = early.pop_front().map_or_else(|| Packet::read(&mut jvm), Ok)?;
            if let Some(step) = self.stop.and_then(|stop| stop.as_step(&packet)) {
                self.is_stop_unseen.store(true, Ordering::SeqCst);
                self.send_to_debugger(&step)?;
            } else if !packet.is_reply_to(OWN) {
                self.send_to_debugger(&packet)?;
            }
        }
    }

    fn pass_commands(&self) -> io::Result<()> {
        let (mut debugger, mut warned, mut owes_resume) = (BufReader::new(&self.debugger), Vec::new(), false);
        loop {
            let packet = Packet::read(&mut debugger)?;
            if let Some(warning) = packet.command().and_then(interference::warning)
                && !warned.contains(&warning)
            {
                (self.tell)(warning);
                warned.push(warning);
            }
            match packet.command() {
                Some(FRAMES) => self.is_stop_unseen.store(false, Ordering::SeqCst),
                // A debugger may overlook an event that it did not ask for, or resume by itself. Its user then pauses.
                Some(SUSPEND) => owes_resume |= self.is_stop_unseen.swap(false, Ordering::SeqCst),
                Some(RESUME) if self.is_stop_unseen.swap(false, Ordering::SeqCst) => {
                    (self.tell)(
                        "the debugger has not shown the stop, so the program waits there; pause it to look",
                    );
                    owes_resume = true;
                    self.send_to_debugger(&Packet::success(packet.id))?;
                    continue;
                }
                Some(RESUME) if std::mem::take(&mut owes_resume) => {
                    Packet::new(OWN, RESUME, Vec::new()).write(&mut &self.jvm)?;
                }
                _ => {}
            }
            packet.write(&mut &self.jvm)?;
        }
    }
}
