//! SV-COMP's task definitions.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, Property, files};

/// What a `.yml` file says, with its paths resolved.
#[derive(Debug)]
pub struct Task {
    /// Source files, and folders of them.
    pub inputs: Vec<PathBuf>,
    property_files: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Definition {
    input_files: Paths,
    #[serde(default)]
    properties: Vec<PropertyEntry>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`input_files` must be a path or a list of paths")]
enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

#[derive(Deserialize)]
struct PropertyEntry {
    property_file: PathBuf,
}

impl Task {
    /// Reads a task definition. Its expected verdicts are not looked at.
    pub fn open(path: &Path) -> Result<Self, Error> {
        const LARGEST: usize = 64 << 10;
        let invalid =
            |why: String| Error::Invalid(format!("{} is not a task definition: {why}", path.display()));
        let text = Some(files::read(path)?).filter(|text| text.len() <= LARGEST);
        let text = text.ok_or_else(|| invalid("it is larger than 64 KiB".into()))?;
        let definition: Definition =
            serde_norway::from_str(&text).map_err(|error| invalid(error.to_string()))?;
        let resolve = |relative: PathBuf| path.parent().unwrap_or(path).join(relative);
        let inputs = match definition.input_files {
            Paths::One(input) => vec![resolve(input)],
            Paths::Many(inputs) => inputs.into_iter().map(resolve).collect(),
        };
        let property_files =
            definition.properties.into_iter().map(|entry| resolve(entry.property_file)).collect();
        Ok(Self { inputs, property_files })
    }

    /// The first of the task's properties that can be checked.
    pub fn property(&self) -> Result<Property, Error> {
        let properties = self.property_files.iter().map(|path| Property::open(path));
        properties
            .reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
            .unwrap_or(Ok(Property::Assertions))
    }
}
