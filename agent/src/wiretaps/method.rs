//! The probes at a method's entry and exits.

use wiretap_bytecode::{Code, Construction, Instruction, Lines, Member, Result, access, op};
use wiretap_history::{Event, Kind, Kinds, Note, Operation, Site, SiteId};

use wiretap_recorders::Wanted;

use super::assembler::Probe;
use super::findings::may_lead_to_edge;
use super::points::Points;
use super::{ClassTap, inner, traps};

/// The most that a probe adds: copies of an array, an index and a `long`, and two slots for shuffling.
const EXTRA_STACK: u16 = 6;

/// Whether the JVM may call this method, directly or not, to resolve the shim.
pub fn is_load_class(method: &Member) -> bool {
    method.name == b"loadClass"
        && method.access & access::STATIC == 0
        && matches!(method.descriptor, LOAD_CLASS | b"(Ljava/lang/String;Z)Ljava/lang/Class;")
}

/// No part of the program.
pub const ADDED_BY_JACOCO: &[u8] = b"$jacocoInit";

/// The descriptor of the method that the JVM calls.
pub const LOAD_CLASS: &[u8] = b"(Ljava/lang/String;)Ljava/lang/Class;";

pub fn is_return(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, op::IRETURN..=op::RETURN)
}

/// One method being rewritten.
pub struct MethodTap<'m, 't, 'c, 'a> {
    pub class: &'m mut ClassTap<'t, 'c, 'a>,
    pub kinds: Kinds,
    pub wanted: Wanted,
    pub code: &'m Code<'a>,
    pub instructions: &'m [Instruction],
    /// `None` if no wanted event needs it.
    pub construction: Option<Construction>,
    pub index: usize,
    pub method: &'m Member<'a>,
    /// The number and offset of each trap's place in it, and whether that is after the instruction.
    pub traps: Vec<(u32, i32, bool)>,
    pub points: &'m Points,
    /// Whether it has a call that may enter a traced method. Only known if edges are wanted.
    pub may_lead_to_edges: bool,
    lines: Lines,
    /// The class's count of sites and notes before this method, to which each attempt returns.
    checkpoint: (usize, usize),
}

impl<'m, 't, 'c, 'a> MethodTap<'m, 't, 'c, 'a> {
    pub fn new(
        class: &'m mut ClassTap<'t, 'c, 'a>,
        index: usize,
        method: &'m Member<'a>,
        code: &'m Code<'a>,
        instructions: &'m [Instruction],
        points: &'m Points,
    ) -> Result<Self> {
        let is_traced = method.name != ADDED_BY_JACOCO;
        let (kinds, wanted) =
            if is_traced { (class.plan.kinds, class.plan.wanted) } else { (Kinds::NONE, Wanted::default()) };
        let constructs = method.name == b"<init>"
            && (wanted.facts || kinds.intersects(Kinds::of(&[Kind::Call, Kind::WriteField])))
            || (wanted.facts || kinds.contains(Kind::Allocate))
                && instructions.iter().any(|instruction| instruction.opcode == op::NEW);
        let construction =
            constructs.then(|| Construction::analyse(class.file, method, code, instructions)).transpose()?;
        let lines = if kinds.intersects(Kinds::STORED) || wanted != Wanted::default() {
            code.lines()
        } else {
            Lines::default()
        };
        class.description.class.methods[index].line = lines.first();
        let checkpoint = (class.description.class.sites.len(), class.notes.len());
        Ok(MethodTap {
            traps: traps::in_method(class.plan.traps, class.file, method),
            may_lead_to_edges: wanted.edges && instructions.iter().any(|at| may_lead_to_edge(class, at)),
            class,
            kinds,
            wanted,
            code,
            instructions,
            construction,
            index,
            method,
            points,
            lines,
            checkpoint,
        })
    }

    pub fn give_up(&mut self, kinds: Kinds) {
        self.kinds = self.kinds.without(kinds);
    }

