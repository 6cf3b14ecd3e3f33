//! Writes findings as SARIF 2.1.0, which code hosts and editors read.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, path};

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Frame, Sources};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// A kind of finding.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Such as `data-race`.
    pub id: &'static str,
    /// One sentence.
    pub description: &'static str,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A fault.
    #[default]
    Error,
    /// Perhaps a fault.
    Warning,
    /// No fault.
    Note,
}

/// One finding.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The id of its [`Rule`].
    pub rule: &'static str,
    /// How much it matters.
    pub level: Level,
    /// Plain text.
    pub message: String,
    /// Where it is.
    pub frame: Option<Frame>,
    /// Other places, each with what happened there.
    pub related: Vec<(String, Frame)>,
    /// Stacks, innermost frame first, each with a caption.
    pub stacks: Vec<(String, Vec<Frame>)>,
    /// Whatever SARIF has no word for.
    pub properties: Map<String, Value>,
}

/// A whole log. `is_complete` is false if the analysis gave up on some part.
pub fn log(rules: &[Rule], entries: &[Entry], sources: &Sources, is_complete: bool) -> Value {
    let rules: Vec<Value> = rules
        .iter()
        .map(|rule| json!({"id": rule.id, "shortDescription": message(rule.description)}))
        .collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "wiretap", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": is_complete}],
            "results": entries.iter().map(|entry| result(entry, sources)).collect::<Value>(),
        }],
    })
}

fn result(entry: &Entry, sources: &Sources) -> Value {
    // The schema wants the items of both lists to differ, which an id and a number see to.
    let related = entry.related.iter().enumerate().map(|(id, (text, frame))| {
        let mut related = location(frame, sources);
        related["id"] = id.into();
        related["message"] = message(text);
        related
    });
    let stacks = entry.stacks.iter().enumerate().map(|(number, (caption, frames))| {
        let frames: Value =
            frames.iter().map(|frame| json!({"location": location(frame, sources)})).collect();
        json!({"message": message(caption), "frames": frames, "properties": {"number": number}})
    });
    json!({
        "ruleId": entry.rule,
        "level": entry.level,
        "message": message(&entry.message),
        "locations": entry.frame.iter().map(|frame| location(frame, sources)).collect::<Value>(),
        "relatedLocations": related.collect::<Value>(),
        "stacks": stacks.collect::<Value>(),
        "properties": entry.properties,
    })
}

/// Brackets would make a link, and braces a placeholder (SARIF 3.11.5 and 3.11.6).
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let could_link = text.contains("](");
    json!({"text": if could_link { text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") } else { text }})
}

fn location(frame: &Frame, sources: &Sources) -> Value {
    let name = frame.qualified_method();
    let mut location = json!({"logicalLocations": [{"fullyQualifiedName": name, "kind": "function"}]});
    let file = sources.file(frame);
    let found = file.as_ref().map(|file| below_working_folder(&file.path));
    if let Some(path) = found.or_else(|| frame.relative_path().map(PathBuf::from)) {
        let physical = &mut location["physicalLocation"];
        physical["artifactLocation"]["uri"] = uri(&path).into();
        if let Some(line) = frame.line {
            physical["region"]["startLine"] = line.into();
            if let Some(text) = file.as_ref().and_then(|file| file.line(line)) {
                physical["region"]["snippet"]["text"] = text.into();
            }
        }
    }
    location
}

/// Code hosts match a path that is relative to the checkout.
fn below_working_folder(file: &Path) -> PathBuf {
    let file = path::absolute(file).unwrap_or_else(|_| file.to_owned());
    env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok().map(Path::to_owned)).unwrap_or(file)
}

fn uri(path: &Path) -> String {
    let mut uri = String::from(if path.is_absolute() { "file://" } else { "" });
    for &byte in path.as_os_str().as_bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_names_its_rule_and_line() {
        let frame = Frame::new("a/B", "f", Some("B é.java"), Some(3));
        let entry = Entry { rule: "r", message: "int[]".into(), frame: Some(frame), ..Entry::default() };
        let log = log(&[Rule { id: "r", description: "A rule." }], &[entry], &Sources::default(), true);
        let result = &log["runs"][0]["results"][0];
        assert_eq!(
            [&result["ruleId"], &result["level"], &result["message"]["text"]],
            ["r", "error", "int[]"]
        );
        assert_eq!(
            result["locations"][0]["physicalLocation"],
            json!({"artifactLocation": {"uri": "a/B%20%C3%A9.java"}, "region": {"startLine": 3}})
        );
    }

    #[test]
    fn text_from_a_program_makes_no_link() {
        assert_eq!(message("[a](b) {0}")["text"], r"\[a\](b) {{0}}");
    }
}
