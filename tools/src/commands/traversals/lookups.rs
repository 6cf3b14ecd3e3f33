//! Travioli's helpers, which look into a folder of results.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, slice};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wiretap_findings::drawing::{self, Undrawable};
use wiretap_recorders::MANIFEST;
use wiretap_tools::printable::Printable;
use wiretap_traversals::{Location, files};

use super::{HISTORY_FOLDER, RESULTS_FOLDER, Status, TRAVIOLI_FOLDER};
use crate::console;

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

fn find_results(out: Option<&Path>) -> Result<PathBuf> {
    let usual = [".", HISTORY_FOLDER, TRAVIOLI_FOLDER].map(Path::new);
    let folders = out.as_ref().map_or(&usual[..], slice::from_ref);
    let mut candidates =
        folders.iter().flat_map(|folder| [folder.join(RESULTS_FOLDER), folder.to_path_buf()]);
    candidates.find(|folder| folder.join(files::CONTEXTS).is_file()).with_context(|| {
        format!("found no {} in {}; --out names the folder of results", files::CONTEXTS, folders[0].display())
    })
}

/// Returns the paths of the drawings.
fn draw_graphs(folder: &Path, function: Option<&str>) -> Result<Vec<String>> {
    let wanted = function.map(|function| function.strip_prefix(files::GRAPH_PREFIX).unwrap_or(function));
    let is_wanted = |name: &String| {
        let function = name.strip_prefix(files::GRAPH_PREFIX).and_then(|rest| rest.strip_suffix(".dot"));
        function.is_some() && (wanted.is_none() || wanted == function)
    };
    let names = fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut graphs: Vec<_> = names.filter(is_wanted).map(|name| folder.join(name)).collect();
    graphs.sort();
    if let Some(wanted) = wanted {
        ensure!(!graphs.is_empty(), "{} has no graph of {wanted}", folder.display());
    }

    let (mut drawings, mut has_graphviz) = (Vec::new(), true);
    for graph in graphs {
        let text = fs::read_to_string(&graph).with_context(|| format!("cannot read {}", graph.display()))?;
        let mut formats = vec!["png", "pdf"];
        match drawing::svg(&text) {
            Ok(svg) => drawings.push(save(graph.with_extension("svg"), svg.as_bytes())?),
            Err(Undrawable::TooLarge) => {
                console::tell(format_args!(
                    "only Graphviz can draw {}: {}",
                    graph.display(),
                    Undrawable::TooLarge
                ));
                formats.push("svg");
            }
            Err(error) => return Err(error).context(format!("cannot draw {}", graph.display())),
        }
        for format in formats {
            match has_graphviz.then(|| run_graphviz(&graph, format)).transpose()?.flatten() {
                Some(picture) => drawings.push(save(graph.with_extension(format), &picture)?),
                None => has_graphviz = false,
            }
        }
    }
    if !has_graphviz {
        console::tell("PNG and PDF need Graphviz, whose `dot` is not on the PATH");
    }
    Ok(drawings)
}

/// `None` if it is not installed.
fn run_graphviz(graph: &Path, format: &str) -> Result<Option<Vec<u8>>> {
    let output = match Command::new("dot").args(["-T", format]).stdin(File::open(graph)?).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        output => output.context("cannot run Graphviz's dot")?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "Graphviz cannot draw {}: {}", graph.display(), complaint.trim());
    Ok(Some(output.stdout))
}

/// Writes a drawing, and lists it among Wiretap's files so that it does not outlive its graph.
fn save(path: PathBuf, picture: &[u8]) -> Result<String> {
    let is_new = !path.exists();
    let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(picture))
        .with_context(|| format!("cannot write {}", path.display()))?;
    if is_new && let Ok(mut manifest) = File::options().append(true).open(path.with_file_name(MANIFEST)) {
        writeln!(manifest, "{}", path.file_name().unwrap_or_default().display())?;
    }
    Ok(path.display().to_string())
}
