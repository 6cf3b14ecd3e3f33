//! Sets the agent up, before the JVM has loaded any class.

use std::env;
use std::ffi::OsString;
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use wiretap_history::{
    Header, History, InputScope, Kind, Kinds, Launch, OPTION_VARIABLES, PointScope, Threads, is_agent_flag,
    option_words,
};
use wiretap_recorders::Registration;

use crate::classes::Selection;
use crate::findings::Findings;
use crate::jvm::{Capabilities, HotSpot, Jvmti, Notification, Vm};
use crate::options::Options;
use crate::output::{self, Output};
use crate::wiretaps::Plan;
use crate::{
    AGENT, Agent, FAILED, build_tools, classes, debug, events, platform, replay, stop, tell, threads, tuning,
};

/// Besides those that hold options, the variables that change what a JVM does.
const JVM_VARIABLES: [&str; 8] =
    ["CLASSPATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZ"];

pub fn load(vm: Vm, options: &[u8], added: &'static [Registration]) {
    if let Err(error) = platform::despite_file_size_limit(|| try_load(vm, options, added)) {
        stop(FAILED, format!("{error:#}"));
    }
}

fn try_load(vm: Vm, options: &[u8], added: &'static [Registration]) -> Result<()> {
    if let Some(loaded) = AGENT.get() {
        // The recording's own flag may sit in an argument file, where a replay cannot remove it.
        ensure!(loaded.serial.as_ref().is_some_and(|serial| serial.is_replay()), "the agent is named twice");
        return Ok(());
    }
    let jvmti = vm.new_jvmti()?;
    let options = Options::knowing(added).with(options, &own_properties(jvmti))?;
    if options.classes.is_verbose {
        for name in jvmti.property_names() {
            tell(format!(
                "property {}={:?}",
                name.to_string_lossy(),
                jvmti.property(&name).unwrap_or_default()
            ));
        }
    }
    if options.replay.is_none() && is_shared() && build_tools::is_running(jvmti) {
        return Ok(());
    }
    let is_serial = options.threads() == Threads::Serial;

    let recorded = options.replay.as_deref().map(History::open).transpose()?;
    let header = header(jvmti, &options, recorded.as_ref())?;
    let release = jvmti.release();
    let hotspot = HotSpot::locate(jvmti);
    let sees_internals = hotspot.as_ref().is_some_and(HotSpot::can_name_methods);
    prepare_jvm(jvmti, hotspot.as_ref(), &options, &header.jvm)?;
    ensure!(
        options.debug.is_none() || options.replay.is_some(),
        "the option 'debug' is for replays; use wiretap-tools replay --debug"
    );

    let (output, mut journals) = match Output::open(&options, &header, is_shared()) {
        Err(error) if recorded.is_none() && output::is_unwritable(&error) => {
            tell(format!("cannot write, so this run is not recorded: {error:#}"));
            return Ok(());
        }
        opened => opened?,
    };
    let kept = journals.as_mut().and_then(|journals| journals.kept.take());
    let mut wanted = output.recorders.wants();
    if !options.wiretappers.has_return_method {
        (wanted.returners, wanted.returners_by_object) = (false, false);
    }
    if let Some(rival) = options.rival_of_facts() {
        output.skip("points-to facts", format!("they cannot be had beside {rival}"));
    }
    let traps =
        recorded.as_ref().map(|history| replay::errand::begin(&options, history, &output)).transpose()?;
    let traps = traps.flatten().map(|traps| &*Box::leak(Box::new(traps)));
    let plan = Plan {
        traps: traps.map_or(&[], |traps| &traps.places),
        wanted,
        wiretappers: options.wiretappers,
        selection: Box::leak(Box::new(Selection::new(&options.classes))),
        kinds: options.wiretappers.allow(output.recorders.accepts()),
        is_jdk: false,
        is_inner: false,
        omits_values: options.omits_values,
        receivers: output.recorders.needs_receivers(),
        points: is_serial.then_some(header.points),
        serves_inputs: is_serial && header.inputs == InputScope::Served,
        revision: header.revision,
        release,
    };
    let plan = debug::with_needed_probes(plan, &options)?;
    let has_lanes = plan.kinds.intersects(Kinds::HISTORY) || plan.has_labels();
    if let Some(hotspot) = &hotspot {
        tuning::apply(hotspot, plan);
        if recorded.as_ref().is_some_and(|history| plan.serves_inputs && history.ending().is_none()) {
            tuning::crash_quietly(hotspot);
        }
    }

    let follows_threads = is_serial || has_lanes || wanted.edges;
    let virtual_threads = follows_threads && release >= 21;
    jvmti.request(Capabilities { virtual_threads, scheduling: is_serial, ..Default::default() })?;
    let jdk_patcher = vm.new_jvmti()?;
    jdk_patcher.request(Capabilities { retransformation: plan.changes_jdk(), ..Default::default() })?;
    let new_tags = || {
        vm.new_jvmti()
            .and_then(|tags| tags.request(Capabilities { tags: true, ..Default::default() }).map(|()| tags))
    };

    let agent = Agent {
        vm,
        generated: classes::GeneratedNames::default(),
        findings: Findings::new(plan.wanted),
        jvmti,
        jdk_patcher,
        hotspot,
        plan,
        catalog: classes::Catalog::default(),
        output,
        lanes: has_lanes.then(|| new_tags().map(|tags| events::Lanes::new(is_serial, tags))).transpose()?,
        thread_numbers: threads::Numbers::default(),
        serial: match is_serial {
            true => {
                let rules = replay::Rules::new(&options, header.seed, recorded.as_ref())?;
                Some(replay::Serial::new(
                    header.seed,
                    rules,
                    journals,
                    recorded.clone(),
                    has_lanes,
                    new_tags,
                )?)
            }
            false => None,
        },
        traps,
        java: OnceLock::new(),
    };
    AGENT.get_or_init(|| agent).output.start()?;
    platform::watch_exit();
    if plan.serves_inputs {
        replay::system::start(jvmti, &header, recorded.as_ref(), kept)?;
        recorded.as_ref().map(|history| replay::environment::restore(jvmti, history)).transpose()?;
    }
    debug::load(vm, &options)?;

    use Notification::*;
    for (notification, needed) in [
        (VmInit, true),
        (VmDeath, true),
        (NativeMethodBind, sees_internals),
        (ThreadStart, follows_threads),
        (ThreadEnd, follows_threads),
        (VirtualThreadStart, virtual_threads),
        (VirtualThreadEnd, virtual_threads),
        (MonitorContended, is_serial),
    ] {
        if needed {
            jvmti.enable(notification)?;
        }
    }
    Ok(())
}

