//! Writes `reachable.txt`: each method that ran, once, in order of first entry.
//!
//! ReachableMethodsAnalyzer does too, and says more of the methods that a static analysis missed.

use std::fs::File;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use wiretap_history::{Batch, Kind, Kinds, MethodId, Names};

use crate::unsoundness::{Style, Unsoundness};
use crate::{Entry, Finding, Outputs, Recorder, Wanted};

struct ReachableMethods {
    /// Unbuffered, so that `kill -9` loses no line and leaves no padding.
    file: File,
    /// Two loaders may define classes of one name.
    listed: FxHashSet<String>,
    style: Style,
    unsoundness: Option<Unsoundness>,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    create_as(outputs, Style::ReachableMethods)
}

pub fn create_analyzer(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    create_as(outputs, Style::Analyzer)
}

fn create_as(outputs: &Outputs, style: Style) -> io::Result<Box<dyn Recorder>> {
    let (unsoundness, file) = (Unsoundness::create(outputs, style)?, outputs.folder.create("reachable.txt")?);
    Ok(Box::new(ReachableMethods { file, listed: FxHashSet::default(), style, unsoundness }))
}

impl ReachableMethods {
    fn list(&mut self, id: MethodId, names: &Names, entry: Option<&dyn Entry>) -> io::Result<()> {
        let Some((class, method)) = names.method(id) else { return Ok(()) };
        let mut line = String::with_capacity(128);
        class.spell(method, &mut line);
        line.push('\n');
        if self.listed.contains(&line) {
            return Ok(());
        }
        self.file.write_all(line.as_bytes())?;
        if let Some((unsoundness, entry)) = self.unsoundness.as_mut().zip(entry) {
            unsoundness.entered(id, &line[..line.len() - 1], names, entry)?;
        }
        self.listed.insert(line);
        Ok(())
    }
}

impl Recorder for ReachableMethods {
    fn accepts(&self) -> Kinds {
        Kinds::of(&[Kind::FirstEntry])
    }

    fn wants(&self) -> Wanted {
        let returners = self.style == Style::Analyzer;
        let explains = self.unsoundness.as_ref().is_some_and(Unsoundness::has_overapproximation);
        Wanted { returners, returners_by_object: returners && explains, ..Wanted::default() }
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        batch.events.iter().try_for_each(|event| self.list(event.subject(), names, None))
    }

    fn record_entry(&mut self, batch: Batch, names: &Names, entry: &dyn Entry) -> io::Result<()> {
        batch.events.iter().try_for_each(|event| self.list(event.subject(), names, Some(entry)))
    }

    fn found(&mut self, finding: Finding) -> io::Result<()> {
        match (finding, &mut self.unsoundness) {
            (Finding::Returner(method), Some(unsoundness)) => unsoundness.returned(method),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> io::Result<()> {
        self.unsoundness.as_ref().map_or(Ok(()), Unsoundness::finish)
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
