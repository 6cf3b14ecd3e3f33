//! A run held in memory, to write and to compare with what is read back.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::format::block::{BlockType, Head};
use crate::format::preamble;
use crate::*;

/// Small enough that a few records overflow it.
pub const JOURNAL_SIZE: usize = 64;
pub const ENDING: Ending = Ending { status: Some(-3) };

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub classes: Vec<Arc<Class>>,
    pub events: Vec<(ThreadId, Event)>,
    pub schedule: Vec<HandOver>,
    pub inputs: Vec<(Source, i64, Vec<u8>)>,
    pub notes: Vec<Note>,
}

impl Run {
    /// Writes everything but the ending, with `block_len` events in a block.
    pub fn write(&self, writer: &Writer, journals: &mut Journals, block_len: usize) -> EventWriter {
        writer.write_classes(&self.classes).unwrap();
        self.schedule.iter().for_each(|hand_over| journals.schedule.push(hand_over).unwrap());
        let (mut events, names) = (writer.events(), self.names());
        for block in self.events.chunks(block_len) {
            for_each_batch(block, |batch| events.push(batch, &names).unwrap());
            events.flush().unwrap();
        }
        for (source, value, bytes) in &self.inputs {
            journals.inputs.push(&Input { source: *source, value: *value, bytes }).unwrap();
        }
        self.notes.iter().for_each(|note| journals.notes.push(note).unwrap());
        events
    }

    pub fn finished(&self, block_len: usize) -> Scratch {
        let scratch = Scratch::new();
        let (writer, mut journals) = scratch.create();
        self.write(&writer, &mut journals, block_len);
        journals.close().unwrap();
        writer.finish(ENDING).unwrap();
        scratch
    }

    /// Reads and verifies everything.
    pub fn read(history: &History) -> Result<Run, Error> {
        history.verify()?;
        let mut run = Run {
            classes: history.names()?.classes().to_vec(),
            events: read_events(history.events())?,
            schedule: history.schedule().collect::<Result<_, _>>()?,
            inputs: Vec::new(),
            notes: history.notes()?,
        };
        let mut inputs = history.inputs();
        while let Some(Input { source, value, bytes }) = inputs.next()? {
            run.inputs.push((source, value, bytes.to_vec()));
        }
        Ok(run)
    }

    pub fn names(&self) -> Names {
        let mut names = Names::default();
        self.classes.iter().for_each(|class| names.push(class.clone()));
        names
    }

    pub fn starts_with(&self, start: &Run) -> bool {
        self.classes.starts_with(&start.classes)
            && self.events.starts_with(&start.events)
            && self.schedule.starts_with(&start.schedule)
            && self.inputs.starts_with(&start.inputs)
            && self.notes.starts_with(&start.notes)
    }

    /// A little of everything. The stored sample of version 1 holds this, so it must not change.
    pub fn sample() -> Run {
        let mut class =
            Class { loaders: vec![1, 0], traced: true, checksum: 0xfeed_f00d, ..Class::default() };
        let [owner, name, descriptor] = ["bank/Account", "größe", "I"].map(|text| class.add_text(text));
        let member = MemberRef { owner, name, descriptor };
        class.name = owner;
        class.fields.push(Member { access: 0x42, name, descriptor, line: 0 });
        class.methods.push(Member { access: 1, name, descriptor, line: 12 });
        let operations = [
            Operation::Monitor,
            Operation::Field(member),
            Operation::Element(ValueType::Double),
            Operation::Call(member),
            Operation::SuperCall(member),
            Operation::Allocate(owner),
            Operation::Jump,
            Operation::Handler,
        ];
        let site = |(offset, operation)| Site { method: 0, offset, line: 13, operation };
        class.sites = (-1..).zip(operations).map(site).collect();

        let event = |n: u64| {
            let bare = Event::new(Kind::ALL[n as usize % 25], n as u32 % 5);
            let wide = Event { index: 1 << (n % 32), object: 1 << (n % 53), value: !0 << (n % 64), ..bare };
            ((n / 7 % 3) as u32, storable([bare, Event { value: 1, ..bare }, wide][n as usize % 3]))
        };
        let hand_over = |n: u32| HandOver {
            thread: n.checked_sub(1).map(|n| n % 3),
            point: u64::from(n) * 5000,
            ordinal: n % 2,
            reason: Reason::ALL[n as usize],
            next: (n != 4).then_some(n % 3),
            check: n.wrapping_mul(0x9e37_79b9),
            micros: u64::from(n) * 300,
        };
        let mut inputs: Vec<_> =
            (0..40).map(|n| (Source::ALL[n / 4], 1000 * n as i64 - 7000, vec![])).collect();
        inputs.insert(20, (Source::Entropy, i64::MIN, (0..100).collect()));
        Run {
            classes: vec![Arc::new(class)],
            events: (0..100).map(event).collect(),
            schedule: (0..11).map(hand_over).collect(),
            inputs,
            notes: vec![
                Note::Thread { thread: 1, name: "teller".into() },
                Note::Variable { name: "LANG".into(), value: Some(not_utf8()) },
                Note::WholeEnvironment,
                Note::ExposedClass("bank/Account".into()),
                Note::UnrecordedWrite(1),
                Note::Skipped { what: "bank/Huge".into(), reason: "too large".into() },
                Note::Inexact { point: 9, reason: "native code".into() },
            ],
        }
    }
}

