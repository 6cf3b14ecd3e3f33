use std::io::{self, Write};

use anyhow::Result;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Status, completions};

/// Print the man page, which covers every command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools man | man -l -")]
pub struct Arguments {
    /// Print a JSON object, with the page as `text`
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { json }: Arguments, definition: clap::Command) -> Result<Status> {
    let mut definition = definition.disable_help_subcommand(true);
    definition.build();
    let (man, mut page) = (Man::new(definition.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    write_example(&definition, &mut page)?;
    man.render_options_section(&mut page)?;
    page.write_all(b".SH COMMANDS\n")?;
    for command in definition.get_subcommands().filter(|command| !command.is_hide_set()) {
        write_command(command, &mut page)?;
    }
    completions::print(String::from_utf8(page)?, json)
}

/// Writes what would be a subcommand's own page as one subsection.
fn write_command(command: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let (man, mut sections) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    writeln!(page, ".SS {}", command.get_name())?;
    for line in String::from_utf8_lossy(&sections).lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    write_example(command, page)
}

fn write_example(command: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let Some(example) = command.get_after_help() else { return Ok(()) };
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []).text([roman(example.to_string())]).control("fi", []);
    roff.to_writer(page)
}
