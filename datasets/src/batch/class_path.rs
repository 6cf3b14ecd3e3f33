//! Where a `java` command finds its code.

use std::path::{Path, PathBuf};
use std::{env, fs};

const CLASS_PATH: [&str; 5] = ["-cp", "-classpath", "--class-path", "-Djava.class.path", "-jar"];
const MODULE_PATH: [&str; 2] = ["-p", "--module-path"];
const AGENT_OR_BOOT: [&str; 2] = ["-javaagent:", "-Xbootclasspath/a:"];

/// The jars and folders that `args` name. It may list too many, since it does not know where the program's own
/// arguments start. A wildcard stays as it is.
pub fn entries(args: &[String], directory: &Path) -> Vec<PathBuf> {
    let words = with_argument_files(args, directory);
    let values = |options: &[&str]| -> Vec<String> {
        let apart = words.windows(2).filter(|pair| options.contains(&&*pair[0])).map(|pair| &*pair[1]);
        let joined = words.iter().filter_map(|word| word.split_once('='));
        let joined = joined.filter(|(option, _)| options.contains(option)).map(|(_, value)| value);
        apart.chain(joined).map(Into::into).collect()
    };
    let mut paths = [values(&CLASS_PATH), values(&MODULE_PATH)].concat();
    if paths.is_empty() {
        paths.push(env::var("CLASSPATH").unwrap_or_default());
    }
    let added =
        words.iter().filter_map(|word| AGENT_OR_BOOT.iter().find_map(|start| word.strip_prefix(start)));
    paths.extend(added.filter_map(|value| value.split('=').next().map(Into::into)));
    paths.iter().flat_map(|path| path.split(':')).map(|entry| directory.join(entry)).collect()
}

/// The words of an `@file` are split at spaces, even inside quotes.
fn with_argument_files(args: &[String], directory: &Path) -> Vec<String> {
    let words = |arg: &String| match arg
        .strip_prefix('@')
        .map(|file| fs::read_to_string(directory.join(file)))
    {
        Some(Ok(text)) => text.split_whitespace().map(|word| word.trim_matches(['"', '\'']).into()).collect(),
        _ => vec![arg.clone()],
    };
    args.iter().flat_map(words).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_code_is_found() {
        let top = tempfile::tempdir().unwrap();
        fs::write(top.path().join("options"), "-cp\n\"a:lib/*\"").unwrap();
        let args =
            ["@options", "--module-path=m", "-javaagent:g.jar=x", "-jar", "/b.jar", "c"].map(String::from);
        assert_eq!(
            entries(&args, top.path()),
            ["a", "lib/*", "/b.jar", "m", "g.jar"].map(|it| top.path().join(it))
        );
    }
}