/// Gets what the options need of the JVM, or refuses it. The output folder has not been touched yet.
fn prepare_jvm(jvmti: Jvmti, hotspot: Option<&HotSpot>, options: &Options, name: &str) -> Result<()> {
    let is_serial = options.threads() == Threads::Serial;
    let known = hotspot.filter(|hotspot| hotspot.can_name_methods());
    ensure!(
        known.is_some()
            || !is_serial && options.recorders.iter().all(|recorder| recorder.name == "ReachableMethods"),
        "{name} is not a 64-bit HotSpot JVM of JDK 8 to {}, so only recorder=ReachableMethods works on it",
        HotSpot::NEWEST_RELEASE
    );
    jvmti.request(Capabilities {
        source_lines: true,
        tags: true,
        native_binding: known.is_some(),
        scheduling: is_serial,
        ..Default::default()
    })?;
    let jvm_options = known.map(HotSpot::jvm_options).unwrap_or_default();
    let has = |start: &str| {
        jvm_options.iter().any(|option| option.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    // The cache would hold the shim, and the JVM crashes if it finds its own classes patched.
    ensure!(
        !has("-XX:AOTCacheOutput=") && !has("-XX:AOTConfiguration="),
        "the JVM cannot make a sound AOT cache beside the agent; make it without, and then use it with the agent"
    );
    ensure!(
        !(options.replay.is_some() && has("-XX:StartFlightRecording")),
        "a run beside Flight Recorder cannot be replayed, since that works outside the recording"
    );
    if let Some(hotspot) = known.filter(|_| is_serial) {
        ensure!(
            hotspot.has_default_hashes(),
            "a replayable run chooses identity hashes itself, which -XX:hashCode prevents"
        );
        ensure!(hotspot.share_right_to_suspend(jvmti), "{name} does not let Wiretap suspend threads");
    }
    Ok(())
}

fn own_properties(jvmti: Jvmti) -> Vec<(String, Vec<u8>)> {
    let own = |name: std::ffi::CString| {
        let key = name.to_string_lossy().strip_prefix("wiretap.")?.to_owned();
        Some((key, jvmti.property(&name)?.into_bytes()))
    };
    jvmti.property_names().into_iter().filter_map(own).collect()
}

/// Whether the agent came through the environment, as it then does for other JVMs too.
fn is_shared() -> bool {
    let names_agent = |flags: OsString| option_words(&flags).any(|word| is_agent_flag(&word.meaning));
    OPTION_VARIABLES.iter().filter_map(env::var_os).any(names_agent)
}

/// The header of this run's history, whether or not it writes one.
fn header(jvmti: Jvmti, options: &Options, recorded: Option<&History>) -> Result<Header> {
    let property = |name| jvmti.property(name).unwrap_or_default().to_string_lossy().into_owned();
    let jvm = format!("{} {}", property(c"java.vm.name"), property(c"java.vm.version"));
    let writer = env!("CARGO_PKG_VERSION").to_owned();
    let kinds = match (options.logs_events(), options.threads()) {
        (false, _) => Kinds::NONE,
        (true, Threads::Serial) => Kinds::HISTORY,
        (true, Threads::Parallel) => Kinds::HISTORY.without(Kinds::of(&[Kind::Point])),
    };
    let kinds = options.wiretappers.allow(kinds).union(options.details);
    if let Some(recorded) = recorded.map(History::header) {
        ensure!(
            recorded.threads == Threads::Serial,
            "a history recorded with threads=parallel cannot be replayed"
        );
        ensure!(
            recorded.revision <= Header::REVISION,
            "only Wiretap {} or later can replay this history",
            recorded.writer
        );
        ensure!(
            recorded.jvm == jvm,
            "replay diverged: the recording ran on {}, and this is {jvm}",
            recorded.jvm
        );
        let replayed = !options.is_steered();
        let recording = if replayed { recorded.recording } else { fastrand::u128(..) };
        return Ok(Header { recording, replayed, writer, kinds, ..recorded.clone() });
    }

    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let mut random = fastrand::Rng::with_seed(
        now.as_nanos() as u64 ^ u64::from(std::process::id()) << 40 ^ fastrand::u64(..),
    );
    let serves_inputs = cfg!(target_os = "linux")
        && options.threads() == Threads::Serial
        && options.inputs != Some(InputScope::Checked);
    let variables = OPTION_VARIABLES.iter().chain(&JVM_VARIABLES);
    Ok(Header {
        recording: random.u128(..),
        replayed: false,
        writer,
        origin: platform::origin(),
        started: now.as_millis() as u64,
        jvm,
        launch: Launch {
            executable: env::current_exe().context("cannot tell which program started the JVM")?,
            arguments: platform::arguments(),
            directory: env::current_dir().context("cannot tell the working directory")?,
            environment: variables.map(|name| (name.into(), env::var_os(name))).collect(),
            java_home: jvmti.path_property(c"java.home").into(),
            class_path: jvmti.path_property(c"java.class.path"),
        },
        threads: options.threads(),
        // Short enough to type again.
        seed: options.seed.unwrap_or_else(|| random.u32(..).into()),
        points: options.points.unwrap_or(PointScope::Default),
        kinds,
        inputs: if serves_inputs { InputScope::Served } else { InputScope::Checked },
        keeps_files: serves_inputs && !options.omits_classes,
        revision: Header::REVISION,
    })
}
