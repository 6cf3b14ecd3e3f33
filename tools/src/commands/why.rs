use anyhow::{Result, ensure};
use wiretap_findings::ThreadNames;
use wiretap_history::ObjectId;
use wiretap_tools::debug::StopAt;
use wiretap_tools::query::{Answer, FieldChoice, WriteSearch, object_id};

use super::Status;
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

    let mut answer = Answer::new(console::buffered_stdout(), json);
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

    if let Some(gap) = choice.gap(&notes) {
        console::tell(format_args!("{field} may have writes that left no event: {gap}"));
    }
    Ok(Status::Clean)
}
