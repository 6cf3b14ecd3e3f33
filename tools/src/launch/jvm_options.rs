//! JVM options as the `java` launcher and the JVM read them, from arguments and from variables.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use wiretap_history::{OPTION_VARIABLES, is_agent_flag, option_spelling, option_words, takes_a_value};

/// The variable that every JVM reads, whichever launcher starts it.
pub const TOOL_OPTIONS: &str = OPTION_VARIABLES[0];

/// The launcher's `arguments` with `flags` in place of those that load the agent, or first if none does.
///
/// The place matters, since agents start in this order. The program's own arguments are kept as they are.
pub fn arguments_with_agent(arguments: &[OsString], flags: &[OsString]) -> Vec<OsString> {
    let (mut kept, mut place, mut prefix) = (Vec::new(), None, "");
    let mut rest = arguments.iter().cloned();
    while let Some(argument) = rest.next() {
        let bytes = argument.as_bytes();
        if is_agent_flag(bytes) && place.is_none() {
            (place, prefix) = (Some(kept.len()), if bytes.starts_with(b"-J") { "-J" } else { "" });
        }
        if is_replaced(bytes) {
            continue;
        }
        kept.push(argument.clone());
        if takes_a_value(&argument) {
            kept.extend(rest.next());
        } else if !matches!(bytes, [b'-' | b'@', ..]) || bytes.starts_with(b"--module=") {
            // This is the main class, jar, module or source file.
            break;
        }
    }
    let place = place.unwrap_or(0);
    kept.splice(place..place, flags.iter().map(|flag| OsString::from_iter([OsStr::new(prefix), flag])));
    kept.extend(rest);
    kept
}

/// The value of one of the [`OPTION_VARIABLES`] without the options that load the agent; `None` if it had no others.
pub fn variable_without_agent(value: &OsStr) -> Option<OsString> {
    let (ours, others): (Vec<_>, Vec<_>) = option_words(value).partition(|word| is_replaced(&word.meaning));
    if ours.is_empty() {
        return Some(value.to_owned());
    }
    let spellings: Vec<_> = others.iter().map(|word| word.spelling).collect();
    (!spellings.is_empty()).then(|| OsString::from_vec(spellings.join(&b' ')))
}

/// The value of one of the [`OPTION_VARIABLES`] with `option` appended.
pub fn variable_with(value: &OsStr, option: &OsStr) -> OsString {
    let mut value = value.as_bytes().to_vec();
    if !value.is_empty() {
        value.push(b' ');
    }
    value.extend(option_spelling(option.as_bytes()));
    OsString::from_vec(value)
}

/// A debugger that watched the recording is no part of it.
fn is_replaced(option: &[u8]) -> bool {
    is_agent_flag(option)
        || [&b"-agentlib:jdwp="[..], b"-Xrunjdwp:"].iter().any(|start| option.starts_with(start))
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
            ("-agentlib:jdwp=x AGENT -cp", "NEW -cp"),
            ("-g -JAGENT A.java", "-g -JNEW A.java"),
        ];
        let split = |line: &str| -> Vec<OsString> {
            line.replace("AGENT", "-agentpath:/l/libwiretap.so=seed=1").split(' ').map(Into::into).collect()
        };
        for (recorded, replayed) in cases {
            assert_eq!(arguments_with_agent(&split(recorded), &["NEW".into()]), split(replayed));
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
            let meanings: Vec<_> = option_words(&value).map(|word| word.meaning).collect();
            prop_assert_eq!(meanings, [b"-ea", option.as_bytes()]);
        }
    }
}
