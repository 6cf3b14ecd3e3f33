//! Travioli's helpers, which look into a folder of results.

use std::path::{Path, PathBuf};
use std::{fmt, slice};

use anyhow::{Context, Result};
use serde::Serialize;
use wiretap_tools::printable::Printable;
use wiretap_traversals::{Location, files};

use super::drawings::draw_graphs;
use super::{RESULTS_FOLDER, Status, TRAVIOLI_FOLDER};
use crate::console;
use crate::source::DEFAULT_FOLDER;

#[derive(clap::Subcommand)]
pub enum Lookup {
    /// Print a context that traversals.out names by its id, innermost location first
    #[command(after_help = "Example:\n  wiretap-tools traversals aec 105")]
    Aec {
        /// An index into aec.json
        id: usize,
    },
    /// Print a location that aec.json or a graph's name gives as two numbers
    #[command(after_help = "Example:\n  wiretap-tools traversals loc 1 1345")]
    Loc {
        /// A script's id, or a method's
        sid: i32,
        /// An instruction's id, or a bytecode offset
        iid: i32,
    },
    /// Draw access graphs as SVG, and as PNG and PDF too if Graphviz is installed
    #[command(after_help = "Example:\n  wiretap-tools traversals dot 1:1345")]
    Dot {
        /// The function whose graph to draw [default: all]
        #[arg(value_name = "SID:IID")]
        function: Option<String>,
    },
}

/// Shown one to a line.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Locations(Vec<String>),
    Files(Vec<String>),
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Answer::Locations(lines) | Answer::Files(lines)) = self;
        lines.iter().try_for_each(|line| writeln!(f, "{}", Printable(line)))
    }
}

impl Lookup {
    pub fn run(&self, out: Option<&Path>, json: bool) -> Result<Status> {
        let folder = find_results(out)?;
        let answer = match *self {
            Lookup::Aec { id } => {
                let contexts = files::read_contexts(&folder)?;
                let context = contexts
                    .get(id)
                    .with_context(|| format!("there are only {} contexts", contexts.len()))?;
                let places = files::read_locations(&folder)?;
                let spell = |location| places.get(location).map_or("unknown".into(), String::clone);
                Answer::Locations(context.iter().rev().map(spell).collect())
            }
            Lookup::Loc { sid, iid } => {
                let place = files::read_locations(&folder)?.remove(&Location(sid, iid));
                Answer::Locations(vec![
                    place.with_context(|| format!("the results have no location {sid}:{iid}"))?,
                ])
            }
            Lookup::Dot { ref function } => Answer::Files(draw_graphs(&folder, function.as_deref())?),
        };
        console::report(&answer, json)?;
        Ok(Status::Clean)
    }
}

/// The latest, if there are several.
fn find_results(out: Option<&Path>) -> Result<PathBuf> {
    let usual = [".", DEFAULT_FOLDER, TRAVIOLI_FOLDER].map(Path::new);
    let folders = out.as_ref().map_or(&usual[..], slice::from_ref);
    let candidates = folders.iter().flat_map(|folder| [folder.join(RESULTS_FOLDER), folder.to_path_buf()]);
    let dated =
        |folder: PathBuf| Some((folder.join(files::CONTEXTS).metadata().ok()?.modified().ok()?, folder));
    candidates.filter_map(dated).max().map(|(_, folder)| folder).with_context(|| {
        format!("found no {} in {}; --out names the folder of results", files::CONTEXTS, folders[0].display())
    })
}