    /// Splices in the points, and the probes for the kinds that remain.
    pub fn install(&mut self) -> Result<()> {
        self.class.description.class.sites.truncate(self.checkpoint.0);
        self.class.notes.truncate(self.checkpoint.1);
        self.class.splice.clear();
        self.class.splice.extra_stack = EXTRA_STACK;
        self.class.splice.added_locals = self.added_locals() + u16::from(self.keeps_ticket());

        let monitor = self.own_monitor();
        let roles = self.roles()?;
        let traps = self.traps_around(None)?;
        let entry = [traps.before, self.entry_code(monitor)?, roles.on_entry].concat();
        let exit = [traps.after, roles.on_return, self.exit_code(monitor, Kind::Exit)?].concat();
        let unwind = [roles.on_throw, self.exit_code(monitor, Kind::Unwind)?].concat();
        self.latch_first_entry()?;
        self.class.splice.entry(&entry);
        self.class.splice.on_throw(&unwind);
        self.class.splice.on_throw_reads_this = monitor.is_some() && !self.is_static() || roles.reads_this;

        let (mut points, mut tickets) =
            (self.points.before.iter().peekable(), self.points.tickets.iter().peekable());
        let point = points.peek().map(|_| self.point()).transpose()?.unwrap_or_default();
        let ticket = tickets.peek().map(|_| self.ticket_around()).transpose()?.unwrap_or_default();
        let mut references = self.points.references.iter().peekable();
        let has_events = self.class.plan.kinds.intersects(Kinds::STORED);
        let mut follows_comparison = false;
        for instruction in self.instructions {
            let has_point = points.next_if_eq(&&instruction.offset).is_some();
            if has_point {
                self.class.splice.before(instruction.offset, &point);
            }
            let traps = self.traps_around(Some(instruction))?;
            if !traps.before.is_empty() {
                self.class.splice.before(instruction.offset, &traps.before);
            }
            let leaves_ticket = tickets.next_if_eq(&&instruction.offset).is_some();
            if leaves_ticket {
                self.class.splice.before(instruction.offset, &ticket[0]);
            }
            let reference = references.next_if(|(offset, _)| *offset == instruction.offset);
            if let Some((offset, site)) = reference {
                self.class.splice.before(*offset, site.before(&mut self.class.assembler)?);
            }
            let around = self.findings_around(instruction)?;
            let details = self.details_around(instruction)?;
            for code in [&around.before, &details.before].into_iter().filter(|code| !code.is_empty()) {
                self.class.splice.before(instruction.offset, code);
            }
            if has_events {
                self.tap_instruction(instruction)?;
            }
            if follows_comparison
                && (has_point || self.wants(Kind::Branch))
                && self.loops_on_previous(instruction)
            {
                // C1 fuses the two, and a deoptimisation here would go back to the comparison and repeat the probes.
                self.class.splice.before(instruction.offset, &[op::I2B]);
            }
            follows_comparison = matches!(instruction.opcode, op::LCMP..=op::DCMPG);
            for code in
                [&traps.after, &details.after, &around.after].into_iter().filter(|code| !code.is_empty())
            {
                self.class.splice.after(instruction.offset, code);
            }
            if let Some((offset, site)) = reference {
                self.class.splice.after(*offset, site.after(&mut self.class.assembler)?);
            }
            if leaves_ticket {
                self.class.splice.after(instruction.offset, &ticket[1]);
            }
            if is_return(instruction) && !exit.is_empty() {
                self.class.splice.before(instruction.offset, &exit);
            }
        }

        let ClassTap { assembler, splice, changed, .. } = &mut *self.class;
        if is_load_class(self.method) {
            splice.shortcut(assembler.begin(&[op::ALOAD_1]).call(Probe::ShimNamed)?);
        }
        if !splice.is_empty() {
            assembler.rewriter.splice(self.index, self.code, self.instructions, splice)?;
            *changed = true;
        }
        Ok(())
    }

