//! The two programs that live on I/O, which are both tested and timed.

use std::fmt;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;

use crate::{Case, Jdk, Outcome, Program, Run, Sandbox, Size, http_load, source_file};

const TERMINATED: i32 = 128 + libc::SIGTERM;

/// A program in `tests/programs/scenarios`, with what drives it. It displays as its name in tests and tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// A web server that answers requests from this process until it gets SIGTERM.
    Jetty,
    /// Transactions on a database in the working directory.
    H2File,
}

impl Scenario {
    /// Every scenario.
    pub const ALL: [Self; 2] = [Self::Jetty, Self::H2File];

    /// Its source file.
    pub fn case(self) -> Result<Case> {
        Case::load(&source_file(match self {
            Self::Jetty => "scenarios/JettyServer.java",
            Self::H2File => "scenarios/FileDatabase.java",
        }))
    }

    /// Compiles it if need be.
    pub fn program(self, jdk: &Jdk, size: Size) -> Result<Program> {
        Ok(self.case()?.compile(jdk)?.with_arguments(&[&self.operations(size).to_string()]))
    }

    /// Runs `java`, a command for [`Self::program`] at the same size, and requires that it did all its work.
    pub fn run(self, sandbox: &Sandbox, java: Command, size: Size) -> Result<Outcome> {
        let operations = self.operations(size);
        let outcome = match self {
            Self::Jetty => serve(java, operations)?,
            Self::H2File => sandbox.run(java)?.with_status(0)?,
        };
        let total = format!("completed {operations}");
        ensure!(outcome.stdout.lines().any(|line| line == total), "expected the line '{total}'\n{outcome}");
        Ok(outcome)
    }

    /// The number of requests or transactions.
    fn operations(self, size: Size) -> usize {
        let [tiny, small, large] = match self {
            Self::Jetty => [400, 40_000, 400_000],
            Self::H2File => [200, 8_000, 60_000],
        };
        match size {
            Size::Tiny => tiny,
            Size::Small => small,
            Size::Large => large,
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Jetty => "jetty",
            Self::H2File => "h2-file",
        })
    }
}

fn serve(mut java: Command, requests: usize) -> Result<Outcome> {
    let server = java.start()?;
    server.await_output(" is open")?;
    let port = server.printed()?.split(' ').nth(1).context("the server named no port")?.parse()?;
    if let Err(error) = http_load::send(port, requests) {
        return Err(error.context(format!("a request failed\n{}\n", server.kill()?)));
    }
    server.signal(Signal::TERM)?;
    server.finish()?.with_status(TERMINATED)
}
