//! A corpus that is listed in TOML.
//!
//! A parsed document takes some thirty times the memory of its text, so each `[[program]]` is parsed alone.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::{env, iter};

use anyhow::{Error, Result, anyhow, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::{Defaults, Program, launcher, memory_limit, time_limit};
use crate::text;

/// The keys beside `program` come before the first table, and hold for all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    program: Vec<Entry>,
    timeout: Option<Spanned<f64>>,
    jdk: Option<Spanned<PathBuf>>,
    memory: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    args: Spanned<Vec<String>>,
    timeout: Option<Spanned<f64>>,
    jdk: Option<Spanned<PathBuf>>,
    stdin: Option<Spanned<PathBuf>>,
    directory: Option<Spanned<PathBuf>>,
    memory: Option<Spanned<String>>,
    #[serde(default)]
    inputs: Vec<Spanned<PathBuf>>,
}

pub struct Manifest {
    path: PathBuf,
    folder: PathBuf,
    text: String,
    defaults: Defaults,
}

/// A stretch of a manifest that is a document by itself.
#[derive(Clone, Copy)]
struct Part<'a> {
    manifest: &'a Manifest,
    start: usize,
    end: usize,
}

impl Manifest {
    pub fn open(path: &Path, defaults: Defaults) -> Result<Manifest> {
        Manifest::parse(path, text::read(path)?, defaults)
    }

    fn parse(path: &Path, text: String, defaults: Defaults) -> Result<Manifest> {
        let folder = path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        let mut manifest = Manifest { path: path.to_owned(), folder, text, defaults };
        let top = manifest.part_at(0);
        let Document { timeout, jdk, memory, .. } = top.parse()?;
        manifest.defaults = top.settings(timeout, jdk, memory)?;

        let mut names = HashMap::new();
        for part in manifest.parts() {
            for Entry { name, .. } in part.parse()?.program {
                if let Some(first) = names.insert(name.get_ref().clone(), part.start + name.span().start) {
                    let fault = anyhow!("'{name}' is also the name on line {}", manifest.line_at(first));
                    return Err(part.locate(name.span(), fault));
                }
            }
        }
        ensure!(!names.is_empty(), "{} has no [[program]] table", path.display());
        Ok(manifest)
    }

