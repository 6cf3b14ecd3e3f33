//! Writes `unsoundness/`: the methods that ran although a static analysis held them unreachable.

mod cause;
mod method_list;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use wiretap_history::{MethodId, Names};

use self::cause::Causes;
pub use self::method_list::read_method_list;
use crate::{Entry, Folder, Frame, Outputs};

/// Whose files to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    ReachableMethods,
    Analyzer,
}

pub struct Unsoundness {
    folder: Folder,
    overapproximation: Option<FxHashSet<String>>,
    world: Option<FxHashSet<String>>,
    /// The Analyzer's `methods.txt`.
    journal: Option<File>,
    returners: FxHashSet<String>,
    causes: Causes,
}

impl Unsoundness {
    /// `None` if there is nothing to write.
    pub fn create(outputs: &Outputs, style: Style) -> io::Result<Option<Unsoundness>> {
        let (settings, is_analyzer) = (outputs.settings, style == Style::Analyzer);
        let overapproximation = settings.overapproximation.as_deref().map(read_method_list).transpose()?;
        if overapproximation.is_none() && !is_analyzer {
            return Ok(None);
        }
        let world = settings.world.as_deref().filter(|_| !is_analyzer).map(read_method_list).transpose()?;
        let folder = outputs.folder.within("unsoundness", settings.unsoundnessfolder.as_deref())?;
        let journal = is_analyzer.then(|| folder.create("methods.txt")).transpose()?;
        let (returners, causes) = Default::default();
        Ok(Some(Unsoundness { folder, overapproximation, world, journal, returners, causes }))
    }

    pub fn has_overapproximation(&self) -> bool {
        self.overapproximation.is_some()
    }

    /// An untraced method has returned an object.
    pub fn returned(&mut self, method: &str) -> io::Result<()> {
        match &mut self.journal {
            Some(journal) if self.returners.insert(method.into()) => {
                journal.write_all(format!("+ {method}\n").as_bytes())
            }
            _ => Ok(()),
        }
    }

    /// The method of this id and name runs for the first time.
    pub fn entered(
        &mut self,
        id: MethodId,
        method: &str,
        names: &Names,
        entry: &dyn Entry,
    ) -> io::Result<()> {
        let is_missed = self.overapproximation.as_ref().is_some_and(|reachable| !reachable.contains(method))
            && self.world.as_ref().is_none_or(|world| world.contains(method));
        if !is_missed {
            return Ok(());
        }
        let (stack, receiver, returners) = (entry.stack(), entry.receiver_class(), entry.returners());
        self.causes.add(&stack, receiver.as_deref(), &returners);
        let callers = stack.iter().skip(1).filter(|frame| !frame.is_hidden);

        let Some(journal) = &mut self.journal else {
            return self.write(
                &format!("{id}.stack.txt"),
                stack.first().into_iter().chain(callers).map(Frame::to_java),
            );
        };
        journal.write_all(format!("- {method}\n").as_bytes())?;
        self.write(
            &format!("{id}.stack"),
            [format!("{method} -1")].into_iter().chain(callers.map(with_line)),
        )?;
        if receiver.is_some() {
            self.write(
                &format!("{id}.log"),
                returners.iter().map(|method| format!("{method} {}", nativeness(method, names))),
            )?;
        }
        Ok(())
    }

    /// Writes the summary.
    pub fn finish(&self) -> io::Result<()> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.causes
            .by_method
            .iter()
            .for_each(|(method, cause)| groups.entry(cause).or_default().push(method));
        let mut lines = vec![format!("missed: {}", self.causes.by_method.len())];
        for (cause, mut methods) in groups {
            methods.sort_unstable();
            lines.push(format!("\n{}: {}", cause.name(), methods.len()));
            lines.extend(methods.into_iter().map(|method| format!("  {method}")));
        }
        if self.has_overapproximation() { self.write("summary.txt", lines.into_iter()) } else { Ok(()) }
    }

    fn write(&self, name: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
        self.folder.create(name)?.write_all(lines.map(|line| line + "\n").collect::<String>().as_bytes())
    }
}

fn with_line(frame: &Frame) -> String {
    match frame.line {
        _ if frame.is_native => format!("{} Native", frame.method()),
        line => format!("{} {}", frame.method(), line.map_or(-1, i64::from)),
    }
}

/// `t` or `f`, or `?` for a method that the table of methods lacks.
fn nativeness(method: &str, names: &Names) -> char {
    let class = method.split_once('.').map_or(method, |(class, _)| class);
    let found = names.named(class).find_map(|class| {
        class.methods.iter().find(|member| {
            let mut spelled = String::new();
            class.spell(member, &mut spelled);
            spelled == method
        })
    });
    found.map_or('?', |member| if member.is_native() { 't' } else { 'f' })
}
