//! The analyses whose findings join the page. Each is a line in [`ANALYSES`].

use anyhow::Result;
use wiretap_history::History;
use wiretap_report::{Analysis, Finding, Lack, Outcome};

use crate::console;
use crate::expansion::Expander;

/// The run to analyse.
pub struct Subject<'a> {
    pub history: &'a History,
    pub expander: Expander,
    pub jdk_protocols: bool,
    /// The history, as a word for the commands that the page shows.
    pub path: String,
}

/// What an analysis returns.
pub type Found = (Outcome, Vec<Finding>);

struct Entry {
    /// The subcommand that does the same, and the value for `--analyses`.
    name: &'static str,
    title: &'static str,
    /// What follows the subcommand's name, up to the history.
    flags: fn(&Subject) -> &'static str,
    /// An error costs only this section of the page, which shows it.
    run: fn(&Subject) -> Result<Found>,
}

const ANALYSES: &[Entry] = &[
    Entry { name: "bugs", title: "Races and deadlocks", flags: |_| "", run: super::bugs::findings },
    Entry {
        name: "protocols",
        title: "Object protocols",
        flags: |subject| if subject.jdk_protocols { "--jdk-protocols --history " } else { "--history " },
        run: super::protocols::findings,
    },
    Entry {
        name: "traversals",
        title: "Redundant traversals",
        flags: |_| "",
        run: super::traversals::findings,
    },
];

const NONE: &str = "none";

#[derive(clap::Args)]
#[group(skip)]
pub struct Choice {
    /// The analyses to run [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = names())]
    analyses: Option<Vec<String>>,
}

fn names() -> Vec<&'static str> {
    ANALYSES.iter().map(|entry| entry.name).chain([NONE]).collect()
}

impl Choice {
    /// A section for every analysis. Without a `subject`, `lack` says why.
    pub fn run(&self, subject: Option<&Subject>, lack: &Lack) -> Vec<Analysis> {
        let section = |entry: &Entry| {
            let (title, is_chosen) = (
                entry.title.into(),
                self.analyses.as_ref().is_none_or(|names| names.contains(&entry.name.into())),
            );
            let Some(subject) = subject else {
                let outcome = Outcome::NotRun(lack.why.clone());
                return Analysis { title, command: lack.command.clone(), outcome, findings: Vec::new() };
            };
            let result = match is_chosen {
                true => (entry.run)(subject),
                false => Ok((Outcome::NotRun("--analyses left it out.".into()), Vec::new())),
            };
            let (outcome, findings) = result.unwrap_or_else(|error| {
                console::tell(format_args!("the page lacks {}: {error:#}", entry.name));
                (Outcome::NotRun(format!("{error:#}.")), Vec::new())
            });
            let command = format!("wiretap-tools {} {}{}", entry.name, (entry.flags)(subject), subject.path);
            Analysis { title, command, outcome, findings }
        };
        ANALYSES.iter().map(section).collect()
    }
}