    pub fn programs(&self) -> impl Iterator<Item = Result<Program>> {
        self.parts().flat_map(|part| match part.parse() {
            Ok(document) => document.program.into_iter().map(|entry| part.program(entry)).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        iter::successors(Some(self.part_at(0)), |part| {
            (part.end < self.text.len()).then(|| self.part_at(part.end))
        })
    }

    /// The text up to the next table. What looks like one may be inside a string of several lines.
    fn part_at(&self, start: usize) -> Part<'_> {
        let rest = &self.text[start..];
        let next = rest.find("\n[[program]]").map_or(rest.len(), |at| at + 1);
        let has_long_string = ["'''", "\"\"\""].iter().any(|quotes| rest[..next].contains(quotes));
        let is_whole = !has_long_string || toml::de::DeTable::parse(&rest[..next]).is_ok();
        Part { manifest: self, start, end: start + if is_whole { next } else { rest.len() } }
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Paths start at the manifest's folder, or at the home folder after `~/`.
    fn resolve(&self, path: &Path) -> PathBuf {
        let at_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        at_home.unwrap_or_else(|| self.folder.join(path))
    }
}

impl Part<'_> {
    fn parse(self) -> Result<Document> {
        toml::from_str(&self.manifest.text[self.start..self.end])
            .map_err(|error| self.locate(error.span().unwrap_or_default(), anyhow!("{}", error.message())))
    }

    fn locate(self, span: Range<usize>, fault: Error) -> Error {
        let line = self.manifest.line_at(self.start + span.start);
        fault.context(format!("{}, line {line}", self.manifest.path.display()))
    }

    fn check<T, U>(self, value: Spanned<T>, convert: impl FnOnce(T) -> Result<U>) -> Result<U> {
        let span = value.span();
        convert(value.into_inner()).map_err(|fault| self.locate(span, fault))
    }

    fn existing(self, path: Spanned<PathBuf>, what: &str, is_one: fn(&Path) -> bool) -> Result<PathBuf> {
        self.check(path, |path| {
            let path = self.manifest.resolve(&path);
            ensure!(is_one(&path), "there is no {what} {}", path.display());
            Ok(path)
        })
    }

    fn settings(
        self,
        timeout: Option<Spanned<f64>>,
        jdk: Option<Spanned<PathBuf>>,
        memory: Option<Spanned<String>>,
    ) -> Result<Defaults> {
        let defaults = &self.manifest.defaults;
        let java = jdk.map(|jdk| self.check(jdk, |jdk| launcher(&self.manifest.resolve(&jdk))));
        let memory = memory.map(|memory| self.check(memory, |memory| memory_limit(&memory)));
        Ok(Defaults {
            java: java.transpose()?.or_else(|| defaults.java.clone()),
            timeout: timeout.map_or(Ok(defaults.timeout), |timeout| self.check(timeout, time_limit))?,
            memory: memory.transpose()?.or(defaults.memory),
        })
    }

    fn program(self, entry: Entry) -> Result<Program> {
        let settings = self.settings(entry.timeout, entry.jdk, entry.memory)?;
        let (name, java) = self.check(entry.name, |name| {
            ensure!(!name.trim().is_empty(), "the name is empty");
            Ok((name, settings.java()?))
        })?;
        let args = self.check(entry.args, |args| {
            ensure!(
                !args.is_empty(),
                "'args' is empty; it is what follows java, as in [\"-jar\", \"app.jar\"]"
            );
            ensure!(args[0] != "java", "'args' is what follows java, so leave out \"java\"");
            ensure!(args.iter().all(|arg| !arg.contains('\0')), "an argument cannot hold a NUL");
            Ok(args)
        })?;
        let directory = entry.directory.map(|path| self.existing(path, "folder", Path::is_dir));
        let stdin =
            entry.stdin.map(|path| self.existing(path, "file", |path| path.exists() && !path.is_dir()));
        let inputs = entry.inputs.into_iter().map(|path| self.existing(path, "file or folder", Path::exists));
        Ok(Program {
            name,
            java,
            args,
            directory: Some(directory.unwrap_or_else(|| Ok(self.manifest.folder.clone()))?),
            stdin: stdin.transpose()?,
            timeout: settings.timeout,
            memory: settings.memory,
            inputs: inputs.collect::<Result<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    const GOOD: &str = "[[program]]\nname = 'a'\nargs = ['A']\n\n";

    fn programs(text: &str) -> Result<Vec<Program>> {
        let defaults = Defaults { java: Some("java".into()), timeout: Duration::from_secs(9), memory: None };
        Manifest::parse(Path::new("m.toml"), text.into(), defaults)?.programs().collect()
    }

    #[test]
    fn keys_at_the_top_hold_for_programs_without_their_own() {
        let text =
            format!("timeout = 2\nmemory = '1G'\n{GOOD}[[program]]\nname = 'b'\nargs = ['B']\ntimeout = 0.5");
        let limits = programs(&text).unwrap().into_iter().map(|it| (it.timeout.as_millis(), it.memory));
        assert_eq!(Vec::from_iter(limits), [(2000, Some(1 << 30)), (500, Some(1 << 30))]);
    }

    #[test]
    fn each_mistake_is_reported_with_its_line() {
        for (table, expected) in [
            ("name = 'a'\nargs = ['B']", "line 6: 'a' is also the name on line 2"),
            ("name = 'b'", "line 5: missing field `args`"),
            ("name = 'b'\nargs = '-jar b.jar'", "line 7: invalid type: string"),
            ("name = 'b'\nargs = ['java', 'B']", "line 7: 'args' is what follows java"),
            ("name = b\nargs = ['B']", "line 6: string values must be quoted"),
            ("name = 'b'\nargs = ['B']\ntimout = 1", "line 8: unknown field `timout`"),
            ("name = 'b'\nargs = ['B']\ntimeout = 0", "line 8: a timeout is"),
            ("name = 'b'\nargs = ['B']\nmemory = '512'", "line 8: the memory limit '512' needs a unit"),
            ("name = 'b'\nargs = ['B']\nstdin = 'absent'", "line 8: there is no file"),
            ("name = 'b'\nargs = ['B']\njdk = '/absent'", "line 8: /absent is neither a JDK"),
        ] {
            let error = format!("{:#}", programs(&format!("{GOOD}[[program]]\n{table}")).unwrap_err());
            assert!(error.starts_with(&format!("m.toml, {expected}")), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn parsing_in_parts_agrees_with_parsing_the_whole(
            tables in proptest::collection::vec(
                (r"( ?\[\[program\]\]|\[\[ program \]\])( # ''')?", r"('A'|'''é(\n\[\[program\]\])?\n''')"),
                1..5,
            ),
            end in "\r?\n",
        ) {
            let table = |(name, (heading, arg))| format!("{heading}\nname = '{name}'\nargs = [{arg}]\n");
            let text = String::from_iter(tables.into_iter().enumerate().map(table)).replace('\n', &end);
            let whole = toml::from_str::<Document>(&text)?.program.into_iter().map(|it| it.args.into_inner());
            prop_assert!(whole.eq(programs(&text).unwrap().into_iter().map(|program| program.args)));
        }
    }
}
