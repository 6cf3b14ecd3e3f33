//! Runs a replay's JVM, and connects a debugger to it.
//!
//! The JVM's JDWP agent dials in to this process. So it listens nowhere itself and prints nothing, on any JDK.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::packet::{Packet, expect_greeting, greet};
use super::proxy::Proxy;
use super::stop_event::StopRequest;
use super::{Address, Tell};
use crate::launch::cannot_start;

/// How long a caller may take over the handshake, while others wait.
const GREETING_TIME: Duration = Duration::from_secs(10);
/// How long the JVM's last packets may take to reach the debugger.
const PARTING_TIME: Duration = Duration::from_secs(2);

/// A replay's two listening sockets.
#[derive(Debug)]
pub struct Session {
    for_debugger: TcpListener,
    for_jvm: TcpListener,
}

impl Session {
    /// Takes the address, so that a port in use is an error before anything runs.
    pub fn listen(address: &Address) -> Result<Session> {
        let for_debugger = address.listen()?;
        let for_jvm = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback")?;
        Ok(Session { for_debugger, for_jvm })
    }

    /// The JVM option that loads the JDWP agent.
    pub fn jvm_option(&self) -> Result<OsString> {
        let address = self.for_jvm.local_addr()?;
        Ok(format!("-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address={address}").into())
    }

    /// Runs `replay`, which has [`Session::jvm_option`], and returns its exit status.
    pub fn run(self, replay: &mut Command, has_stop: bool, tell: Tell) -> Result<ExitStatus> {
        let mut jvm = replay.spawn().with_context(|| cannot_start(replay))?;
        let (progress, reports) = mpsc::channel();
        // This is never joined: it waits for good if the JVM ends before a debugger comes.
        thread::spawn(move || match self.connect(has_stop, tell) {
            Ok((proxy, events)) => {
                _ = progress.send(());
                proxy.run(events);
            }
            Err(error) => tell(&format!("cannot connect a debugger: {error:#}")),
        });
        let status = jvm.wait()?;
        if reports.try_recv().is_ok() {
            // Returns as the thread ends.
            _ = reports.recv_timeout(PARTING_TIME);
        }
        Ok(status)
    }

    fn connect(self, has_stop: bool, tell: Tell) -> Result<(Proxy, VecDeque<Packet>)> {
        let mut jvm = accept(self.for_jvm, tell, |jvm| greet(jvm).and_then(|()| expect_greeting(jvm)))?;
        // The first event says that the JVM has started, and is suspended.
        let mut events = VecDeque::from([Packet::read(&mut jvm)?]);
        let stop = has_stop.then(|| StopRequest::make(&mut jvm, &mut events)).transpose()?;

        let address = self.for_debugger.local_addr()?;
        if !address.ip().is_loopback() {
            tell("anyone who can reach this address can run code as you");
        }
        tell(&format!("waiting for a debugger on {address}"));
        let debugger =
            accept(self.for_debugger, tell, |peer| expect_greeting(peer).and_then(|()| greet(peer)))?;
        Ok((Proxy::new(jvm, debugger, stop, tell), events))
    }
}

/// The first caller that completes the handshake. Some debuggers first try the port, and hang up.
fn accept(
    listener: TcpListener,
    tell: Tell,
    handshake: impl Fn(&mut TcpStream) -> io::Result<()>,
) -> io::Result<TcpStream> {
    loop {
        let (mut peer, address) = listener.accept()?;
        match peer.set_read_timeout(Some(GREETING_TIME)).and_then(|()| handshake(&mut peer)) {
            Ok(()) => {
                return peer.set_read_timeout(None).and_then(|()| peer.set_nodelay(true)).map(|()| peer);
            }
            Err(error) => tell(&format!("ignoring a connection from {address}: {error}")),
        }
    }
}
