//! Draws the access graphs in a folder of results.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wiretap_findings::drawing::{self, Undrawable};
use wiretap_recorders::Folder;
use wiretap_traversals::files;

use crate::console;
use crate::destination::{self, Readers};

/// Returns the paths of the drawings.
pub fn draw_graphs(folder: &Path, function: Option<&str>) -> Result<Vec<String>> {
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
    destination::write(&path, Readers::Owner, |out| out.write_all(picture))?;
    if is_new {
        Folder::list_as_own(&path);
    }
    Ok(path.display().to_string())
}
