//! A place in a program's source.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A line of a method. It displays as in a Java stack trace: `a.B.f(B.java:12)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// The binary name, such as `a.B$C`.
    pub class: String,
    /// The bare name, without a descriptor.
    pub method: String,
    /// The class's `SourceFile` attribute, such as `B.java`.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl Frame {
    /// `class` may be spelled with slashes or with dots.
    pub fn new(class: &str, method: &str, file: Option<&str>, line: Option<u32>) -> Frame {
        Frame {
            class: class.replace('/', "."),
            method: method.to_owned(),
            file: file.filter(|file| !file.is_empty()).map(str::to_owned),
            line: line.filter(|&line| line > 0),
        }
    }

    /// Such as `a.B.f`.
    pub fn qualified_method(&self) -> String {
        format!("{}.{}", self.class, self.method)
    }

    /// Where the source would lie below a source root, such as `a/B.java`.
    ///
    /// `None` if the class names no file, or one that would lead out of the root.
    pub fn relative_path(&self) -> Option<String> {
        let mut parts: Vec<&str> = self.class.split('.').collect();
        *parts.last_mut()? = self.file.as_deref()?;
        let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(['/', '\\', '\0']);
        parts.iter().all(is_plain).then(|| parts.join("/"))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}({}", self.class, self.method, self.file.as_deref().unwrap_or("Unknown Source"))?;
        match self.line {
            Some(line) => write!(f, ":{line})"),
            None => write!(f, ")"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_like_a_stack_trace() {
        assert_eq!(Frame::new("a/B$C", "f", Some("B.java"), Some(12)).to_string(), "a.B$C.f(B.java:12)");
        assert_eq!(Frame::new("B", "f", None, Some(0)).to_string(), "B.f(Unknown Source)");
    }

    #[test]
    fn a_path_stays_below_its_root() {
        let path = |class, file| Frame::new(class, "f", Some(file), None).relative_path();
        assert_eq!(path("a/b/C$D", "C.java").as_deref(), Some("a/b/C.java"));
        assert_eq!(
            [path("C", "../C.java"), path("C", "/C.java"), path("../C", "C.java")],
            [None, None, None]
        );
    }
}
