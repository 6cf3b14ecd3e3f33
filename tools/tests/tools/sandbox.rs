//! A folder with an installed `wiretap-tools`, in which tests write histories and run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wiretap_history::*;

use crate::program::{ENDED, Program, Run, turns};

/// A script that prints its arguments, directory and environment, and exits with 7.
pub const JAVA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/bin/java");
pub const HISTORY: &str = "_wiretap/wiretap.hist";

/// What goes into a history.
pub struct Recording {
    pub header: Header,
    pub program: Program,
    pub run: Run,
    pub notes: Vec<Note>,
    pub ending: Option<Ending>,
}

impl Default for Recording {
    fn default() -> Recording {
        let header = Header {
            recording: 0xabc,
            replayed: false,
            writer: "0.1.0".into(),
            origin: "0@host".into(),
            started: 86_400_000,
            jvm: "Some JVM 17".into(),
            launch: Launch {
                executable: JAVA.into(),
                arguments: vec!["Bank".into(), "two words".into()],
                directory: "/".into(),
                ..Launch::default()
            },
            threads: Threads::Serial,
            seed: 42,
            points: PointScope::Default,
            inputs: Default::default(),
            keeps_files: false,
            revision: Header::REVISION,
            kinds: Kinds::HISTORY,
        };
        Recording { header, program: Program::new(), run: Run::new(), notes: Vec::new(), ending: ENDED }
    }
}

pub struct Sandbox {
    /// The real path of the folder.
    pub root: PathBuf,
    _removed_on_drop: TempDir,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let sandbox = Sandbox { root: folder.path().canonicalize().unwrap(), _removed_on_drop: folder };
        // A copy could not be run while another test's child still had it open for writing.
        fs::hard_link(env!("CARGO_BIN_EXE_wiretap-tools"), sandbox.root.join("wiretap-tools")).unwrap();
        fs::write(sandbox.library(), "").unwrap();
        fs::create_dir(sandbox.root.join("_wiretap")).unwrap();
        sandbox
    }

    pub fn with(recording: Recording) -> Sandbox {
        let sandbox = Sandbox::new();
        write(&sandbox.root.join(HISTORY), recording).unwrap();
        sandbox
    }

    pub fn library(&self) -> PathBuf {
        self.root.join(format!("libwiretap{}", std::env::consts::DLL_SUFFIX))
    }

    /// Changes the history's bytes.
    pub fn tamper(&self, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(self.root.join(HISTORY)).unwrap();
        change(&mut bytes);
        fs::write(self.root.join(HISTORY), bytes).unwrap();
    }

    /// `wiretap-tools` with the arguments in `line`, which spaces separate, and an empty environment.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(self.root.join("wiretap-tools"));
        command
            .args(line.split(' ').map(|word| word.replace("JAVA", JAVA)))
            .current_dir(&self.root)
            .env_clear();
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }
}

fn write(path: &Path, recording: Recording) -> std::io::Result<()> {
    let (writer, mut journals) = Writer::create(path, &recording.header)?;
    writer.write_classes(recording.program.names.classes())?;
    let mut events = writer.events();
    for (thread, turn) in turns(&recording.run) {
        events.push(Batch { thread, events: &turn }, &recording.program.names)?;
        events.flush()?;
    }
    recording.notes.iter().try_for_each(|note| journals.notes.push(note))?;
    journals.inputs.push(&Input { source: Source::NanoTime, value: 1, bytes: &[] })?;
    let (thread, reason) = (Some(0), Reason::Exited);
    let points = recording.run.iter().filter(|(_, event)| event.kind() == Kind::Point).count() as u64;
    journals.schedule.push(&HandOver {
        thread,
        point: points.max(9),
        ordinal: 0,
        reason,
        next: None,
        check: 0,
        micros: 5,
    })?;
    drop(journals);
    recording.ending.map_or(Ok(()), |ending| writer.finish(ending))
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Outcome {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Outcome {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(&self, message: &str) -> &Outcome {
        assert!(self.stderr.contains(message), "no {message:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
