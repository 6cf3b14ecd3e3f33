//! A client outside the JVM, for the Jetty scenario.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::ops::Range;
use std::thread;

use anyhow::{Result, ensure};

use crate::{Size, settings};

const CLIENTS: usize = 4;
const REQUESTS_PER_CONNECTION: usize = 50;

/// Sends requests to a port on loopback, over several connections at a time, and checks each answer.
pub fn send(port: u16, requests: usize) -> Result<()> {
    let client = |index: usize| {
        let firsts = (0..requests).step_by(REQUESTS_PER_CONNECTION).skip(index).step_by(CLIENTS);
        firsts
            .map(|first| first..requests.min(first + REQUESTS_PER_CONNECTION))
            .try_for_each(|ids| converse(port, ids))
    };
    thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|index| scope.spawn(move || client(index))).collect();
        clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
    })
}

fn converse(port: u16, ids: Range<usize>) -> Result<()> {
    let mut stream = &TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(settings::time_limit(Size::Tiny)))?;
    let mut lines = BufReader::new(stream).lines();
    let mut next_line = || lines.next().unwrap_or_else(|| Err(std::io::ErrorKind::UnexpectedEof.into()));
    for id in ids {
        stream.write_all(format!("GET /items/{id} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())?;
        let status = next_line()?;
        ensure!(status == "HTTP/1.1 200 OK", "request {id} got '{status}'");
        while !next_line()?.is_empty() {}
        let body = next_line()?;
        ensure!(body.starts_with(&format!("/items/{id} ")), "request {id} got the body '{body}'");
    }
    Ok(())
}
