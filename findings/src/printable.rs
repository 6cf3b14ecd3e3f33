//! Makes text that came from a traced program safe to show in a terminal.

use std::ffi::OsStr;
use std::fmt::{self, Write};
use std::path::Path;

use serde::Serialize;

/// Whether `c` could move the cursor, start an escape sequence or reorder a line.
fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Displays its content with control characters spelled as `\u001b`.
pub struct Printable<T>(pub T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match steers_terminal(c) {
            true => write!(f, "\\u{:04x}", u32::from(c)),
            false => f.write_char(c),
        })
    }
}

/// Writes a line of a two-column report.
pub fn write_row(f: &mut fmt::Formatter<'_>, label: &str, value: impl fmt::Display) -> fmt::Result {
    writeln!(f, "{label:12} {}", Printable(value))
}

/// `value` as one line of JSON. The escapes of [`Printable`] are JSON's too, so the meaning is kept.
pub fn json(value: &impl Serialize) -> String {
    Printable(serde_json::to_string(value).expect("reports have only string keys")).to_string()
}

/// `word`, in quotes if a shell would need them. What a terminal cannot show is escaped, inside `$'...'`.
pub fn shell_word(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref();
    let Some(word) = word.to_str().filter(|word| !word.contains(steers_terminal)) else {
        return format!("$'{}'", word.as_encoded_bytes().escape_ascii());
    };
    let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The same for a path, in a form that no command takes for an option.
pub fn shell_path(path: impl AsRef<Path>) -> String {
    let is_like_option = path.as_ref().as_os_str().as_encoded_bytes().starts_with(b"-");
    shell_word(Path::new(if is_like_option { "." } else { "" }).join(path))
}

/// Such as `no runs`, `1 run` or `2 runs`.
pub fn counted(count: u64, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b[2J\n\x7f\u{9b}\u{202e}é";

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(Printable(HOSTILE).to_string(), r"a\u001b[2J\u000a\u007f\u009b\u202eé");
    }

    #[test]
    fn json_is_printable_and_exact() {
        let line = json(&HOSTILE);
        assert!(!line.contains(steers_terminal));
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), HOSTILE);
    }

    #[test]
    fn shell_words_are_quoted_only_at_need() {
        assert_eq!(["-Da=b/c", "", "it's $x"].map(shell_word), ["-Da=b/c", "''", r"'it'\''s $x'"]);
        let latin_1 = <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9's");
        assert_eq!([latin_1, "a\nb".as_ref()].map(shell_word), [r"$'caf\xe9\'s'", r"$'a\nb'"]);
        assert_eq!(["-a/b", "a b"].map(shell_path), ["./-a/b", "'a b'"]);
    }
}
