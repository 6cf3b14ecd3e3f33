//! The agents that are compared with a plain run, and the ways to load ours.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use anyhow::Result;
use clap::ValueEnum;
use wiretap_tests::{Product, Program, Recorder, Sandbox, jacoco_agent};

/// How Wiretap gets into the JVM.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Way {
    Agentpath,
    Javaagent,
    Record,
}

impl Way {
    /// The command that runs `program` with these comma-separated options of the agent.
    pub fn command(self, sandbox: &Sandbox, options: &str, program: &Program) -> Result<Command> {
        let each_option = options.split_terminator(',');
        let mut command;
        match self {
            Self::Agentpath => return Ok(sandbox.traced(options, program)),
            Self::Javaagent => {
                command = sandbox.command(sandbox.jdk.tool("java"));
                command.arg(format!("-javaagent:{}", Product::current_jar()?.display()));
                command.args(each_option.map(|option| format!("-Dwiretap.{option}")));
            }
            Self::Record => {
                command = sandbox.tools(&["record"]);
                command.args(each_option.flat_map(|option| ["--option", option]));
                command.arg("--").arg(sandbox.jdk.tool("java"));
            }
        }
        command.args(program.command_line());
        Ok(command)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Configuration {
    Jacoco,
    Wiretap(Recorder, Way),
}

impl Configuration {
    /// Each agent, with ours loaded by `-agentpath`.
    pub fn all() -> Vec<Self> {
        let ours = Recorder::ALL.map(|recorder| Self::Wiretap(recorder, Way::Agentpath));
        [Self::Jacoco].into_iter().chain(ours).collect()
    }

    /// The same agent, loaded in each of these ways.
    pub fn through(self, ways: &[Way]) -> Vec<Self> {
        match self {
            Self::Jacoco => vec![self],
            Self::Wiretap(recorder, _) => ways.iter().map(|&way| Self::Wiretap(recorder, way)).collect(),
        }
    }

    pub fn recorder(self) -> Option<Recorder> {
        match self {
            Self::Jacoco => None,
            Self::Wiretap(recorder, _) => Some(recorder),
        }
    }

    /// The command that runs `program`. `methods` is the list that the Analyzer takes for a static analysis.
    pub fn command(self, sandbox: &Sandbox, program: &Program, methods: &str) -> Result<Command> {
        match self {
            Self::Jacoco => {
                Ok(sandbox.java(Some(&format!("-javaagent:{}", jacoco_agent(sandbox.jdk)?)), program))
            }
            Self::Wiretap(recorder, way) => {
                way.command(sandbox, &recorder.options().replace("/dev/null", methods), program)
            }
        }
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Jacoco => out.pad("jacoco"),
            Self::Wiretap(recorder, Way::Agentpath) => recorder.fmt(out),
            Self::Wiretap(recorder, Way::Javaagent) => out.pad(&format!("{recorder} by -javaagent")),
            Self::Wiretap(recorder, Way::Record) => out.pad(&format!("{recorder} by record")),
        }
    }
}

impl FromStr for Configuration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = Self::all();
        let names: Vec<_> = all.iter().map(Self::to_string).collect();
        let index = names.iter().position(|name| name == text);
        index.map(|index| all[index]).ok_or_else(|| format!("the configurations are {}", names.join(", ")))
    }
}
