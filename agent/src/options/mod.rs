//! The agent's options: `key=value` after `-agentpath:...=`, or `-Dwiretap.key=value`.

mod prefixes;
mod wiretappers;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use wiretap_history::{Detail, InputScope, Kinds, PointScope, Threads};
use wiretap_recorders::{RECORDERS, Registration, Settings};

pub use self::prefixes::Prefixes;
pub use self::wiretappers::Wiretappers;

const KEYS: &str = "recorder, outfolder, threads, seed, points, deadlock, inputs, classes, pointsto, include, ignoredprefixes, \
                    wiretappers, detail, format, loggingdepth, overapproximation, world, unsoundnessfolder, classfile, \
                    methodfile, fieldfile, instructionfile, historyfile, instfolder, classfilesfolder, \
                    generatedfolder, verify, verbose";

#[derive(Default)]
pub struct Options {
    added: &'static [Registration],
    pub recorders: Vec<&'static Registration>,
    pub outfolder: Option<PathBuf>,
    threads: Option<Threads>,
    pub seed: Option<u64>,
    pub points: Option<PointScope>,
    pub stops_at_deadlock: bool,
    /// The file with which `wiretap-tools explore` guides a recording.
    pub explore: Option<PathBuf>,
    pub inputs: Option<InputScope>,
    /// Whether to leave out the files that classes came from.
    pub omits_classes: bool,
    pub wiretappers: Wiretappers,
    /// The kinds that `detail` adds.
    pub details: Kinds,
    /// Whether to leave out the values that prediction does not look at. `wiretap-tools bugs` sets this.
    pub omits_values: bool,
    pub classes: ClassOptions,
    /// Where the tables of classes, methods, fields and instructions go, if not into the output folder.
    pub table_files: [Option<PathBuf>; 4],
    pub for_recorders: Settings,
    /// Whether `pointsto` is given.
    has_chosen_points_to: bool,
    /// The history to follow. `wiretap-tools replay` sets this.
    pub replay: Option<PathBuf>,
    /// The file that says what a replay is to do for a predicted finding.
    pub errand: Option<PathBuf>,
    /// What `wiretap-tools replay` asks of `debug`.
    pub debug: Option<String>,
}

/// Which classes to trace, and what else to do as they load.
#[derive(Clone, Default)]
pub struct ClassOptions {
    /// The packages and classes of `include`, spelled with slashes.
    pub included: Vec<String>,
    pub ignored: Option<Prefixes>,
    /// Where to save the rewritten classes.
    pub rewritten_folder: Option<PathBuf>,
    /// Where to save the classes that came from no file.
    pub generated_folder: Option<PathBuf>,
    pub verifies: bool,
    pub is_verbose: bool,
}

impl Options {
    /// The defaults, in a library that has these recorders beside the usual ones.
    pub fn knowing(added: &'static [Registration]) -> Options {
        Options { added, ..Options::default() }
    }

    /// `properties` are the `wiretap.` system properties, without that prefix. The flag's own text wins over them.
    pub fn with(mut self, text: &[u8], properties: &[(String, Vec<u8>)]) -> Result<Options> {
        let mut settings = Vec::new();
        for item in split(text).into_iter().filter(|item| !item.trim_ascii().is_empty()) {
            let (key, value) = item
                .iter()
                .position(|&byte| byte == b'=')
                .map_or((&item[..], &[][..]), |at| (&item[..at], &item[at + 1..]));
            let key = String::from_utf8_lossy(key).trim().to_ascii_lowercase();
            ensure!(settings.iter().all(|(known, _)| *known != key), "the option '{key}' is given twice");
            settings.push((key, value.to_vec()));
        }
        // In a replay the properties are the recording's, kept because the program can see them.
        let properties = if settings.iter().any(|(key, _)| key == "replay") { &[] } else { properties };

        for (key, value) in properties.iter().chain(&settings) {
            self.set(&key.to_ascii_lowercase(), value)?;
        }
        self.check()?;
        self.for_recorders.omits_facts |= self.rival_of_facts().is_some();
        Ok(self)
    }

