//! The recorder `Allocations`, which writes `allocations.tsv`: how many objects of each class the program made.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufWriter, Write};

use wiretap_agent::history::{Batch, Kind, Kinds, Names, Operation, SiteId};
use wiretap_agent::recorders::{Outputs, Recorder, Registration};

wiretap_agent::library!(Registration::new("Allocations", create));

struct Allocations {
    file: File,
    /// The class that each instruction allocates, and how often it has.
    sites: HashMap<SiteId, (String, u64)>,
}

fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    Ok(Box::new(Allocations { file: outputs.folder.create("allocations.tsv")?, sites: HashMap::new() }))
}

fn allocated_at(site: SiteId, names: &Names) -> Option<String> {
    let (class, site) = names.site(site)?;
    let Operation::Allocate(name) = site.operation else { return None };
    Some(class.text(name).to_owned())
}

impl Recorder for Allocations {
    fn accepts(&self) -> Kinds {
        Kinds::of(&[Kind::Allocate])
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        for site in batch.events.iter().map(|event| event.subject()) {
            self.sites.entry(site).or_insert_with(|| (allocated_at(site, names).unwrap_or_default(), 0)).1 +=
                1;
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        let mut by_class = BTreeMap::<&str, u64>::new();
        for (class, count) in self.sites.values() {
            *by_class.entry(class).or_default() += count;
        }
        let mut out = BufWriter::new(&self.file);
        by_class.iter().try_for_each(|(class, count)| writeln!(out, "{class}\t{count}"))?;
        out.flush()
    }
}
