//! Gets a recorded run's methods, call edges and points-to facts.

use anyhow::{Result, bail, ensure};
use wiretap_datasets::Run;
use wiretap_history::{History, Threads};
use wiretap_tools::launch::{Agent, Expansion};

use super::{Expander, NotRecorded, Shelf};

const RECORDERS: [&str; 3] = ["ReachableMethods", "CallGraph", "PointsTo"];

impl Expander {
    /// The tables that are kept beside `history`, which a replay writes the first time.
    pub fn tables(self, history: &History) -> Result<Run> {
        let (shelf, path) = (Shelf::beside(history)?, history.path().display());
        let kept = shelf.tables();
        if kept.is_dir() {
            return Run::read(&kept);
        }
        if history.header().threads != Threads::Serial {
            let advice = "run the program with the recorder CallGraph";
            bail!(NotRecorded(format!("{path} lacks the tables, and has threads=parallel; {advice}")));
        }
        self.permit(history, "the tables")?;
        let _turn = shelf.wait_for_turn();
        if kept.is_dir() {
            return Run::read(&kept);
        }
        let (draft, mut agent) = (shelf.draft(kept)?, Agent::find()?);
        agent.set("pointsto", "facts");
        draft.announce(history, "tables");
        self.replay(
            history,
            agent,
            Expansion { recorders: &RECORDERS.map(Into::into), folder: draft.folder() },
        )?;
        let run = Run::read(draft.folder())?;
        ensure!(run != Run::default(), "the replay of {path} wrote no tables");
        draft.keep_folder();
        Ok(run)
    }
}
