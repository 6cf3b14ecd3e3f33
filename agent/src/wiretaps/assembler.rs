//! Builds the short runs of bytecode that call the shim.

use wiretap_bytecode::{ClassFile, Result, Rewriter, op};
use wiretap_history::ValueType;

pub const SHIM: &[u8] = b"java/lang/Wiretap";

/// Constants left free for probes' names and new stack map frames.
const POOL_RESERVE: usize = 256;

/// The first class version whose `ldc` can load a class.
const JAVA_5: u16 = 49;

/// A method of the shim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    FirstEntry,
    FirstEntryOn,
    Calls,
    Called,
    LookedUp,
    SetAllocationSite,
    TakeAllocationSite,
    Born,
    Fact,
    FieldFact,
    ElementFact,
    Returned,
    ReturnedOnce,
    Point,
    MarkedPoint,
    InnerPoint,
    MarkedInnerPoint,
    LeaveTicket,
    TakeTicket,
    VoidTicket,
    Headroom,
    Enter,
    EnterOn,
    Allocate,
    Mark,
    Object,
    Array,
    Acquire,
    IntBranch,
    ReferenceBranch,
    Value(Width),
    Field(Width),
    Element(Width),
    ShimNamed,
    LoaderCreated,
    Pause,
    Unpause,
    Withdraw,
    ComeBack,
    VirtualThreadStarts,
    VirtualThreadYields,
    Joined,
    FinalizerMade,
    FinalizerBegins,
    FinalizerEnds,
    VariableRead,
    Uncaught,
    AwaitFinalizers,
    ThreadMade,
    Figure,
    SignalArrives,
    SignalDispatched,
    MakesReference,
    RegistersCleanup,
    ReferenceMade,
    MapQueue,
    CleanerQueue,
    Looks,
    Got,
    Compared,
    Enqueues,
    SeizeLock,
    LeaveSeizedLock,
    CallerClass,
    Argument,
    Cloned,
    Raw,
    RawAttempt,
    Synchronise,
    Attempted,
    UsesClass,
    Sighted,
    HandleBase,
    HandleOffset,
    Trap,
}

/// A value's type on the operand stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Width {
    pub fn of(value: ValueType) -> Width {
        match value {
            ValueType::Long => Width::Long,
            ValueType::Float => Width::Float,
            ValueType::Double => Width::Double,
            ValueType::Reference => Width::Reference,
            _ => Width::Int,
        }
    }

    pub fn takes_two_slots(self) -> bool {
        matches!(self, Width::Long | Width::Double)
    }

    fn descriptor(self) -> &'static str {
        ["I", "J", "F", "D", OBJECT][self as usize]
    }
}

const OBJECT: &str = "Ljava/lang/Object;";
const QUEUE: &str = "Ljava/lang/ref/ReferenceQueue;";

