//! Writes the call trace: `pointsto/<n>.bin` for each thread, in the original agent's format.
//!
//! A record is a tag byte and a big-endian id: 0 and a site before a call, 1 and the site after it (by return
//! or by exception), 2 and a method on entry. Threads are numbered by their first record.

use std::fs::File;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use wiretap_history::{Batch, CallStack, Kind, Kinds, Names, ThreadId};

use crate::{Folder, Outputs, Recorder};

const BEFORE_CALL: u8 = 0;
const AFTER_CALL: u8 = 1;
const ENTRY: u8 = 2;

/// The program shares its limit on open files with the agent.
const MOST_OPEN_FILES: usize = 32;

struct PointsTo {
    folder: Folder,
    threads: FxHashMap<ThreadId, Trace>,
    open: FxHashMap<ThreadId, File>,
    files_made: usize,
    records: Vec<u8>,
}

#[derive(Default)]
struct Trace {
    file_name: Option<String>,
    stack: CallStack,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    outputs.folder.create_directory("pointsto")?;
    Ok(Box::new(PointsTo {
        folder: outputs.folder.clone(),
        threads: FxHashMap::default(),
        open: FxHashMap::default(),
        files_made: 0,
        records: Vec::new(),
    }))
}

fn put(records: &mut Vec<u8>, tag: u8, id: u32) {
    let [a, b, c, d] = id.to_be_bytes();
    records.extend_from_slice(&[tag, a, b, c, d]);
}

impl PointsTo {
    fn write_records(&mut self, thread: ThreadId) -> io::Result<()> {
        if let Some(file) = self.open.get_mut(&thread) {
            return file.write_all(&self.records);
        }
        if self.open.len() == MOST_OPEN_FILES {
            self.open.clear();
        }
        let mut file = match &mut self.threads.entry(thread).or_default().file_name {
            Some(name) => self.folder.reopen(name)?,
            unnamed => {
                self.files_made += 1;
                self.folder.create(unnamed.insert(format!("pointsto/{}.bin", self.files_made - 1)))?
            }
        };
        file.write_all(&self.records)?;
        self.open.insert(thread, file);
        Ok(())
    }
}

impl Recorder for PointsTo {
    fn accepts(&self) -> Kinds {
        use Kind::*;
        Kinds::of(&[Enter, Exit, Unwind, Catch, Call, Return, End])
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        let (stack, records) = (&mut self.threads.entry(batch.thread).or_default().stack, &mut self.records);
        records.clear();
        for event in batch.events {
            stack.apply(event, names, |site| put(records, AFTER_CALL, site));
            match event.kind() {
                Kind::Call => put(records, BEFORE_CALL, event.subject()),
                Kind::Return => put(records, AFTER_CALL, event.subject()),
                Kind::Enter => put(records, ENTRY, event.subject()),
                _ => {}
            }
        }
        if !self.records.is_empty() {
            self.write_records(batch.thread)?;
        }
        if batch.events.last().is_some_and(|event| event.kind() == Kind::End) {
            self.threads.remove(&batch.thread);
            self.open.remove(&batch.thread);
        }
        Ok(())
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