    /// Whether it jumps back on the sign of a value that only the instruction before it supplies.
    fn loops_on_previous(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode, op::IFEQ..=op::IFLE)
            && self.code.targets(instruction).any(|target| target <= instruction.offset)
            // Another way to the instruction could bring a value that does not fit a byte.
            && !self.instructions.iter().any(|other| self.code.targets(other).any(|to| to == instruction.offset))
    }

    pub fn wants(&self, kind: Kind) -> bool {
        self.kinds.contains(kind)
    }

    pub fn tag(&self, kind: Kind, subject: u32) -> u32 {
        Event::tag(if self.class.plan.is_inner { inner::disguise(kind) } else { kind }, subject)
    }

    /// A new site; `None` stands for the monitor of a synchronized method.
    pub fn site(&mut self, offset: Option<u32>, operation: Operation) -> SiteId {
        let line = offset.map_or(self.lines.first(), |offset| self.lines.at(offset));
        let offset = offset.map_or(-1, |offset| offset as i32);
        self.class.description.add_site(Site { method: self.index as u16, offset, line, operation })
    }

    pub fn id(&self) -> u32 {
        self.class.description.class.first_method + self.index as u32
    }

    /// Old class files need not mark their initialiser as static.
    pub fn is_static(&self) -> bool {
        self.method.access & access::STATIC != 0 || self.method.name == b"<clinit>"
    }

    /// Whether the scheduler must look away while this method runs.
    fn loads_classes(&self) -> bool {
        self.class.plan.points.is_some() && is_load_class(self.method) && self.method.descriptor == LOAD_CLASS
    }

    /// The site of a synchronized method's monitor, if its events are wanted and possible.
    fn own_monitor(&mut self) -> Option<SiteId> {
        let wanted = self.kinds.intersects(Kinds::of(&[Kind::Request, Kind::Acquire, Kind::Release]));
        if !wanted || self.method.access & access::SYNCHRONIZED == 0 || self.method.name == b"<clinit>" {
            return None;
        }
        let overwrites_this =
            |i: &Instruction| matches!(i.opcode, op::ISTORE..=op::ASTORE_3) && i.local() == Some(0);
        if !self.is_static() && self.instructions.iter().any(overwrites_this) {
            let what = self.class.description.method_name(self.index);
            self.class.notes.push(Note::Skipped {
                what,
                reason: "it overwrites `this`; its events lack its monitor".into(),
            });
            return None;
        }
        Some(self.site(None, Operation::Monitor))
    }

    fn monitor_event(&mut self, kind: Kind, site: SiteId, probe: Probe, code: &mut Vec<u8>) -> Result<()> {
        if !self.wants(kind) {
            return Ok(());
        }
        let (is_static, tag) = (self.is_static(), self.tag(kind, site));
        let assembler = self.class.assembler.begin(&[]);
        let monitor = if is_static { assembler.own_class(self.class.file)? } else { assembler.load(0) };
        code.extend(monitor.int(tag).call(probe)?);
        Ok(())
    }

    fn latch_first_entry(&mut self) -> Result<()> {
        if self.wants(Kind::FirstEntry) {
            let shows_receiver = self.wanted.returners && !self.is_static() && self.method.name != b"<init>";
            let (receiver, probe): (&[u8], _) =
                if shows_receiver { (&[op::ALOAD_0], Probe::FirstEntryOn) } else { (&[], Probe::FirstEntry) };
            let (id, ClassTap { assembler, splice, .. }) = (self.id(), &mut *self.class);
            splice.latched(assembler.begin(receiver).int(id).call(probe)?);
        }
        Ok(())
    }

    fn entry_code(&mut self, monitor: Option<SiteId>) -> Result<Vec<u8>> {
        let mut code = self.ticket_at_entry()?;
        let (id, loads_classes, enters) = (self.id(), self.loads_classes(), self.wants(Kind::Enter));
        let (receiver, enter): (&[u8], _) = match self.class.plan.receivers {
            false => (&[], Probe::Enter),
            true if self.is_static() || self.method.name == b"<init>" => (&[op::ACONST_NULL], Probe::EnterOn),
            true => (&[op::ALOAD_0], Probe::EnterOn),
        };
        // A stack overflow in a probe could skip a `finally` block. `Enter` makes its own headroom.
        let has_probes = !self.points.is_empty()
            || !self.points.tickets.is_empty()
            || !self.points.references.is_empty()
            || self.kinds.intersects(Kinds::HISTORY)
            || self.wanted != Wanted::default();
        let needs_headroom = loads_classes || has_probes && !enters && !self.code.handlers.is_empty();
        let findings = self.findings_at_entry()?;

        let assembler = &mut self.class.assembler;
        if needs_headroom {
            code.extend(assembler.begin(&[]).call(Probe::Headroom)?);
        }
        code.extend(findings);
        if loads_classes {
            code.extend(assembler.begin(&[]).call(Probe::Pause)?);
        }
        if enters {
            code.extend(assembler.begin(receiver).int(Event::tag(Kind::Enter, id)).call(enter)?);
        }
        self.arguments_at_entry(&mut code)?;
        if let Some(site) = monitor {
            self.monitor_event(Kind::Request, site, Probe::Object, &mut code)?;
            self.monitor_event(Kind::Acquire, site, Probe::Acquire, &mut code)?;
        }
        if self.points.at_entry {
            code.extend(self.point()?);
        }
        Ok(code)
    }

    /// `how` is `Exit` or `Unwind`.
    fn exit_code(&mut self, monitor: Option<SiteId>, how: Kind) -> Result<Vec<u8>> {
        let mut code = self.findings_at_exit()?;
        if let Some(site) = monitor {
            self.monitor_event(Kind::Release, site, Probe::Object, &mut code)?;
        }
        if self.wants(how) {
            let tag = Event::tag(how, self.id());
            code.extend(self.class.assembler.begin(&[]).int(tag).call(Probe::Mark)?);
        }
        if self.loads_classes() {
            code.extend(self.class.assembler.begin(&[]).call(Probe::Unpause)?);
        }
        Ok(code)
    }
}