    fn set(&mut self, key: &str, value: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(value);
        let text = text.trim();
        let path = || match value {
            [] => bail!("the option '{key}' needs a path"),
            _ => Ok(Some(PathBuf::from(OsString::from_vec(value.to_vec())))),
        };
        let items = || text.split(['+', ',']).map(str::trim).filter(|item| !item.is_empty());
        // The original agent takes any other word for false.
        let is_true = text.eq_ignore_ascii_case("true");
        let (classes, settings) = (&mut self.classes, &mut self.for_recorders);
        let known = || RECORDERS.iter().chain(self.added);
        match key {
            "recorder" => {
                self.recorders.clear();
                for name in items() {
                    let recorder =
                        choose("recorder", name, known().map(|recorder| (recorder.name, recorder)))?;
                    if self.recorders.iter().all(|named| named.name != recorder.name) {
                        self.recorders.push(recorder);
                    }
                }
            }
            "outfolder" => self.outfolder = path()?,
            "values" => self.omits_values = choose(key, text, [("all", false), ("few", true)])?,
            "errand" => self.errand = path()?,
            "replay" => self.replay = path()?,
            "explore" => self.explore = path()?,
            "deadlock" => self.stops_at_deadlock = choose(key, text, [("hang", false), ("stop", true)])?,
            "threads" => {
                self.threads =
                    Some(choose(key, text, [("serial", Threads::Serial), ("parallel", Threads::Parallel)])?)
            }
            "points" => {
                self.points = Some(choose(key, text, PointScope::EACH.map(|scope| (scope.name(), scope)))?)
            }
            "inputs" => {
                self.inputs = Some(choose(
                    key,
                    text,
                    [("served", InputScope::Served), ("checked", InputScope::Checked)],
                )?)
            }
            "classes" => self.omits_classes = choose(key, text, [("keep", false), ("omit", true)])?,
            "debug" => self.debug = Some(text.into()),
            "pointsto" => {
                let parts = items().map(|item| choose(key, item, [("trace", false), ("facts", true)]));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.has_chosen_points_to = true;
                ensure!(!parts.is_empty(), "the option '{key}' needs 'trace', 'facts' or both");
                (settings.omits_call_trace, settings.omits_facts) =
                    (!parts.contains(&false), !parts.contains(&true));
            }
            "include" => {
                classes.included =
                    items().map(|item| item.trim_end_matches(['*', '.', '/']).replace('.', "/")).collect();
                let is_named =
                    !classes.included.is_empty() && classes.included.iter().all(|name| !name.is_empty());
                ensure!(is_named, "the option '{key}' needs packages or classes");
            }
            "ignoredprefixes" => classes.ignored = Some(items().collect()),
            "wiretappers" => self.wiretappers = Wiretappers::named(items())?,
            "detail" => {
                self.details = Kinds::NONE;
                for name in items() {
                    self.details = self.details.union(choose(key, name, Detail::ALL)?.kinds());
                }
            }
            "format" => {
                settings.is_original_format = choose(key, text, [("wiretap", false), ("original", true)])?
            }
            "loggingdepth" => {
                let depth: i64 =
                    text.parse().with_context(|| format!("the {key} '{text}' is not a whole number"))?;
                settings.loggingdepth = (depth > 0).then_some(depth as u64);
            }
            "overapproximation" => settings.overapproximation = path()?,
            "world" => settings.world = path()?,
            "unsoundnessfolder" => settings.unsoundnessfolder = path()?,
            "historyfile" => settings.historyfile = path()?,
            "instfolder" => settings.instfolder = path()?,
            "classfile" => self.table_files[0] = path()?,
            "methodfile" => self.table_files[1] = path()?,
            "fieldfile" => self.table_files[2] = path()?,
            "instructionfile" => self.table_files[3] = path()?,
            "classfilesfolder" => classes.rewritten_folder = path()?.map(path::absolute).transpose()?,
            "generatedfolder" => classes.generated_folder = path()?.map(path::absolute).transpose()?,
            "verify" => classes.verifies = is_true,
            "verbose" => classes.is_verbose = is_true,
            // Only recorders that the original had given up read these.
            "logfolder" | "synchtime" => {}
            "seed" => {
                self.seed =
                    Some(text.parse().with_context(|| {
                        format!("the seed '{text}' is not a number from 0 to {}", u64::MAX)
                    })?)
            }
            _ if known().any(|recorder| recorder.name.eq_ignore_ascii_case(key)) => {
                bail!("unknown option '{key}'; name recorders as recorder=A+B. The valid options are {KEYS}")
            }
            _ => bail!("unknown option '{key}'; the valid ones are {KEYS}"),
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let has = |name| self.recorders.iter().any(|recorder| recorder.name == name);
        let settings = &self.for_recorders;
        ensure!(
            !has("ReachableMethods") || !has("ReachableMethodsAnalyzer"),
            "ReachableMethodsAnalyzer writes reachable.txt too, so name it without ReachableMethods"
        );
        ensure!(
            !settings.is_original_format || !self.recorders.is_empty(),
            "format=original cannot be replayed, so it needs a recorder, such as BinaryHistoryLogger"
        );
        if let Some(rival) = self.rival_of_facts().filter(|_| self.has_chosen_points_to) {
            bail!(
                "points-to facts cannot be had beside {rival}; get them from another run, or from a replay"
            );
        }
        ensure!(
            !self.stops_at_deadlock && self.explore.is_none()
                || self.replay.is_none() && self.threads() == Threads::Serial,
            "'deadlock' and 'explore' need a recording with threads=serial"
        );
        ensure!(
            self.details == Kinds::NONE
                || self.logs_events() && !settings.is_original_format && self.threads() == Threads::Serial,
            "'detail' adds events to a history, so it needs BinaryHistoryLogger, threads=serial and format=wiretap"
        );
        ensure!(
            self.errand.is_none() || self.replay.is_some() && self.recorders.is_empty(),
            "the option 'errand' is for the replays of wiretap-tools bugs"
        );
        let shapes_schedule = self.seed.is_some() || self.points.is_some();
        ensure!(
            self.inputs.is_none() && !self.omits_classes
                || self.replay.is_none() && self.threads() == Threads::Serial,
            "'inputs' and 'classes' say what a replay is given, so they need a recording with threads=serial"
        );
        ensure!(
            cfg!(target_os = "linux") || self.inputs != Some(InputScope::Served),
            "inputs=served needs Linux"
        );
        if self.replay.is_some() {
            ensure!(
                !shapes_schedule && self.threads.is_none(),
                "a replay takes its threads, seed and points from its history"
            );
            ensure!(
                self.recorders.is_empty() || self.outfolder.is_some(),
                "a replay with a recorder needs an outfolder"
            );
        } else if self.threads() == Threads::Parallel {
            ensure!(!self.recorders.is_empty(), "threads=parallel gives up replay, so it needs a recorder");
            ensure!(!shapes_schedule, "'seed' and 'points' shape a schedule, so they need threads=serial");
        }
        Ok(())
    }

    /// Threads take turns unless only recorders that need no history are named.
    pub fn threads(&self) -> Threads {
        let replayable = self.replay.is_some() || self.recorders.is_empty() || self.logs_events();
        self.threads.unwrap_or(if replayable { Threads::Serial } else { Threads::Parallel })
    }

    /// A recorder beside PointsTo that needs the bits of an object's header in which its allocation site would go.
    pub fn rival_of_facts(&self) -> Option<&'static str> {
        let is_rival = |recorder: &&&Registration| {
            recorder.writes_history
                || recorder.name == "ReachableMethodsAnalyzer"
                    && self.for_recorders.overapproximation.is_some()
        };
        let has_points_to = self.recorders.iter().any(|recorder| recorder.name == "PointsTo");
        let is_declined = self.has_chosen_points_to && self.for_recorders.omits_facts;
        self.recorders.iter().find(is_rival).filter(|_| has_points_to && !is_declined).map(|rival| rival.name)
    }

