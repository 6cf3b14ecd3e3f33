//! What can be wrong with a class file, or with a change to one.

/// The result of reading or rewriting a class.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a class file, or a limit that a rewrite would exceed.
///
/// A `position` counts bytes from the start of the file, an `offset` from the start of a method's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is documented by its message")]
pub enum Error {
    #[error("not a class file: it does not start with 0xCAFEBABE")]
    BadMagic,
    #[error("the item at byte {position} runs past the end of its class or attribute")]
    Truncated { position: usize },
    #[error("unexpected bytes after the end of a class or attribute, at byte {position}")]
    TrailingBytes { position: usize },
    #[error("unknown constant tag {tag} at byte {position}")]
    UnknownConstantTag { tag: u8, position: usize },
    #[error("constant #{index} is not {expected}")]
    WrongConstant { index: u16, expected: &'static str },
    #[error("the code at byte {position} is {length} bytes long, not 1 to 65535")]
    BadCodeLength { length: u32, position: usize },
    #[error("malformed stack map frame at byte {position}")]
    BadFrame { position: usize },
    #[error("malformed annotation at byte {position}")]
    BadAnnotation { position: usize },
    #[error("malformed method descriptor")]
    BadDescriptor,
    #[error("unknown opcode {opcode:#04x} at offset {offset}")]
    UnknownOpcode { opcode: u8, offset: u32 },
    #[error("the instruction at offset {offset} has missing or malformed operands")]
    BadOperands { offset: u32 },
    #[error("the jump at offset {offset} leaves the method")]
    JumpOutOfCode { offset: u32 },
    #[error("no instruction starts at offset {offset}")]
    NotAnInstruction { offset: u32 },
    #[error("the stack or the locals do not suit the instruction at offset {offset}")]
    Unverifiable { offset: u32 },
    #[error("the method is too complex to analyse")]
    TooComplex,
    #[error("the constant pool is full")]
    PoolFull,
    #[error("a name of {length} bytes does not fit in a constant")]
    NameTooLong { length: usize },
    #[error("the code would be {length} bytes long, and the limit is 65535")]
    CodeTooLarge { length: usize },
    #[error("the method would have more than 65535 {entries}")]
    TableFull { entries: &'static str },
    #[error("the code inserted at offset {offset} is out of order, or not at an instruction")]
    MisplacedInsertion { offset: u32 },
    #[error("the code given is not that of method {index}")]
    WrongMethod { index: usize },
}
