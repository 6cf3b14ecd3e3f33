//! How a function of the C library is described. Numbers stand for its arguments, from 0.

/// One function, under all the names that the JDK's libraries know it by.
pub struct Function {
    /// Stored in histories.
    pub code: u8,
    pub names: &'static str,
    pub role: Role,
    pub returns: Returns,
    pub descriptor: Option<usize>,
    pub path: Option<usize>,
    /// The argument that says most about what is asked: a size, a mode or a command.
    pub detail: Option<usize>,
    /// The position in the file, for a function that has one.
    pub offset: Option<usize>,
    /// What it writes or sends.
    pub takes: Option<Data>,
    /// What it leaves in memory when it succeeds.
    pub gives: &'static [Output],
    pub wait: Wait,
}

/// What a function does to the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Nothing that lasts.
    Ask,
    /// Like `Ask`, and the launcher and the JVM ask it of kept files too.
    Stat,
    /// `realpath`, which the JVM calls through the class library, in any state.
    Resolve,
    WorkingDirectory,
    /// Something that a replay must not do again.
    Change,
    /// Like `Change`, for reaching another process.
    Connect,
    /// Returns a new descriptor.
    Create,
    /// Its `detail` is the flags.
    Open,
    /// `fopen`.
    OpenStream,
    /// Returns a `DIR`.
    OpenFolder,
    /// Takes a `DIR`.
    ReadFolder,
    Close,
    /// `dup2`, which closes its second descriptor.
    Replace,
    /// May change whether a descriptor blocks.
    Control,
    Read,
    Write,
    /// Copies from one descriptor to another.
    Transfer,
    Map,
    Unmap,
    /// `freeaddrinfo`, which frees a replay's lists too, if told how.
    FreeAddresses,
    LoadLibrary,
    FindSymbol,
    /// The entry of an agent that is loaded into a running JVM.
    Attach,
    Abort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    /// An `int`, negative for failure.
    Int,
    /// A `long`, negative for failure.
    Long,
    /// An `int`, 0 for success.
    Status,
    /// Null for failure.
    Pointer,
}

/// When a function may wait for something outside the process, or for another thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Never,
    /// If its descriptor blocks, and has nothing to read.
    ForInput,
    /// If its descriptor blocks, and lacks room.
    ForRoom,
    /// If its descriptor blocks.
    IfBlocking,
    /// For at most the time at this argument.
    Timeout(usize),
    /// If its `detail` is this.
    IfDetail(i32),
    Always,
}

/// Bytes in the caller's memory.
#[derive(Clone, Copy)]
pub enum Data {
    /// A pointer, and after it the length.
    Flat(usize),
    /// A pointer to `iovec`s, and after it their count.
    Vector(usize),
    /// A pointer to a `msghdr`.
    Message(usize),
}

#[derive(Clone, Copy)]
pub enum Output {
    /// As many of these bytes as the result says.
    Filled(Data),
    /// A structure of this size.
    Fixed(usize, usize),
    /// As many items of this size as the result says.
    Items(usize, usize),
    /// As many items of this size as the next argument says.
    Array(usize, usize),
    /// As many bytes as the `socklen_t` behind the next argument says.
    Measured(usize),
    /// A C string.
    Text(usize),
    /// A C string, to which the result points.
    ReturnedText(usize),
    /// A structure, to which the result points.
    Returned(Structure),
    /// A structure at the first argument. The second gets a pointer to it, or null if there is none.
    Found(usize, usize, Structure),
    /// The list of `getaddrinfo`.
    Addresses(usize),
    /// What `mincore` says of each page.
    Residence,
    /// Depends on the command of `fcntl`.
    FileControl,
    /// Depends on the request of `ioctl`.
    DeviceControl,
}

#[derive(Clone, Copy)]
pub enum Structure {
    DirectoryEntry,
    User,
    Group,
}

impl Function {
    pub const fn new(code: u8, names: &'static str, role: Role) -> Function {
        Function {
            code,
            names,
            role,
            returns: Returns::Int,
            descriptor: None,
            path: None,
            detail: None,
            offset: None,
            takes: None,
            gives: &[],
            wait: Wait::Never,
        }
    }

    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub const fn returns(self, returns: Returns) -> Function {
        Function { returns, ..self }
    }

    pub const fn descriptor(self, argument: usize) -> Function {
        Function { descriptor: Some(argument), ..self }
    }

    pub const fn path(self, argument: usize) -> Function {
        Function { path: Some(argument), ..self }
    }

    pub const fn detail(self, argument: usize) -> Function {
        Function { detail: Some(argument), ..self }
    }

    pub const fn offset(self, argument: usize) -> Function {
        Function { offset: Some(argument), ..self }
    }

    pub const fn takes(self, data: Data) -> Function {
        Function { takes: Some(data), ..self }
    }

    pub const fn gives(self, gives: &'static [Output]) -> Function {
        Function { gives, ..self }
    }

    pub const fn waits(self, wait: Wait) -> Function {
        Function { wait, ..self }
    }
}
