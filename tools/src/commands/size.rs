use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<Status> {
    bail!("not written yet")
}
