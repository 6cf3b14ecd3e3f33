use std::io;

use anyhow::{Result, ensure};
use serde_json::json;
use wiretap_history::{Note, ObjectId};
use wiretap_report::ThreadNames;
use wiretap_tools::debug::StopAt;
use wiretap_tools::printable::{self, Printable};
use wiretap_tools::query::{FieldChoice, Moment, Write, WriteSearch, object_id};
use wiretap_tools::value::type_name;

use super::{Status, parse};
use crate::console;
use crate::expansion::Expander;
use crate::question::Question;
use crate::source::Source;

/// List the writes that led to a field's value, latest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools why _wiretap --field Account.balance --at failure")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The field; its package may be left out
    #[arg(long, value_name = "CLASS.NAME")]
    field: String,
    /// The object whose field it is [default: any]
    #[arg(long, value_name = "ID", value_parser = object_id)]
    object: Option<ObjectId>,
    /// A position (120.3), a point (120), a share of the run (50%) or `failure` [default: the end]
    #[arg(long, value_name = "POSITION")]
    at: Option<StopAt>,
    /// How many writes to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// List every write
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
}

pub fn run(Arguments { source, field, object, at, limit, all, json, expander }: Arguments) -> Result<Status> {
    let question = Question::about(source.open()?, expander)?;
    let (names, notes) = (question.events.names()?, question.events.notes()?);
    let choice = FieldChoice::new(&field, &names)?;
    let field = choice.full_name()?;
    ensure!(object.unwrap_or(0) == 0 || !choice.is_static(), "{field} is static, so it takes no --object");
    let moment = question.moment(at)?;
    let search = WriteSearch::new(&question.events, &names, &choice, object, moment)?;

    let mut answer = Answer { out: parse::buffered_stdout(), json, listed: 0 };
    answer.open(&field, object, moment)?;
    let (thread_names, progress) =
        (ThreadNames::among(&notes), console::batch_progress(search.sections(), "sections"));
    let mut writes = search.writes(|| progress.inc(1));
    for write in writes.by_ref().take(if all { usize::MAX } else { limit }) {
        let write = write?;
        progress.suspend(|| answer.add(&write, thread_names.get(write.thread)))?;
    }
    let has_more = writes.next().transpose()?.is_some();
    progress.finish_and_clear();
    answer.close(has_more)?;

    if let Some(gap) = gap_in(&choice, &notes) {
        console::tell(format_args!("{field} may have writes that left no event: {gap}"));
    }
    Ok(Status::Clean)
}

fn gap_in(field: &FieldChoice, notes: &[Note]) -> Option<&'static str> {
    if field.owners().any(|class| !class.traced) {
        Some("its class is not traced")
    } else if field.owners().any(|class| notes.contains(&Note::ExposedClass(class.name().into()))) {
        Some("its class was opened to reflection, a handle or native code")
    } else if field.sites().any(|site| notes.contains(&Note::UnrecordedWrite(site))) {
        Some("an instruction that writes it has no probe")
    } else {
        None
    }
}

/// Prints writes as they are found, since there can be millions and the next can be far back.
struct Answer<W> {
    out: W,
    json: bool,
    listed: u64,
}

impl<W: io::Write> Answer<W> {
    fn open(&mut self, field: &str, object: Option<ObjectId>, at: Moment) -> io::Result<()> {
        if self.json {
            let (field, object, at) = (printable::json(&field), json!(object), json!(at));
            return write!(self.out, r#"{{"field":{field},"object":{object},"at":{at},"writes":["#);
        }
        let owner = object.map(|object| format!(" of #{object}")).unwrap_or_default();
        writeln!(self.out, "writes of {}{owner} up to {at}, latest first", Printable(field))
    }

    fn add(&mut self, write: &Write, thread_name: &str) -> io::Result<()> {
        let Write { position, thread, object, value, stack } = write;
        self.listed += 1;
        if self.json {
            let write = json!({
                "position": position.to_string(), "thread": thread, "thread_name": thread_name,
                "object": (*object != 0).then_some(object), "type": type_name(value.of_type), "value": value,
                "stack": stack,
            });
            return write!(self.out, "{}{}", if self.listed > 1 { "," } else { "" }, printable::json(&write));
        }
        let owner = if *object == 0 { String::new() } else { format!(" to #{object}") };
        writeln!(self.out, "\n{position} t{thread} \"{}\" wrote {value}{owner}", Printable(thread_name))?;
        stack.iter().try_for_each(|frame| writeln!(self.out, "    at {}", Printable(frame)))?;
        // The first few are what a person waits for.
        if self.listed <= 100 { self.out.flush() } else { Ok(()) }
    }

    fn close(mut self, has_more: bool) -> io::Result<()> {
        match (self.json, has_more, self.listed) {
            (true, ..) => writeln!(self.out, r#"],"more":{has_more}}}"#),
            (_, true, _) => writeln!(self.out, "\nthere are earlier writes; --limit N or --all lists them"),
            (_, _, 0) => writeln!(self.out, "\nnone: traced code had not written it by then"),
            _ => Ok(()),
        }?;
        self.out.flush()
    }
}
