//! Writes `reachable.txt`: each method that ran, once, in order of first entry.

use std::fs::File;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use wiretap_history::{Batch, Kind, Kinds, Names};

use crate::{Outputs, Recorder};

struct ReachableMethods {
    /// Unbuffered, so that `kill -9` loses no line and leaves no padding.
    file: File,
    /// Two loaders may define classes of one name.
    listed: FxHashSet<String>,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    let file = outputs.folder.create("reachable.txt")?;
    Ok(Box::new(ReachableMethods { file, listed: FxHashSet::default() }))
}

impl Recorder for ReachableMethods {
    fn accepts(&self) -> Kinds {
        Kinds::of(&[Kind::FirstEntry])
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        for (class, method) in batch.events.iter().filter_map(|event| names.method(event.subject())) {
            let mut line = String::with_capacity(128);
            class.spell(method, &mut line);
            line.push('\n');
            if !self.listed.contains(&line) {
                self.file.write_all(line.as_bytes())?;
                self.listed.insert(line);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wiretap_history::{Event, Kind};

    use crate::testing::{names, run};

    #[test]
    fn a_name_is_listed_once_though_two_loaders_define_it() {
        let entries = [1, 3, 2, 1].map(|method| Event::new(Kind::FirstEntry, method));
        let folder = run(super::create, &names(2), &[(0, &entries)]);
        assert_eq!(
            std::fs::read_to_string(folder.path().join("reachable.txt")).unwrap(),
            "A.g:()V\nA.f:()V\n"
        );
    }
}
