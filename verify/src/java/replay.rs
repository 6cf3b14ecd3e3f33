//! Runs a counterexample on a real JVM.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use serde::{Serialize, Serializer};
use wiretap_bytecode::decode_utf8;

use super::Bytecode;
use super::arguments::{Argument, source_name};
use super::harness::{ARGUMENT, VERIFIER};
use crate::deadline::Deadline;
use crate::engine::Input;
use crate::{Counterexample, Error, Position, files};

const PATIENCE: Duration = Duration::from_secs(20);

/// The launcher, and a `Verifier` that takes its values from it.
const SHIM: [(&str, &[u8]); 2] = [
    ("wiretap/Replay", include_bytes!(concat!(env!("OUT_DIR"), "/wiretap/Replay.class"))),
    (VERIFIER, include_bytes!(concat!(env!("OUT_DIR"), "/org/sosy_lab/sv_benchmarks/Verifier.class"))),
];

/// The inputs of a Java program's run.
#[derive(Debug, Serialize)]
pub struct JavaRun {
    /// What `Verifier` hands out, in order, and where.
    #[serde(rename = "nondet", serialize_with = "plain_values")]
    pub(super) draws: Vec<(Argument, Position)>,
    /// Java statements that make the call, if a single method was verified.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call: Vec<String>,
    #[serde(skip)]
    arguments: Vec<Argument>,
}

fn plain_values<S: Serializer>(draws: &[(Argument, Position)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(draws.iter().map(|(value, _)| value.plain()))
}

impl JavaRun {
    /// The value of the system property `nondet`.
    pub fn nondet(&self) -> String {
        self.draws.iter().map(|(value, _)| value.plain()).collect::<Vec<_>>().join(",")
    }
}

pub fn install_shim(folder: &Path) -> Result<(), Error> {
    SHIM.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(format!("{name}.class"));
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, bytes))
            .map_err(files::failed("write", &path))
    })
}

impl Bytecode {
    pub(super) fn confirm(
        &self,
        inputs: &[Input],
        position: Position,
        deadline: &Deadline,
    ) -> Result<Counterexample, String> {
        let (own, drawn): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.tag == ARGUMENT);
        let draws = drawn
            .iter()
            .map(|input| (Argument::of(input.tag, &input.datum), input.position.clone()))
            .collect();
        let shapes = self.shapes.as_deref().unwrap_or_default();
        let arguments = Argument::read_all(shapes, &mut own.iter().map(|input| &input.datum))
            .ok_or("its inputs are incomplete")?;
        let run = JavaRun { draws, call: self.call_source(&arguments), arguments };
        let failure = self.observe(&run, &deadline.at_most(PATIENCE))?;
        Ok(Counterexample { failure, position, inputs: Vec::new(), java: Some(run) })
    }

    fn call_source(&self, arguments: &[Argument]) -> Vec<String> {
        let mut statements = Vec::new();
        if self.shapes.is_some() {
            let mut sources = Argument::sources(arguments, &mut statements);
            let target = if self.method.is_static() { source_name(self.class) } else { sources.remove(0) };
            statements.push(format!("{target}.{}({});", decode_utf8(self.method.name), sources.join(", ")));
        }
        statements
    }

    /// The exception that ends the run, if it violates the property.
    fn observe(&self, run: &JavaRun, deadline: &Deadline) -> Result<String, String> {
        let words = self.replay_command(run).map_err(|error| error.to_string())?;
        let mut command = Command::new(&words[0]);
        command.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]).args(&words[1..]);
        command
            .envs([Self::LOCALE])
            .env_remove("JAVA_TOOL_OPTIONS")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| format!("java did not start: {error}"))?;
        while matches!(child.try_wait(), Ok(None)) {
            if deadline.has_passed() {
                _ = child.kill();
                _ = child.wait();
                return Err("the JVM did not end in time".into());
            }
            thread::sleep(Deadline::POLL);
        }
        let outcome = fs::read_to_string(self.scratch.path().join("outcome")).unwrap_or_default();
        match outcome.split_once('\n') {
            Some(("violation", exception)) => Ok(exception.into()),
            Some((_, exception)) => Err(format!("the JVM threw {exception}")),
            None => Err("the JVM's run does not fail".into()),
        }
    }

    /// The command that repeats a run, for as long as this value lives. It ends in the uncaught exception.
    pub fn replay_command(&self, run: &JavaRun) -> Result<Vec<OsString>, Error> {
        let (folder, method) = (self.scratch.path(), self.method);
        let mut words = vec![self.property.exception().into(), run.draws.len().to_string()];
        run.draws.iter().for_each(|(value, _)| value.serialise(&mut words));
        words.push(format!(
            "{} {} {} {}",
            self.class,
            method.class,
            decode_utf8(method.name),
            decode_utf8(method.descriptor)
        ));
        words.extend(self.shapes.is_none().then(|| "strings".into()));
        run.arguments.iter().for_each(|argument| argument.serialise(&mut words));
        for (name, text) in [("inputs", words.join(" ")), ("outcome", String::new())] {
            fs::write(folder.join(name), text).map_err(files::failed("write", folder))?;
        }
        install_shim(&folder.join("shim"))?;
        let mut class_path = OsString::from(folder.join("shim"));
        class_path.extend([":".as_ref(), self.class_path.as_os_str()]);
        let options = ["-ea", "-Xss256m", "-Duser.language=en", "-cp"].map(OsString::from);
        Ok([
            &[self.jdk.home.join("bin/java").into()],
            &options[..],
            &[class_path, "wiretap.Replay".into(), folder.into()],
        ]
        .concat())
    }
}
