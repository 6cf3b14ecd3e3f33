//! SV-COMP's task definitions.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Error, Property, files};

const LARGEST: usize = 64 << 10;
/// YAML's scanner takes quadratic time in nested brackets, and each alias is a copy.
const MOST_MARKS: usize = 1000;

/// What a `.yml` file says, with its paths resolved.
#[derive(Debug)]
pub struct Task {
    /// Source files, and folders of them.
    pub inputs: Vec<PathBuf>,
    property_files: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Definition {
    #[serde(deserialize_with = "one_or_many")]
    input_files: Vec<PathBuf>,
    #[serde(default)]
    properties: Vec<PropertyEntry>,
}

impl Definition {
    fn parse(text: &str) -> Result<Self, String> {
        if text.len() > LARGEST {
            return Err("it is larger than 64 KiB".into());
        }
        if text.matches(['[', '{', '*']).count() > MOST_MARKS {
            return Err(format!("it has more than {MOST_MARKS} brackets, braces and aliases"));
        }
        serde_norway::from_str(text).map_err(|error| error.to_string())
    }
}

/// An untagged enum would first copy the whole value, which aliases can make as large as they like.
fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    struct Paths;
    impl<'de> Visitor<'de> for Paths {
        type Value = Vec<PathBuf>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a path or a list of paths")
        }

        fn visit_str<E>(self, path: &str) -> Result<Vec<PathBuf>, E> {
            Ok(vec![path.into()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, paths: A) -> Result<Vec<PathBuf>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(paths))
        }
    }
    from.deserialize_any(Paths)
}

#[derive(Deserialize)]
struct PropertyEntry {
    property_file: PathBuf,
}

impl Task {
    /// Reads a task definition. Its expected verdicts are not looked at.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let definition = Definition::parse(&files::read(path)?)
            .map_err(|why| Error::Invalid(format!("{} is not a task definition: {why}", path.display())))?;
        let resolve = |relative: PathBuf| path.parent().unwrap_or(path).join(relative);
        let inputs = definition.input_files.into_iter().map(resolve).collect();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inputs_are_one_path_or_a_list() {
        for text in ["input_files: a b", "input_files: [a b]", "x: &x a b  \r\n\r\ninput_files:\r\n- *x"] {
            assert_eq!(Definition::parse(text).unwrap().input_files, [Path::new("a b")], "{text}");
        }
    }

    #[test]
    fn nesting_and_aliases_are_refused_before_they_cost_anything() {
        let copies = format!("a: &a [{}]\ninput_files: [{}]", "x,".repeat(20_000), "*a,".repeat(900));
        for (text, why) in [
            ("[".repeat(60_000), "it has more than 1000 brackets, braces and aliases"),
            (copies, "input_files[0]: invalid type: sequence, expected path string"),
        ] {
            let error = Definition::parse(&text).err().unwrap();
            assert!(error.starts_with(why), "{error}");
        }
    }
}
