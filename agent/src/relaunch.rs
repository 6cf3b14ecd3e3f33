//! Works out how to start the JVM anew with this agent, for `-javaagent:wiretap.jar`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wiretap_history::{OPTION_VARIABLES, is_agent_flag, option_spelling, option_words};

use crate::jvm::Jvmti;
use crate::platform;

/// The variable that only `java` reads, and only from JDK 9.
const LAUNCHER_OPTIONS: &str = OPTION_VARIABLES[1];

/// How to start this process.
pub struct Invocation {
    pub executable: PathBuf,
    /// The name that it was started by.
    pub name: OsString,
    /// The arguments that may be the JVM's options.
    pub options: Vec<OsString>,
    /// Those after them, which are the program's for certain.
    pub program_arguments: Vec<OsString>,
    /// In their order, which the program can see.
    pub variables: Vec<(OsString, OsString)>,
}

/// This JVM's invocation with `library` in place of `jar`; `None` if it has the agent, so that nothing loops.
pub fn with_native_agent(jvmti: Jvmti, jar: &Path, library: &Path) -> Result<Option<Invocation>> {
    let mut invocation = Invocation::current(&jvmti.path_property(c"sun.java.command"))?;
    let is_java = invocation.executable.file_name().is_some_and(|name| name == "java");
    let is_read = |name: &OsStr| {
        OPTION_VARIABLES.iter().any(|known| name == *known)
            && (name != LAUNCHER_OPTIONS || is_java && jvmti.release() >= 9)
    };
    let in_variables = invocation.variables.iter().filter(|(name, _)| is_read(name));
    let in_variables = in_variables.flat_map(|(_, value)| option_words(value)).map(|word| word.meaning);
    let given: Vec<_> =
        in_variables.chain(invocation.options.iter().map(|option| option.as_bytes().into())).collect();
    if given.iter().any(|option| is_agent_flag(option)) {
        return Ok(None);
    }

    ensure!(
        jvmti.path_property(c"sun.java.launcher") == "SUN_STANDARD",
        "this JVM is embedded in {}, which the jar cannot start again; use -agentpath:{}",
        invocation.executable.display(),
        library.display()
    );
    let flag = [b"-agentpath:", library.as_os_str().as_bytes()].concat();
    for file in given.iter().filter_map(|option| option.strip_prefix(b"@")).map(OsStr::from_bytes) {
        ensure!(
            !is_java || fs::metadata(file).ok().is_none_or(|found| found.is_file()),
            "the jar starts java again, and @{} cannot be read twice; use {}",
            file.display(),
            flag.escape_ascii()
        );
    }
    if !invocation.replace(|option| loads_jar(option, jar), &flag, is_read) {
        // The jar's flag sits in a file. It stays, and its launcher will find that there is nothing to do.
        ensure!(
            is_java,
            "-javaagent is neither an argument of {} nor in a variable; use {}",
            invocation.executable.display(),
            flag.escape_ascii()
        );
        invocation.options.insert(0, OsString::from_vec(flag));
    }
    Ok(Some(invocation))
}

impl Invocation {
    /// `command` is the main class or jar and then its arguments, with spaces between.
    fn current(command: &OsStr) -> Result<Invocation> {
        let mut options = platform::arguments();
        let program_arguments = options.split_off(options.len() - count_ending(&options, command));
        let executable = env::current_exe().context("cannot tell which program started the JVM")?;
        let name = env::args_os().next().unwrap_or_else(|| executable.clone().into());
        Ok(Invocation { executable, name, options, program_arguments, variables: env::vars_os().collect() })
    }

    /// Puts `flag` in place of the first option that `is_old`, drops the others, and says whether there was one.
    ///
    /// Variables come first, so that child JVMs get the agent wherever they would have got the jar.
    fn replace(
        &mut self,
        is_old: impl Fn(&[u8]) -> bool,
        flag: &[u8],
        is_read: impl Fn(&OsStr) -> bool,
    ) -> bool {
        let mut unplaced = Some(flag);
        for name in OPTION_VARIABLES.map(OsStr::new).into_iter().filter(|name| is_read(name)) {
            let Some((_, value)) = self.variables.iter_mut().find(|(found, _)| found == name) else {
                continue;
            };
            if option_words(value).any(|word| is_old(&word.meaning)) {
                let words = option_words(value).filter_map(|word| match is_old(&word.meaning) {
                    true => unplaced.take().map(option_spelling),
                    false => Some(word.spelling.to_vec()),
                });
                *value = OsString::from_vec(words.collect::<Vec<_>>().join(&b' '));
            }
        }
        self.options.retain_mut(|option| {
            let bytes = option.as_bytes();
            // The JDK's other tools take the JVM's options after `-J`.
            let (prefix, rest) = bytes.split_at(if bytes.starts_with(b"-J") { 2 } else { 0 });
            if !is_old(rest) {
                return true;
            }
            let Some(flag) = unplaced.take() else { return false };
            *option = OsString::from_vec([prefix, flag].concat());
            true
        });
        unplaced.is_none()
    }
}

/// How many of the last `arguments` spell the end of `command`. Unlike parsing them, this sees past `@files`.
fn count_ending(arguments: &[OsString], command: &OsStr) -> usize {
    let mut rest = command.as_bytes();
    let ends_rest = |argument: &&OsString| {
        let before = rest.strip_suffix(argument.as_bytes()).and_then(|before| before.strip_suffix(b" "));
        before.inspect(|before| rest = before).is_some()
    };
    arguments.iter().rev().take_while(ends_rest).count()
}

/// Whether a JVM option is `-javaagent` for `jar`, by whichever path.
fn loads_jar(option: &[u8], jar: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    let path = option.strip_prefix(b"-javaagent:").and_then(|rest| rest.split(|&byte| byte == b'=').next());
    path.and_then(|path| identity(OsStr::from_bytes(path).as_ref()))
        .is_some_and(|found| Some(found) == identity(jar))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<OsString> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn the_programs_arguments_are_found_from_the_end() {
        for (line, command, count) in [
            ("JAR -cp . Main", "Main", 0),
            ("JAR -jar app.jar JAR x", "app.jar JAR x", 2),
            ("JAR @file JAR", "Main first JAR", 1),
            ("-JJAR -g A.java", "com.sun.tools.javac.Main -g A.java", 2),
            ("JAR -version", "", 0),
        ] {
            assert_eq!(count_ending(&split(line), command.as_ref()), count, "{line}");
        }
    }

    #[test]
    fn the_agent_is_named_once_and_in_a_variable_if_the_jar_was() {
        let replaced = |variable: &str, options: &str| {
            let mut invocation = Invocation {
                executable: PathBuf::new(),
                name: OsString::new(),
                options: split(options),
                program_arguments: Vec::new(),
                variables: vec![(OPTION_VARIABLES[0].into(), variable.into())],
            };
            let found = invocation.replace(|option| option == b"JAR", b"a b", |_| true);
            found.then(|| (invocation.variables.remove(0).1, invocation.options.join(OsStr::new("|"))))
        };
        assert_eq!(replaced(" -ea ", "-g -JJAR JAR"), Some((" -ea ".into(), "-g|-Ja b".into())));
        assert_eq!(replaced("'x y' 'JAR' JAR", "JAR Main"), Some((r#"'x y' a" "b"#.into(), "Main".into())));
        assert_eq!(replaced("-ea", "@file"), None);
    }
}
