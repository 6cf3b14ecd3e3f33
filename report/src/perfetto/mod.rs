//! A run as a trace in Perfetto's own format.

mod packets;

use std::collections::BTreeMap;
use std::io::{self, Write};

use wiretap_history::{Error, History, Note, ThreadId};

use self::packets::{Extras, Flow, Trace, Track, Type};
use crate::survey::{Label, NodeId, Passage, Sample};
use crate::timeline::{Span, Timeline};
use crate::trouble::{self, Trouble};
use crate::{State, Survey, ThreadNames, frames};

/// Perfetto slows down with many more.
const MOST_SPANS: usize = 1_000_000;

/// One thread's tracks.
struct Tracks {
    /// The thread's own, with its methods.
    methods: Track,
    states: Track,
    /// The nodes of the methods whose slices are open, outermost first.
    open: Vec<NodeId>,
    /// When its last slices end.
    end: u64,
}

/// A run that is ready to be written.
pub struct Export<'a> {
    program: String,
    notes: Vec<Note>,
    timeline: Timeline,
    survey: Option<&'a Survey>,
}

fn nanos(micros: u64) -> u64 {
    micros.saturating_mul(1000)
}

impl<'a> Export<'a> {
    /// Without a survey, the trace has states but neither methods nor monitors.
    pub fn of(history: &History, survey: Option<&'a Survey>) -> Result<Export<'a>, Error> {
        Ok(Export {
            program: crate::program_name(history),
            notes: trouble::notes_of(history, survey)?,
            timeline: Timeline::of(history, |_| true, MOST_SPANS)?,
            survey,
        })
    }

    /// Writes the trace, in many small pieces.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let (mut trace, names) = (Trace::start(out, &self.program)?, ThreadNames::among(&self.notes));
        let mut threads = BTreeMap::new();
        for (&thread, lane) in &self.timeline.lanes {
            // Perfetto takes the thread 0 for the idle task.
            let methods = trace.thread(u64::from(thread) + 1, &names.label(thread))?;
            let states = trace.child(methods, "state")?;
            lane.spans.iter().try_for_each(|span| self.write_span(span, states, &mut trace))?;
            let end = nanos(lane.spans.last().map_or(0, Span::end));
            threads.insert(thread, Tracks { methods, states, open: Vec::new(), end });
        }
        for trouble in self.notes.iter().filter_map(|note| Trouble::of(note, &names)) {
            let arguments = &[("detail", trouble.detail.clone()), ("point", trouble.point.to_string())];
            for (thread, micros) in trouble.times(&self.timeline) {
                let extras = Extras { arguments, flow: None };
                trace.event(threads[&thread].states, nanos(micros), Type::Instant, &trouble.title, extras)?;
            }
        }
        if let Some(survey) = self.survey {
            write_methods(survey, &mut threads, &mut trace)?;
            write_passages(survey, &threads, &mut trace)?;
        }
        Ok(())
    }

    fn write_span(&self, span: &Span, track: Track, trace: &mut Trace<impl Write>) -> io::Result<()> {
        let place = self.survey.and_then(|survey| frames::of_site(survey.place_of(span)?, &survey.names));
        let mut arguments = vec![("point", span.point.to_string())];
        arguments.extend(place.map(|frame| ("at", frame.to_string())));
        let name = span.state.map_or("several states", State::name);
        trace.event(
            track,
            nanos(span.start),
            Type::Begin,
            name,
            Extras { arguments: &arguments, flow: None },
        )?;
        trace.end(track, nanos(span.end()))
    }
}

fn write_methods(
    survey: &Survey,
    threads: &mut BTreeMap<ThreadId, Tracks>,
    trace: &mut Trace<impl Write>,
) -> io::Result<()> {
    for &Sample { index, thread, node } in &survey.samples {
        let Some(Tracks { methods, open, end, .. }) = threads.get_mut(&thread) else { continue };
        let time = survey.clock.nanos(index);
        *end = time.max(*end);
        let mut stack: Vec<NodeId> = survey.tree.ancestry(node).collect();
        // The last is the group of threads.
        stack.pop();
        stack.reverse();
        let shared = open.iter().zip(&stack).take_while(|(old, new)| old == new).count();
        (shared..open.len()).try_for_each(|_| trace.end(*methods, time))?;
        for &node in &stack[shared..] {
            let name = match survey.tree.nodes[node as usize].label {
                Label::Method(id) => frames::of_method(id, &survey.names).map(|it| it.qualified_method()),
                Label::Threads(_) => None,
            };
            trace.event(*methods, time, Type::Begin, name.as_deref().unwrap_or("?"), Extras::default())?;
        }
        *open = stack;
    }
    threads.values().try_for_each(|it| it.open.iter().try_for_each(|_| trace.end(it.methods, it.end)))
}

fn write_passages(
    survey: &Survey,
    threads: &BTreeMap<ThreadId, Tracks>,
    trace: &mut Trace<impl Write>,
) -> io::Result<()> {
    for (id, &Passage { object, from, to, .. }) in (1..).zip(&survey.monitors.passages) {
        let arguments = &[("monitor", format!("#{object}"))];
        for ((thread, index), name, flow) in
            [(from, "release", Flow::From(id)), (to, "acquire", Flow::To(id))]
        {
            if let Some(tracks) = threads.get(&thread) {
                let extras = Extras { arguments, flow: Some(flow) };
                trace.event(tracks.states, survey.clock.nanos(index), Type::Instant, name, extras)?;
            }
        }
    }
    Ok(())
}
