//! How a JVM was started, and what its options mean to Wiretap.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::format::header as stored;

/// The variables through which every JVM of a build or a shell gets the same options.
pub const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// Whether the launcher takes the argument after `option` for its value.
pub fn takes_a_value(option: &OsStr) -> bool {
    const OPTIONS: [&str; 14] = [
        "-cp",
        "-classpath",
        "--class-path",
        "-p",
        "--module-path",
        "--upgrade-module-path",
        "--add-modules",
        "--limit-modules",
        "--add-exports",
        "--add-opens",
        "--add-reads",
        "--patch-module",
        "--enable-native-access",
        "--source",
    ];
    OPTIONS.iter().any(|known| option == *known)
}

/// Names the history to an agent that is preloaded into the launcher of a replay.
pub const PRELOAD_VARIABLE: &str = "WIRETAP_REPLAYS";

/// A JVM's command line and surroundings, Wiretap's own options included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// The launcher's absolute path.
    #[serde(with = "stored")]
    pub executable: PathBuf,
    /// Its arguments, without its own name.
    #[serde(with = "stored")]
    pub arguments: Vec<OsString>,
    /// The working directory.
    #[serde(with = "stored")]
    pub directory: PathBuf,
    /// The variables that the JVM itself reads, such as `JAVA_TOOL_OPTIONS` and `LANG`; `None` if unset.
    #[serde(with = "stored")]
    pub environment: Vec<(OsString, Option<OsString>)>,
    /// The JDK's folder, `java.home`; empty if not known.
    #[serde(default, with = "stored")]
    pub java_home: PathBuf,
    /// The class path, with its wildcards expanded; empty if not known.
    #[serde(default, with = "stored")]
    pub class_path: OsString,
}

impl Launch {
    /// The files that may have been read before the agent started. `jvm_options` are those that the JVM was given.
    pub fn files_read_at_start(&self, jvm_options: &[OsString]) -> Vec<PathBuf> {
        const NAMING_A_FILE: [&str; 4] = ["-javaagent:", "-agentpath:", "-XX:Flags=", "-XX:VMOptionsFile="];
        let from_variables =
            self.environment.iter().filter(|(name, _)| OPTION_VARIABLES.iter().any(|known| name == known));
        let words = from_variables.filter_map(|(_, value)| value.as_deref()).flat_map(option_words);
        let words: Vec<Vec<u8>> = words.map(|word| word.meaning).collect();
        let options = self.arguments.iter().chain(jvm_options).map(|option| option.as_bytes());
        let named = options
            .chain(words.iter().map(Vec::as_slice))
            .filter(|option| !is_agent_flag(option))
            .filter_map(|option| {
                let value = NAMING_A_FILE.iter().find_map(|start| option.strip_prefix(start.as_bytes()));
                value.and_then(|value| value.split(|&byte| byte == b'=').next()).or(option.strip_prefix(b"@"))
            });
        named.map(|path| OsStr::from_bytes(path).into()).collect()
    }
}

/// Whether a JVM option loads Wiretap's agent. The JDK's other tools take such options after `-J`.
pub fn is_agent_flag(option: &[u8]) -> bool {
    let option = option.strip_prefix(b"-J").unwrap_or(option);
    let library = option.split(|&byte| byte == b'=').next().unwrap_or_default();
    match library.strip_prefix(b"-agentpath:") {
        Some(path) => Path::new(OsStr::from_bytes(path))
            .file_name()
            .is_some_and(|name| name.to_string_lossy().contains("wiretap")),
        None => library == b"-agentlib:wiretap",
    }
}

/// One option in a variable.
pub struct OptionWord<'a> {
    /// As it is written.
    pub spelling: &'a [u8],
    /// The spelling without its quotes.
    pub meaning: Vec<u8>,
}

/// Splits the value of one of the [`OPTION_VARIABLES`] as the JVM does.
pub fn option_words(value: &OsStr) -> impl Iterator<Item = OptionWord<'_>> {
    let mut text = value.as_bytes();
    std::iter::from_fn(move || {
        text = &text[text.iter().position(|&byte| !separates_options(byte))?..];
        let (mut meaning, mut open_quote, mut length) = (Vec::new(), None, 0);
        for &byte in text {
            match open_quote {
                None if separates_options(byte) => break,
                None if matches!(byte, b'"' | b'\'') => open_quote = Some(byte),
                Some(quote) if byte == quote => open_quote = None,
                _ => meaning.push(byte),
            }
            length += 1;
        }
        Some(OptionWord { spelling: text.split_off(..length)?, meaning })
    })
}

/// How to write `option` in one of the [`OPTION_VARIABLES`].
pub fn option_spelling(option: &[u8]) -> Vec<u8> {
    // There are no escapes, but each kind of quote protects the other.
    let spell = |&byte: &u8| match byte {
        b'"' => vec![b'\'', byte, b'\''],
        _ if byte == b'\'' || separates_options(byte) => vec![b'"', byte, b'"'],
        _ => vec![byte],
    };
    option.iter().flat_map(spell).collect()
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
pub fn separates_options(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_wiretap_is_recognised() {
        for ours in
            ["-agentpath:libwiretap.so", "-J-agentpath:/a/libmy_wiretap.so=x=/y", "-agentlib:wiretap=a=b"]
        {
            assert!(is_agent_flag(ours.as_bytes()), "{ours}");
        }
        for other in
            ["-agentpath:/wiretap/libx.so=wiretap", "-agentlib:wiretapper", "-Dwiretap.recorder=A", ""]
        {
            assert!(!is_agent_flag(other.as_bytes()), "{other}");
        }
    }

    #[test]
    fn argument_files_and_other_agents_are_read_at_start() {
        let launch = Launch {
            arguments: ["-agentpath:libwiretap.so", "@options", "-XX:Flags=flags", "Main"]
                .map(Into::into)
                .into(),
            environment: vec![
                ("JDK_JAVA_OPTIONS".into(), Some("-ea '@two words'".into())),
                ("TZ".into(), Some("@x".into())),
            ],
            ..Launch::default()
        };
        let files = launch.files_read_at_start(&["-javaagent:a.jar=out=b".into()]);
        assert_eq!(files, ["options", "flags", "a.jar", "two words"].map(PathBuf::from));
    }
}
