//! The page: its data as JSON, inside the HTML, CSS and JavaScript of `report/page/`.
//!
//! `page/types.d.ts` describes the data. Each part has a budget, so that no run makes the page large.

mod calls;
mod findings;
mod methods;
mod summary;
mod timeline;

use serde::Serialize;
use serde_json::{Value, json};
use wiretap_findings::Sources;
use wiretap_findings::printable::{Printable, shell_word};
use wiretap_history::{Error, History, Threads};

use crate::{Analysis, Coverage, Outcome, Survey, ThreadNames, deadlock, trouble};

macro_rules! assets {
    ($($name:literal),*) => { [$(include_str!(concat!("../../page/", $name))),*] };
}

const SHELL: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/style.css");
/// Each comes after those that it imports.
const MODULES: [&str; 12] = assets!(
    "dom.js",
    "format.js",
    "scale.js",
    "lanes.js",
    "span.js",
    "timeline.js",
    "flame.js",
    "calls.js",
    "methods.js",
    "findings.js",
    "summary.js",
    "main.js"
);
/// The most characters of a name, and of a message or command.
const LONGEST_NAME: usize = 160;
const LONGEST_TEXT: usize = 2000;

/// Why a part of the page has no data.
#[derive(Clone, Debug, Serialize)]
pub struct Lack {
    /// A sentence.
    pub why: String,
    /// The command that gets the data.
    pub command: String,
}

/// All that a page shows.
pub struct Page<'a> {
    /// The history's path or folder, as commands on the page name it.
    pub path: &'a std::path::Path,
    /// The recording.
    pub history: Result<&'a History, Lack>,
    /// What its events add up to.
    pub survey: Result<&'a Survey, Lack>,
    /// The methods that ran.
    pub coverage: Result<Coverage, Lack>,
    /// Each gets a section among the findings.
    pub analyses: Vec<Analysis>,
    /// Where findings' lines are quoted from.
    pub sources: &'a Sources,
}

/// A finished page.
pub struct Rendered {
    /// The whole file.
    pub html: String,
    /// Those of all analyses, whether or not the page had room for them.
    pub findings: usize,
}

impl Page<'_> {
    /// Makes the file's text.
    pub fn render(mut self) -> Result<Rendered, Error> {
        let (history, survey) = (self.history.as_ref().ok().copied(), self.survey.as_ref().ok().copied());
        let notes =
            history.map(|history| trouble::notes_of(history, survey)).transpose()?.unwrap_or_default();
        let path = shell_word(self.path);
        let is_shown = self.analyses.iter().flat_map(|it| &it.findings).any(|it| it.is_recorded_deadlock);
        if let Some((point, cycle)) = deadlock::among(&notes).filter(|_| !is_shown) {
            let replay = format!("wiretap-tools replay {path}");
            let findings =
                vec![deadlock::finding(point, cycle, survey, &ThreadNames::among(&notes), &replay)];
            let command = format!("wiretap-tools stack {path}");
            self.analyses.insert(
                0,
                Analysis { title: "In this run".into(), command, outcome: Outcome::Complete, findings },
            );
        }

        let timeline = match &self.history {
            Ok(history) if history.header().threads == Threads::Serial => {
                timeline::data(history, survey, &notes)?
            }
            Ok(_) => lacking(&Lack {
                why:
                    "With threads=parallel, a history has no schedule. Record the program in the default way."
                        .into(),
                command: "wiretap-tools record -- java ...".into(),
            }),
            Err(lack) => lacking(lack),
        };
        let data = json!({
            "path": path,
            "version": env!("CARGO_PKG_VERSION"),
            "summary": self.history.as_ref().map_or_else(lacking, |history| summary::data(history, survey, &notes)),
            "timeline": timeline,
            "calls": self.survey.as_ref().map_or_else(lacking, |survey| calls::data(survey)),
            "methods": self.coverage.as_ref().map_or_else(lacking, methods::data),
            "analyses": findings::data(&self.analyses, self.sources),
        });
        let findings = self.analyses.iter().map(|analysis| analysis.findings.len()).sum();
        Ok(Rendered { html: document(&data), findings })
    }
}

fn lacking(lack: &Lack) -> Value {
    json!({ "lack": lack })
}

fn document(data: &Value) -> String {
    // Without a `<`, nothing in the data can end its element or start a comment.
    let data = data.to_string().replace('<', "\\u003c");
    // The modules share one scope here, so they need no imports.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script: String =
        lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
    // The data goes in last, so that it is not searched for placeholders.
    SHELL.replacen("/*STYLE*/", STYLE, 1).replacen("/*SCRIPT*/", &script, 1).replacen("/*DATA*/", &data, 1)
}

fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", Printable(&text[..end])),
        None => Printable(text).to_string(),
    }
}

/// A name from the program, with its control characters spelled out and no longer than a name should be.
fn name(text: &str) -> String {
    clipped(text, LONGEST_NAME)
}

/// The same for a message.
fn text(text: &str) -> String {
    clipped(text, LONGEST_TEXT)
}

/// How many more bytes a part of the page may take.
struct Budget(usize);

impl Budget {
    /// Pays for `item` if there is enough left. After one refusal, all others are refused too.
    fn admit<T: Serialize>(&mut self, item: impl FnOnce() -> T) -> Option<T> {
        let item = (self.0 > 0).then(item)?;
        let json = serde_json::to_string(&item).ok()?;
        self.0 = self.0.saturating_sub(json.len() + 5 * json.matches('<').count() + 1);
        (self.0 > 0).then_some(item)
    }
}
