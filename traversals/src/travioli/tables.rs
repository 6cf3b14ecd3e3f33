//! Reads `strings.json` and `smap.json`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{env, fmt, iter};

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::rows::Name;
use crate::files::read_json;
use crate::{Location, Place};

/// The names of variables and fields.
pub struct Strings {
    texts: Vec<Text>,
    /// For each, the one name that stands for all of that spelling.
    labels: Vec<Name>,
}

impl Strings {
    pub fn read(path: &Path) -> Result<Strings> {
        let texts: Vec<Text> = read_json(path)?;
        let mut firsts = FxHashMap::default();
        let labels = (1..).zip(&texts).map(|(number, Text(text))| {
            let index = text.parse().ok().filter(|&index: &Name| index >= 0 && index.to_string() == *text);
            index.unwrap_or_else(|| *firsts.entry(text).or_insert(-number))
        });
        let labels = labels.collect();
        Ok(Strings { texts, labels })
    }

    pub fn has(&self, name: Name) -> bool {
        name >= 0 || (!name as usize) < self.texts.len()
    }

    /// Equal for names that are spelled alike.
    pub fn label(&self, name: Name) -> Name {
        self.labels.get(!name as usize).copied().unwrap_or(name)
    }

    pub fn spell(&self, name: Name) -> String {
        self.texts.get(!name as usize).map_or_else(|| name.to_string(), |Text(text)| text.clone())
    }
}

/// A JavaScript string, which unlike Rust's may hold half a surrogate pair.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Text, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        from.deserialize_bytes(Lossy)
    }
}

#[derive(Default)]
struct Script {
    file: PathBuf,
    spans: Vec<(i32, [u32; 4])>,
}

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Script, D::Error> {
        from.deserialize_map(Script::default())
    }
}

impl<'de> Visitor<'de> for Script {
    type Value = Script;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a script's name and spans")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Script, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.parse() {
                Ok(instruction) => self.spans.push((instruction, map.next_value()?)),
                Err(_) if key == "originalCodeFileName" => self.file = map.next_value()?,
                Err(_) => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

pub fn read_source_map(path: &Path) -> Result<BTreeMap<Location, Place>> {
    let (scripts, here): (BTreeMap<i32, Script>, _) = (read_json(path)?, env::current_dir()?);
    let places = scripts.into_iter().flat_map(|(id, Script { file, spans })| {
        let file = relative(&file, &here).display().to_string();
        spans
            .into_iter()
            .map(move |(at, span)| (Location(id, at), Place::Script { file: file.clone(), span }))
    });
    Ok(places.collect())
}

/// The way from `folder` to `file`, by their spelling alone.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for part in folder.join(file).components() {
        match part {
            Component::ParentDir => _ = absolute.pop(),
            part => absolute.push(part),
        }
    }
    let shared = iter::zip(&absolute, folder).take_while(|(ours, theirs)| ours == theirs).count();
    folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(absolute.components().skip(shared))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_relative_to_the_working_directory() {
        for (file, expected) in [("a.js", "a.js"), ("/w/x/./l/../a.js", "a.js"), ("/w/y/a.js", "../y/a.js")] {
            assert_eq!(relative(Path::new(file), Path::new("/w/x")), Path::new(expected));
        }
    }

    #[test]
    fn names_that_are_spelled_alike_share_a_label() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\u{feff}[\"a\", \"7\", \"a\", \"07\", \"\\ud800\"]").unwrap();
        let strings = Strings::read(file.path()).unwrap();
        assert_eq!([-1, -2, -3, -4, 7].map(|name| strings.label(name)), [-1, 7, -1, -4, 7]);
        assert_eq!([-5, -6, 0].map(|name| strings.has(name)), [true, false, true]);
    }
}