/// `event` without the parts that are not stored for its kind.
pub fn storable(event: Event) -> Event {
    use Kind::*;
    match event.kind() {
        Allocate | ReadElement | WriteElement | InnerAllocate | InnerReadElement | InnerWriteElement => event,
        Argument | ReadRange | WriteRange | RawRead | RawWrite | Synchronise => event,
        Point | Exit | Unwind | Catch | Call | Return | LibraryCall => {
            Event { tag: event.tag, ..Event::default() }
        }
        Branch => Event { index: 0, object: 0, value: event.value % 2, ..event },
        _ => Event { index: 0, ..event },
    }
}

pub fn for_each_batch(events: &[(ThreadId, Event)], mut take: impl FnMut(Batch)) {
    for run in events.chunk_by(|a, b| a.0 == b.0) {
        take(Batch { thread: run[0].0, events: &run.iter().map(|&(_, event)| event).collect::<Vec<_>>() });
    }
}

pub fn read_events(mut reader: EventReader) -> Result<Vec<(ThreadId, Event)>, Error> {
    let mut events = Vec::new();
    while let Some(batch) = reader.next()? {
        assert!(!batch.events.is_empty());
        events.extend(batch.events.iter().map(|&event| (batch.thread, event)));
    }
    Ok(events)
}

fn not_utf8() -> OsString {
    OsString::from_vec(b"caf\xe9".into())
}

pub fn header() -> Header {
    Header {
        recording: u128::MAX - 1,
        replayed: false,
        writer: "0.1.0".into(),
        origin: "1000@host".into(),
        started: 1_700_000_000_000,
        jvm: "OpenJDK 17".into(),
        launch: Launch {
            executable: "/bin/java".into(),
            arguments: vec!["Bank".into(), not_utf8()],
            directory: not_utf8().into(),
            environment: vec![("LANG".into(), Some(not_utf8())), ("TZ".into(), None)],
            ..Launch::default()
        },
        threads: Threads::Serial,
        seed: u64::MAX,
        points: PointScope::Default,
        inputs: Default::default(),
        keeps_files: false,
        revision: 0,
        kinds: Kinds::HISTORY,
    }
}

/// The offset and head of each block of a sound file.
pub fn blocks(bytes: &[u8]) -> Vec<(usize, Head)> {
    let at =
        |offset: usize| Some((offset, Head::decode(bytes[offset..].first_chunk()?, offset as u64).unwrap()));
    std::iter::successors(at(preamble::SIZE), |(offset, head)| at(offset + head.block_size() as usize))
        .collect()
}

pub fn blocks_of(bytes: &[u8], block_type: BlockType) -> Vec<(usize, Head)> {
    blocks(bytes).into_iter().filter(|(_, head)| head.label.block_type == block_type).collect()
}

/// A history's place in a temporary folder.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn holding(bytes: &[u8]) -> Scratch {
        let scratch = Scratch::new();
        fs::write(scratch.path(), bytes).unwrap();
        scratch
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self) -> PathBuf {
        self.folder().join(FILE_NAME)
    }

    pub fn create(&self) -> (Writer, Journals) {
        Writer::with_journal_size(&self.path(), &header(), JOURNAL_SIZE).unwrap()
    }

    pub fn bytes(&self) -> Vec<u8> {
        fs::read(self.path()).unwrap()
    }

    pub fn open(&self) -> Result<History, Error> {
        History::open(&self.path())
    }

    pub fn read(&self) -> Result<Run, Error> {
        Run::read(&self.open()?)
    }
}
