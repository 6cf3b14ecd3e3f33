//! The protocols that `--jdk-protocols` adds, and what else is known of the classes that have them.

use std::sync::LazyLock;

use wiretap_bytecode::MemberRef;
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::Class;

const ITERATOR: &str = include_str!("../ready/iterator.protocol");
const LIST_ITERATOR: &str = include_str!("../ready/list-iterator.protocol");
const STREAM: &str = include_str!("../ready/stream.protocol");
const FILE: &str = include_str!("../ready/file.protocol");
const CONNECTION: &str = include_str!("../ready/connection.protocol");
const STATEMENT: &str = include_str!("../ready/statement.protocol");
const RESULT_SET: &str = include_str!("../ready/result-set.protocol");
static LOCK: LazyLock<String> = LazyLock::new(|| format!("partial {}", lock_held(0)));
/// For streams that closing does nothing to.
const ANYTHING: &str = "partial end";

pub const LOCK_CLASS: &[u8] = b"java/util/concurrent/locks/Lock";
pub const ITERATOR_CLASS: &[u8] = b"java/util/Iterator";
/// Its protocol is given to every stream that `Files` opens.
pub const FILE_CLASS: &[u8] = b"java/io/RandomAccessFile";

/// The protocol that `class` has by itself, and not by inheritance.
pub fn text(class: &[u8]) -> Option<&'static str> {
    Some(match class {
        ITERATOR_CLASS => ITERATOR,
        b"java/util/ListIterator" => LIST_ITERATOR,
        b"java/io/InputStream" | b"java/io/OutputStream" | b"java/io/Reader" | b"java/io/Writer" => STREAM,
        FILE_CLASS
        | b"java/io/FileInputStream"
        | b"java/io/FileOutputStream"
        | b"java/io/FileReader"
        | b"java/io/FileWriter" => FILE,
        b"java/io/ByteArrayInputStream"
        | b"java/io/ByteArrayOutputStream"
        | b"java/io/CharArrayWriter"
        | b"java/io/StringWriter"
        | b"java/util/Scanner" => ANYTHING,
        b"java/sql/Connection" => CONNECTION,
        b"java/sql/Statement" => STATEMENT,
        b"java/sql/ResultSet" => RESULT_SET,
        LOCK_CLASS => &LOCK,
        _ => return None,
    })
}

/// A finite automaton cannot count for ever, so a lock that is held more often than this may do anything.
const MOST_HOLDS: u32 = 3;

fn lock_held(times: u32) -> String {
    if times > MOST_HOLDS {
        return "rec Often. {lock, lockInterruptibly, tryLock, unlock; Often  end}".into();
    }
    let more = lock_held(times + 1);
    let fewer = times.checked_sub(1).map_or("end".into(), |fewer| format!("unlock; Held{fewer}"));
    format!("rec Held{times}. {{{fewer}  lock, lockInterruptibly; {more}  tryLock; [{more}, Held{times}]}}")
}

/// How a method comes by the object that it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factory {
    /// It makes one.
    Fresh,
    /// It makes one, which is closed along with the receiver.
    Dependent,
    /// It opens a file.
    File,
}

/// Whether a method of `owner` returns an object at the start of its protocol.
pub fn factory(owner: Class, name: &[u8]) -> Option<Factory> {
    let (factory, owners): (_, &[&[u8]]) = match name {
        b"iterator" | b"listIterator" | b"descendingIterator" => (Factory::Fresh, &[b"java/lang/Iterable"]),
        b"getConnection" => (Factory::Fresh, &[b"java/sql/DriverManager", b"javax/sql/DataSource"]),
        b"createStatement" | b"prepareStatement" | b"prepareCall" => {
            (Factory::Dependent, &[b"java/sql/Connection"])
        }
        b"executeQuery" | b"getGeneratedKeys" => (Factory::Dependent, &[b"java/sql/Statement"]),
        b"newInputStream" | b"newOutputStream" | b"newBufferedReader" | b"newBufferedWriter" => {
            (Factory::File, &[b"java/nio/file/Files"])
        }
        _ => return None,
    };
    owners.iter().any(|name| owner.inherits(name)).then_some(factory)
}

/// The first parameter of a method, if it is a stream, a reader or a writer.
pub fn stream_parameter(descriptor: &[u8]) -> Option<&[u8]> {
    match Signature::parse(descriptor).ok()?.parameters().next()? {
        [b'L', name @ .., b';'] if text(name) == Some(STREAM) || name == b"java/lang/Readable" => Some(name),
        _ => None,
    }
}

/// Whether a constructor opens a file, though others of its class do not.
pub fn opens_file(constructor: MemberRef) -> bool {
    matches!(constructor.owner, b"java/io/PrintWriter" | b"java/io/PrintStream")
        && stream_parameter(constructor.descriptor).is_none()
}

/// Whether a constructor borrows a file that is already open.
pub fn borrows_file(constructor: MemberRef) -> bool {
    constructor.descriptor == b"(Ljava/io/FileDescriptor;)V"
}
