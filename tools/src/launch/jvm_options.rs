//! JVM options as the `java` launcher and the JVM read them, from arguments and from variables.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::agent::is_agent_flag;

/// The variable that every JVM reads, whichever launcher starts it.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// All variables that hold options.
pub const VARIABLES: [&str; 3] = [TOOL_OPTIONS, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// The launcher's options whose value is the next argument.
const TAKE_A_VALUE: [&str; 14] = [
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

/// The launcher's `arguments` with `flags` in place of those that load the agent, or first if none does.
///
/// The place matters, since agents start in this order. The program's own arguments are kept as they are.
pub fn arguments_with_agent<'a>(arguments: &'a [OsString], flags: &'a [OsString]) -> Vec<&'a OsString> {
    let (mut kept, mut place) = (Vec::new(), None);
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let bytes = argument.as_bytes();
        if is_agent_flag(bytes) {
            place.get_or_insert(kept.len());
            continue;
        }
        kept.push(argument);
        if TAKE_A_VALUE.iter().any(|option| argument == option) {
            kept.extend(rest.next());
        } else if !matches!(bytes, [b'-' | b'@', ..]) || bytes.starts_with(b"--module=") {
            // This is the main class, jar, module or source file.
            break;
        }
    }
    let place = place.unwrap_or(0);
    kept.splice(place..place, flags);
    kept.extend(rest);
    kept
}

/// The value of one of the [`VARIABLES`] without the options that load the agent; `None` if it had no others.
pub fn variable_without_agent(value: &OsStr) -> Option<OsString> {
    let (ours, others): (Vec<_>, Vec<_>) =
        words(value.as_bytes()).partition(|word| is_agent_flag(&word.meaning));
    if ours.is_empty() {
        return Some(value.to_owned());
    }
    let spellings: Vec<_> = others.iter().map(|word| word.spelling).collect();
    (!spellings.is_empty()).then(|| OsString::from_vec(spellings.join(&b' ')))
}

/// The value of one of the [`VARIABLES`] with `option` appended.
pub fn variable_with(value: &OsStr, option: &OsStr) -> OsString {
    let mut value = value.as_bytes().to_vec();
    if !value.is_empty() {
        value.push(b' ');
    }
    // There are no escapes, but each kind of quote protects the other.
    for &byte in option.as_bytes() {
        match byte {
            b'"' => value.extend(br#"'"'"#),
            _ if byte == b'\'' || is_space(byte) => value.extend([b'"', byte, b'"']),
            _ => value.push(byte),
        }
    }
    OsString::from_vec(value)
}

/// One option in a variable.
struct Word<'a> {
    spelling: &'a [u8],
    /// The spelling without its quotes.
    meaning: Vec<u8>,
}

fn words(mut text: &[u8]) -> impl Iterator<Item = Word<'_>> {
    std::iter::from_fn(move || {
        text = &text[text.iter().position(|&byte| !is_space(byte))?..];
        let (mut meaning, mut open_quote, mut length) = (Vec::new(), None, 0);
        for &byte in text {
            match open_quote {
                None if is_space(byte) => break,
                None if matches!(byte, b'"' | b'\'') => open_quote = Some(byte),
                Some(quote) if byte == quote => open_quote = None,
                _ => meaning.push(byte),
            }
            length += 1;
        }
        Some(Word { spelling: text.split_off(..length)?, meaning })
    })
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_agent_is_replaced_only_in_the_jvms_arguments() {
        let cases = [
            ("AGENT -Dwiretap.recorder=A Main", "NEW -Dwiretap.recorder=A Main"),
            ("-cp lib AGENT Main AGENT", "-cp lib NEW Main AGENT"),
            ("-jar AGENT app.jar AGENT", "-jar NEW app.jar AGENT"),
            ("@options -m app/Main AGENT", "NEW @options -m app/Main AGENT"),
            ("AGENT AGENT --module=app/Main AGENT", "NEW --module=app/Main AGENT"),
            ("-agentlib:jdwp=x AGENT -cp", "-agentlib:jdwp=x NEW -cp"),
        ];
        let split = |line: &str| -> Vec<OsString> {
            line.replace("AGENT", "-agentpath:/l/libwiretap.so=seed=1").split(' ').map(Into::into).collect()
        };
        for (recorded, replayed) in cases {
            assert_eq!(
                arguments_with_agent(&split(recorded), &["NEW".into()]),
                Vec::from_iter(&split(replayed))
            );
        }
    }

    #[test]
    fn the_agent_is_removed_from_a_variable() {
        let strip = |value: &str| variable_without_agent(value.as_ref());
        assert_eq!(strip(r#"-Da='b c' "-agentpath:/a b/libwiretap.so=x=y" -ea"#).unwrap(), "-Da='b c' -ea");
        assert_eq!(strip(" -Da='b -agentlib:wiretap'  ").unwrap(), " -Da='b -agentlib:wiretap'  ");
        assert_eq!(strip("").unwrap(), "");
        assert_eq!(strip("\t-agentlib:wiretap\n"), None);
    }

    proptest! {
        #[test]
        fn an_appended_option_reads_back(option in "[a \t\x0b\"'\\\\é]{1,12}") {
            let value = variable_with("-ea".as_ref(), option.as_ref());
            let meanings: Vec<_> = words(value.as_bytes()).map(|word| word.meaning).collect();
            prop_assert_eq!(meanings, [b"-ea", option.as_bytes()]);
        }
    }
}