impl Probe {
    fn name_and_descriptor(self) -> (&'static str, String) {
        let (name, parameters, result): (_, &[&str], _) = match self {
            Probe::FirstEntry => ("firstEntry", &["I"], "V"),
            Probe::FirstEntryOn => ("firstEntry", &[OBJECT, "I"], "V"),
            Probe::Calls => ("calls", &["I"], "V"),
            Probe::Called => ("called", &["I"], "I"),
            Probe::LookedUp => ("lookedUp", &[OBJECT, "I"], "V"),
            Probe::SetAllocationSite => ("setAllocationSite", &["I"], "V"),
            Probe::TakeAllocationSite => ("takeAllocationSite", &[], "I"),
            Probe::Born => ("born", &[OBJECT, "I"], "V"),
            Probe::Fact => ("fact", &[OBJECT, "II"], "V"),
            Probe::FieldFact => ("fieldFact", &[OBJECT, OBJECT, "I"], "V"),
            Probe::ElementFact => ("elementFact", &[OBJECT, "I", OBJECT], "V"),
            Probe::Returned => ("returned", &[OBJECT, "I"], "V"),
            Probe::ReturnedOnce => ("returnedOnce", &[OBJECT, "I"], "V"),
            Probe::Point => ("point", &[], "V"),
            Probe::MarkedPoint => ("markedPoint", &[], "V"),
            Probe::InnerPoint => ("innerPoint", &["I"], "V"),
            Probe::MarkedInnerPoint => ("markedInnerPoint", &["I"], "V"),
            Probe::LeaveTicket => ("leaveTicket", &["I"], "V"),
            Probe::TakeTicket => ("takeTicket", &[], "I"),
            Probe::VoidTicket => ("voidTicket", &["I"], "V"),
            Probe::Headroom => ("headroom", &[], "V"),
            Probe::Enter => ("enter", &["I"], "V"),
            Probe::EnterOn => ("enter", &[OBJECT, "I"], "V"),
            Probe::Allocate => ("allocate", &[OBJECT, "I"], "V"),
            Probe::Mark => ("mark", &["I"], "V"),
            Probe::Object => ("object", &[OBJECT, "I"], "V"),
            Probe::Array => ("array", &["I", OBJECT, "I"], "V"),
            Probe::Acquire => ("acquire", &[OBJECT, "I"], "V"),
            Probe::IntBranch => ("branch", &["IIII"], "V"),
            Probe::ReferenceBranch => ("branch", &[OBJECT, OBJECT, "II"], "V"),
            Probe::Value(width) => ("value", &[width.descriptor(), "I"], "V"),
            Probe::Field(width) => ("field", &[OBJECT, width.descriptor(), "I"], "V"),
            Probe::Element(width) => ("element", &[OBJECT, "I", width.descriptor(), "I"], "V"),
            Probe::ShimNamed => ("shimNamed", &["Ljava/lang/String;"], "Ljava/lang/Class;"),
            Probe::LoaderCreated => ("loaderCreated", &[OBJECT], "V"),
            Probe::Pause => ("pause", &[], "V"),
            Probe::Unpause => ("unpause", &[], "V"),
            Probe::Withdraw => ("withdraw", &[], "V"),
            Probe::ComeBack => ("comeBack", &[], "V"),
            Probe::VirtualThreadYields => ("virtualThreadYields", &[OBJECT], "V"),
            Probe::VirtualThreadStarts => ("virtualThreadStarts", &[OBJECT], "V"),
            Probe::Joined => ("joined", &[OBJECT], "V"),
            Probe::FinalizerMade => ("finalizerMade", &[OBJECT, OBJECT], "V"),
            Probe::FinalizerBegins => ("finalizerBegins", &[OBJECT], "V"),
            Probe::FinalizerEnds => ("finalizerEnds", &[], "V"),
            Probe::VariableRead => ("variableRead", &["Ljava/lang/String;"], "V"),
            Probe::Uncaught => ("uncaught", &[OBJECT], "V"),
            Probe::AwaitFinalizers => ("awaitFinalizers", &[], "V"),
            Probe::ThreadMade => ("threadMade", &[OBJECT], "V"),
            Probe::Figure => ("figure", &["J"], "J"),
            Probe::SignalArrives => ("signalArrives", &["I"], "V"),
            Probe::SignalDispatched => ("signalDispatched", &[], "V"),
            Probe::MakesReference => ("makesReference", &[], "V"),
            Probe::RegistersCleanup => ("registersCleanup", &[], "V"),
            Probe::ReferenceMade => ("referenceMade", &[OBJECT, OBJECT], "V"),
            Probe::MapQueue => ("mapQueue", &[QUEUE], QUEUE),
            Probe::CleanerQueue => ("cleanerQueue", &[QUEUE], QUEUE),
            Probe::Looks => ("looks", &[OBJECT], "V"),
            Probe::Got => ("got", &[OBJECT, OBJECT], "V"),
            Probe::Compared => ("compared", &[OBJECT, OBJECT, "Z"], "V"),
            Probe::Enqueues => ("enqueues", &[OBJECT], "V"),
            Probe::SeizeLock => ("seizeLock", &[OBJECT], "V"),
            Probe::LeaveSeizedLock => ("leaveSeizedLock", &[OBJECT], "V"),
            Probe::CallerClass => ("callerClass", &[], OBJECT),
            Probe::Argument => ("argument", &[OBJECT, "II"], "V"),
            Probe::Cloned => ("cloned", &[OBJECT, OBJECT, "I"], "V"),
            Probe::Raw => ("raw", &[OBJECT, "JI"], "V"),
            Probe::RawAttempt => ("raw", &["Z", OBJECT, "JI"], "V"),
            Probe::Synchronise => ("synchronise", &[OBJECT, OBJECT, "II"], "V"),
            Probe::Attempted => ("attempted", &["Z", OBJECT, OBJECT, "II"], "V"),
            Probe::UsesClass => ("usesClass", &["I"], "V"),
            Probe::Trap => ("trap", &[OBJECT, "II"], "V"),
            Probe::HandleBase => ("handleBase", &[OBJECT, "I"], "V"),
            Probe::HandleOffset => ("handleOffset", &["JI"], "V"),
            Probe::Sighted => ("sighted", &[OBJECT, "Z"], "V"),
        };
        (name, ["(", &parameters.concat(), ")", result].concat())
    }
}

