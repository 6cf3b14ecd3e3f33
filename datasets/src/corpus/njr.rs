//! A corpus in NJR's layout: `*/jarfile/*.jar` and `*/info/mainclassname`.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Defaults, Program};
use crate::text::{self, cannot_read};

const JARS: &str = "jarfile";
const MAIN_CLASS: &str = "info/mainclassname";

pub struct Njr {
    folder: PathBuf,
    names: Vec<String>,
    defaults: Defaults,
}

impl Njr {
    pub fn open(path: &Path, defaults: Defaults) -> Result<Njr> {
        let folder = path::absolute(path)?;
        let mut names = names_in(&folder)?;
        // A folder with only one of the two is a damaged program, and is reported.
        names.retain(|name| [JARS, MAIN_CLASS].iter().any(|part| folder.join(name).join(part).exists()));
        ensure!(
            !names.is_empty(),
            "{} has no programs in NJR's layout, */{JARS}/*.jar and */{MAIN_CLASS}; name a manifest instead",
            path.display()
        );
        Ok(Njr { folder, names, defaults })
    }

    pub fn programs(&self) -> impl Iterator<Item = Result<Program>> {
        self.names.iter().map(|name| self.program(name))
    }

    fn program(&self, name: &str) -> Result<Program> {
        let [jars, main_class] = [JARS, MAIN_CLASS].map(|part| self.folder.join(name).join(part));
        let mut class_path = names_in(&jars)?;
        class_path.retain(|name| name.to_ascii_lowercase().ends_with(".jar") && !name.starts_with('.'));
        ensure!(!class_path.is_empty(), "{} has no jar", jars.display());
        let jars = jars.to_str().filter(|jars| !jars.contains(':'));
        let jars = jars.with_context(|| format!("the folder of '{name}' cannot be part of a class path"))?;
        let class_path: Vec<_> = class_path.iter().map(|jar| format!("{jars}/{jar}")).collect();

        let text = text::read(&main_class)?;
        let class = text.split_whitespace().next().filter(|class| !class.starts_with(['-', '@']));
        let class = class.with_context(|| format!("{} names no class", main_class.display()))?;
        Ok(Program {
            name: name.into(),
            java: self.defaults.java()?,
            args: vec!["-cp".into(), class_path.join(":"), class.into()],
            directory: None,
            stdin: None,
            timeout: self.defaults.timeout,
            memory: self.defaults.memory,
            inputs: Vec::new(),
        })
    }
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).with_context(|| cannot_read(folder))?;
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
