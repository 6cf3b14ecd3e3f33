use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wiretap_findings::drawing;
use wiretap_protocols::Automaton;
use wiretap_tools::printable;

use super::classes::{Classes, load};
use super::write;
use crate::commands::Status;

/// Draw a protocol's automaton as SVG
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wiretap-tools protocols draw --class-path build app.Log > log.svg\n  \
    wiretap-tools protocols draw '{open; {close; end}}' --out protocol.svg")]
pub struct Arguments {
    /// A class, a .protocol file, or the text of a protocol
    protocol: String,
    #[command(flatten)]
    classes: Classes,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give the states and transitions as a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let wanted = &arguments.protocol;
    let is_name = |character: char| character.is_alphanumeric() || "./_$".contains(character);
    let render = |automaton: &Automaton| -> Result<String> {
        if arguments.json {
            return Ok(printable::json(&describe(automaton)) + "\n");
        }
        Ok(drawing::svg(&automaton.to_dot()).context("cannot draw the protocol")? + "\n")
    };
    let text = if wanted.ends_with(".protocol") {
        render(&Automaton::read(wanted.as_ref())?)?
    } else if wanted != "end" && wanted.chars().all(is_name) {
        let catalogue = arguments.classes.open(None)?;
        let class = load(&catalogue, wanted)?;
        let protocol = catalogue.protocol(class);
        catalogue.finish()?;
        ensure!(protocol.is_some(), "{class} has no protocol; --jdk-protocols adds some for the JDK");
        protocol.iter().map(|protocol| render(protocol)).collect::<Result<_>>()?
    } else {
        render(&Automaton::compile(wanted).context("the protocol is malformed")?)?
    };
    write(arguments.out.as_deref(), &text).map(|()| Status::Clean)
}

fn describe(automaton: &Automaton) -> Value {
    let state = |state| {
        let arrows = automaton.arrows(state).into_iter().map(|(to, calls)| json!({"to": to, "calls": calls}));
        json!({"term": automaton.spell(state), "finished": automaton.is_finished(state), "transitions": arrows.collect::<Value>()})
    };
    json!({"states": automaton.states().map(state).collect::<Value>()})
}
