//! Writes the points-to facts, `facts.tsv`, and the call trace: `pointsto/<n>.bin` for each thread, in the original
//! agent's format.
//!
//! A record is a tag byte and a big-endian id: 0 and a site before a call, 1 and the site after it (by return
//! or by exception), 2 and a method on entry. Threads are numbered by their first record.

use std::fs::File;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use wiretap_history::{Batch, CallFollower, CallStack, Event, Kind, Kinds, Names, ThreadId};

use crate::rows::Fact;
use crate::write_behind::WriteBehind;
use crate::{Finding, Folder, Outputs, Recorder, Table, Wanted};

const BEFORE_CALL: u8 = 0;
const AFTER_CALL: u8 = 1;
const ENTRY: u8 = 2;

/// The program shares its limit on open files with the agent.
const MOST_OPEN_FILES: usize = 32;

/// Records are written out once they fill this much, or when another thread's come.
const BUFFER_BYTES: usize = 1 << 17;
const RECORD_BYTES: usize = 5;

/// For each kind's code, its record's tag and length. A table, since a branch on the kind is a coin toss.
const RECORD_OF: [(u8, u8); 64] = {
    let mut table = [(0, 0); 64];
    table[Kind::Call as usize] = (BEFORE_CALL, RECORD_BYTES as u8);
    table[Kind::Return as usize] = (AFTER_CALL, RECORD_BYTES as u8);
    table[Kind::Enter as usize] = (ENTRY, RECORD_BYTES as u8);
    table
};

struct PointsTo {
    folder: Folder,
    facts: Option<Table<Fact>>,
    writes_trace: bool,
    threads: FxHashMap<ThreadId, Trace>,
    open: FxHashMap<ThreadId, File>,
    files_made: usize,
    write_behind: WriteBehind,
    /// The thread whose records are in the buffer.
    current: ThreadId,
    records: Records,
    follower: CallFollower,
}

#[derive(Default)]
struct Trace {
    /// Empty until the first record.
    file_name: String,
    length: u64,
    stack: CallStack,
}

#[derive(Default)]
struct Records {
    bytes: Vec<u8>,
    filled: usize,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    let writes_trace = !outputs.settings.omits_call_trace;
    if writes_trace {
        outputs.folder.create_directory("pointsto")?;
    }
    Ok(Box::new(PointsTo {
        folder: outputs.folder.clone(),
        facts: (!outputs.settings.omits_facts).then(|| Table::create(outputs.folder)).transpose()?,
        writes_trace,
        threads: FxHashMap::default(),
        open: FxHashMap::default(),
        files_made: 0,
        write_behind: WriteBehind::default(),
        current: 0,
        records: Records::default(),
        follower: CallFollower::default(),
    }))
}

impl Records {
    fn extend(&mut self, events: &[Event]) {
        let room = self.filled + RECORD_BYTES * events.len() + size_of::<u64>();
        self.bytes.resize(room.max(self.bytes.len()), 0);
        let (bytes, mut filled) = (&mut self.bytes[..], self.filled);
        for event in events {
            let (tag, length) = RECORD_OF[usize::from(event.code()) % RECORD_OF.len()];
            let record = u64::from(tag) << 56 | u64::from(event.subject()) << 24;
            bytes[filled..filled + size_of::<u64>()].copy_from_slice(&record.to_be_bytes());
            filled += usize::from(length);
        }
        self.filled = filled;
    }
}

impl PointsTo {
    fn write_records(&mut self) -> io::Result<()> {
        let (thread, filled) = (self.current, std::mem::take(&mut self.records.filled));
        if filled == 0 {
            return Ok(());
        }
        let Trace { file_name, length, .. } = self.threads.entry(thread).or_default();
        let mut file = match self.open.remove(&thread) {
            Some(file) => file,
            None if !file_name.is_empty() => self.folder.reopen(file_name)?,
            None => {
                *file_name = format!("pointsto/{}.bin", self.files_made);
                self.files_made += 1;
                self.folder.create(file_name)?
            }
        };
        file.write_all(&self.records.bytes[..filled])?;
        let before = std::mem::replace(length, *length + filled as u64);
        self.write_behind.grew(before, *length, || self.folder.path().join(file_name));
        if self.open.len() == MOST_OPEN_FILES {
            self.open.clear();
        }
        self.open.insert(thread, file);
        Ok(())
    }
}

impl Recorder for PointsTo {
    fn accepts(&self) -> Kinds {
        use Kind::*;
        if self.writes_trace {
            Kinds::of(&[Enter, Exit, Unwind, Catch, Call, Return, End])
        } else {
            Kinds::NONE
        }
    }

    fn wants(&self) -> Wanted {
        Wanted { facts: self.facts.is_some(), ..Wanted::default() }
    }

    fn found(&mut self, finding: Finding) -> io::Result<()> {
        match (finding, &mut self.facts) {
            (Finding::Fact(fact), Some(facts)) => facts.add(fact),
            _ => Ok(()),
        }
    }

    fn needs_receivers(&self) -> bool {
        false
    }

    fn record(&mut self, Batch { thread, events }: Batch, names: &Names) -> io::Result<()> {
        if thread != self.current || self.records.filled >= BUFFER_BYTES {
            self.write_records()?;
            self.current = thread;
        }
        let (records, mut done) = (&mut self.records, 0);
        let stack = &mut self.threads.entry(thread).or_default().stack;
        self.follower.apply_all(stack, events, names, |index, site| {
            records.extend(&events[std::mem::replace(&mut done, index)..index]);
            records.extend(&[Event::new(Kind::Return, site)]);
        });
        records.extend(&events[done..]);

        if events.last().is_some_and(|event| event.kind() == Kind::End) {
            self.write_records()?;
            self.threads.remove(&thread);
            self.open.remove(&thread);
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.write_records()
    }
}

#[cfg(test)]
mod tests {
    use wiretap_history::Event;
    use wiretap_history::Kind::*;

    use crate::testing::{names, run};

    fn trace(folder: &tempfile::TempDir, number: u32) -> Vec<(u8, u32)> {
        let bytes = std::fs::read(folder.path().join(format!("pointsto/{number}.bin"))).unwrap();
        bytes
            .chunks(5)
            .map(|record| (record[0], u32::from_be_bytes(record[1..].try_into().unwrap())))
            .collect()
    }

    #[test]
    fn a_call_that_throws_is_closed() {
        let events =
            [(Enter, 0), (Call, 0), (Enter, 1), (Unwind, 1), (Catch, 1), (Call, 0), (Return, 0), (Exit, 0)];
        let folder = run(super::create, &names(1), &[(7, &events.map(|(kind, id)| Event::new(kind, id)))]);
        assert_eq!(trace(&folder, 0), [(2, 0), (0, 0), (2, 1), (1, 0), (0, 0), (1, 0)]);
    }

    #[test]
    fn more_threads_than_open_files_lose_nothing() {
        let (first, second) = ([Event::new(Enter, 0)], [Event::new(Enter, 1)]);
        let batches: Vec<_> = [&first, &second]
            .into_iter()
            .flat_map(|events| (0..100).map(move |t| (t, &events[..])))
            .collect();
        let folder = run(super::create, &names(1), &batches);
        for number in 0..100 {
            assert_eq!(trace(&folder, number), [(2, 0), (2, 1)]);
        }
    }
}
