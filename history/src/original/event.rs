//! The events of the original agent. Their numbers have the widths and signs that it gave them.

/// A thread's number.
pub type Thread = i32;
/// An object's number. 0 is `null`.
pub type Object = u32;
/// A line of `fields.txt`, counted from 0.
pub type FieldId = i32;
/// A line of `methods.txt`, counted from 0.
pub type MethodId = i32;
/// A line of `instructions.txt`, counted from 0.
pub type InstructionId = i32;

/// One thing that a thread did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// The thread.
    pub thread: Thread,
    /// How many events that thread had before.
    pub order: i32,
    /// What it did.
    pub operation: Operation,
}

/// What an [`Event`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// A mark that no agent writes.
    Synch(i32),
    /// The thread started another.
    Fork(Thread),
    /// The thread saw that another had ended.
    Join(Thread),
    /// The thread wants a monitor, which it may hold already.
    Request(Object),
    /// The thread entered a monitor.
    Acquire(Object),
    /// The thread left one level of a monitor.
    Release(Object),
    /// The thread's first event.
    Begin,
    /// The thread's last event.
    End,
    /// The thread chose a path.
    Branch,
    /// A method began, with this receiver or 0.
    Enter(Object, MethodId),
    /// A read, with the value that it saw.
    Read(Place, Value),
    /// A write, with the value that it stored.
    Write(Place, Value),
}

/// Something that holds a value. Places sort as the original's tool lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// A field of an object, which is not `null`.
    Field(Object, FieldId),
    /// A static field.
    Static(FieldId),
    /// An array's element at an index.
    Element(Object, i32),
}

impl Place {
    /// A field of `object`, or a static one if that is `null`.
    #[inline]
    pub fn of_field(object: Object, field: FieldId) -> Place {
        if object == 0 { Place::Static(field) } else { Place::Field(object, field) }
    }
}

/// The bits of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Value {
    /// A `byte` or a `boolean`.
    Byte(u8),
    /// The format has room only for the low byte.
    Char(u8),
    Short(u16),
    Int(u32),
    Long(u64),
    Float(u32),
    Double(u64),
    Object(Object),
}