/// A class being rewritten, and the code assembled for its next insertion.
pub struct Assembler<'c, 'a> {
    pub rewriter: Rewriter<'c, 'a>,
    probes: Vec<(Probe, u16)>,
    code: Vec<u8>,
}

impl<'c, 'a> Assembler<'c, 'a> {
    pub fn new(rewriter: Rewriter<'c, 'a>) -> Self {
        Assembler { rewriter, probes: Vec::new(), code: Vec::new() }
    }

    /// Starts an insertion with these one-byte instructions.
    pub fn begin(&mut self, opcodes: &[u8]) -> &mut Self {
        self.code.clear();
        self.ops(opcodes)
    }

    pub fn ops(&mut self, opcodes: &[u8]) -> &mut Self {
        self.code.extend_from_slice(opcodes);
        self
    }

    /// An instruction with a two-byte operand.
    pub fn with(&mut self, opcode: u8, operand: u16) -> &mut Self {
        let [high, low] = operand.to_be_bytes();
        self.ops(&[opcode, high, low])
    }

    pub fn load(&mut self, local: u16) -> &mut Self {
        match local {
            0..4 => self.ops(&[op::ALOAD_0 + local as u8]),
            _ => self.local(op::ALOAD, local),
        }
    }

    /// A load or a store.
    pub fn local(&mut self, opcode: u8, local: u16) -> &mut Self {
        match u8::try_from(local) {
            Ok(local) => self.ops(&[opcode, local]),
            Err(_) => self.ops(&[op::WIDE]).with(opcode, local),
        }
    }

    /// Pushes the class that is being rewritten.
    pub fn own_class(&mut self, file: &ClassFile) -> Result<&mut Self> {
        if file.major_version >= JAVA_5 {
            return Ok(self.with(op::LDC_W, file.this_class));
        }
        self.call(Probe::CallerClass)?;
        Ok(self)
    }

    /// Pushes a number, using two stack slots at most.
    pub fn int(&mut self, value: u32) -> &mut Self {
        match value {
            0..=5 => self.ops(&[op::ICONST_0 + value as u8]),
            6..=0x7fff => self.with(op::SIPUSH, value as u16),
            _ if self.rewriter.free_constants() > POOL_RESERVE
                && let Ok(index) = self.rewriter.integer(value as i32) =>
            {
                self.with(op::LDC_W, index)
            }
            _ => {
                // `sipush` extends the sign of the low half, which the high half makes up for.
                let high = value.wrapping_sub(value as i16 as u32) >> 16;
                self.with(op::SIPUSH, high as u16).ops(&[op::BIPUSH, 16, op::ISHL]);
                self.with(op::SIPUSH, value as u16).ops(&[op::IADD])
            }
        }
    }

    pub fn code(&self) -> &[u8] {
        &self.code
    }

    /// The probe's index in the constant pool.
    pub fn link(&mut self, probe: Probe) -> Result<u16> {
        if let Some(&(_, index)) = self.probes.iter().find(|(known, _)| *known == probe) {
            return Ok(index);
        }
        let (name, descriptor) = probe.name_and_descriptor();
        let index = self.rewriter.method_ref(SHIM, name.as_bytes(), descriptor.as_bytes())?;
        self.probes.push((probe, index));
        Ok(index)
    }

    /// Calls a probe, and returns the code so far.
    pub fn call(&mut self, probe: Probe) -> Result<&[u8]> {
        let index = self.link(probe)?;
        Ok(self.with(op::INVOKESTATIC, index).code())
    }
}
