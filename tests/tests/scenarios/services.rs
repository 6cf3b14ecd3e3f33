//! A server without its clients, a database without its file, and a client that must leave its server alone.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::thread;

use anyhow::{Result, ensure};
use wiretap_tests::{Program, Sandbox, Scenario, Size};

use crate::repetition;

pub fn replays_alone(sandbox: &Sandbox, scenario: Scenario) -> Result<()> {
    let java = sandbox.traced("", &scenario.program(sandbox.jdk, Size::Tiny)?);
    repetition::require_without_files(sandbox, &scenario.run(sandbox, java, Size::Tiny)?).map(drop)
}

pub fn nothing_is_sent(sandbox: &Sandbox) -> Result<()> {
    let any_port = (Ipv4Addr::LOCALHOST, 0);
    let (mailbox, server) = (UdpSocket::bind(any_port)?, TcpListener::bind(any_port)?);
    let [udp, tcp] = [mailbox.local_addr()?, server.local_addr()?].map(|address| address.port().to_string());
    let caller = Program::named(sandbox.jdk, "scenarios/Caller")?.with_arguments(&[&udp, &tcp]);

    let listener = server.try_clone()?;
    let answering = thread::spawn(move || answer_once(&listener));
    let recorded = sandbox.run(sandbox.traced("", &caller))?.with_status(0)?;
    answering.join().expect("the server does not panic")?;
    mailbox.set_nonblocking(true)?;
    server.set_nonblocking(true)?;
    mailbox.recv(&mut [0; 64])?;

    repetition::require_without_files(sandbox, &recorded)?;
    let is_silence = |error: std::io::Error| error.kind() == ErrorKind::WouldBlock;
    ensure!(mailbox.recv(&mut [0; 64]).is_err_and(is_silence), "the replay sent a datagram");
    ensure!(server.accept().is_err_and(is_silence), "the replay connected to the server");
    Ok(())
}

fn answer_once(server: &TcpListener) -> Result<()> {
    let (mut stream, _) = server.accept()?;
    BufReader::new(&stream).read_line(&mut String::new())?;
    Ok(writeln!(stream, "{}", fastrand::u64(..))?)
}