    /// Whether a replay records a new history, as its errand.
    pub fn is_steered(&self) -> bool {
        self.errand.is_some() && self.outfolder.is_some()
    }

    /// Whether the agent writes a history in its own format.
    pub fn writes_history(&self) -> bool {
        let is_recording = self.threads() == Threads::Serial && (self.replay.is_none() || self.is_steered());
        if self.logs_events() { !self.for_recorders.is_original_format } else { is_recording }
    }

    /// Whether events go into a history.
    pub fn logs_events(&self) -> bool {
        self.recorders.iter().any(|recorder| recorder.writes_history)
    }
}

/// Splits at commas. A backslash makes the next comma or backslash plain.
fn split(text: &[u8]) -> Vec<Vec<u8>> {
    let (mut items, mut item, mut bytes) = (Vec::new(), Vec::new(), text.iter().copied().peekable());
    while let Some(byte) = bytes.next() {
        match byte {
            b',' => items.push(std::mem::take(&mut item)),
            b'\\' => item.push(bytes.next_if(|next| matches!(next, b',' | b'\\')).unwrap_or(byte)),
            _ => item.push(byte),
        }
    }
    items.push(item);
    items
}

fn choose<T>(
    key: &str,
    given: &str,
    choices: impl IntoIterator<Item = (&'static str, T), IntoIter: Clone>,
) -> Result<T> {
    let choices = choices.into_iter();
    choices.clone().find(|(name, _)| name.eq_ignore_ascii_case(given)).map(|(_, choice)| choice).ok_or_else(
        || {
            let names: Vec<_> = choices.map(|(name, _)| name).collect();
            anyhow!("unknown value '{given}' for the option '{key}'; the valid ones are {}", names.join(", "))
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(text: &str) -> Result<Options> {
        Options::knowing(&[]).with(text.as_bytes(), &[])
    }

    fn names(options: &Options) -> Vec<&str> {
        options.recorders.iter().map(|recorder| recorder.name).collect()
    }

    #[test]
    fn the_recorders_decide_how_threads_run() {
        for (text, threads) in [
            ("", Threads::Serial),
            ("recorder=PointsTo", Threads::Parallel),
            ("recorder=PointsTo,threads=serial", Threads::Serial),
            ("recorder=PointsTo+BinaryHistoryLogger", Threads::Serial),
            ("recorder=BinaryHistoryLogger,threads=parallel", Threads::Parallel),
        ] {
            assert_eq!(parse(text).unwrap().threads(), threads, "{text}");
        }
    }

    #[test]
    fn case_spaces_and_stray_separators_do_not_matter() {
        let options = parse(", Recorder = pointsto + ReachableMethods+PointsTo+,").unwrap();
        assert_eq!(names(&options), ["PointsTo", "ReachableMethods"]);
    }

    #[test]
    fn the_flag_wins_over_properties_and_a_replay_ignores_them() {
        let properties =
            [("recorder".into(), b"PointsTo,ReachableMethods".to_vec()), ("outfolder".into(), b"a".to_vec())];
        let options = Options::knowing(&[]).with(b"outfolder=b", &properties).unwrap();
        assert_eq!((names(&options).len(), options.outfolder), (2, Some("b".into())));
        assert!(Options::knowing(&[]).with(b"replay=h", &properties).unwrap().recorders.is_empty());
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("recoder=PointsTo", "unknown option 'recoder'; the valid ones are recorder, outfolder"),
            ("recorder=Points", "'Points' for the option 'recorder'; the valid ones are ReachableMethods, "),
            ("recorder=PointsTo,ReachableMethods", "recorder=A+B"),
            ("seed=-1", "the seed '-1'"),
            ("seed=1,seed=2", "given twice"),
            ("outfolder", "needs a path"),
            ("threads=parallel", "needs a recorder"),
            ("recorder=PointsTo,seed=1", "need threads=serial"),
        ] {
            let message = parse(text).err().expect(text).to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_escaped_path_comes_back(path in "[a,\\\\= é]{1,12}") {
            let escaped = path.replace('\\', "\\\\").replace(',', "\\,");
            prop_assert_eq!(parse(&format!("outfolder={escaped},seed=1")).unwrap().outfolder, Some(path.into()));
        }

        #[test]
        fn no_text_panics(text in proptest::collection::vec(prop_oneof![any::<u8>(), Just(b','), Just(b'='), Just(b'\\')], 0..24)) {
            if let Err(error) = Options::knowing(&[]).with(&text, &[]) {
                prop_assert!(!error.to_string().is_empty());
            }
        }
    }
}
