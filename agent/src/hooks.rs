//! Which of the JDK's native methods are wrapped, and by what. Names differ between releases; all are listed.

use wiretap_history::{Kind, Kinds};

use crate::classes::{exposure, hidden};
use crate::jvm::{Handler, Method};
use crate::replay::{
    arrivals, blocking, checked_io as io, figures, hashes, member_order, snapshots, system, thread_dumps,
    time,
};
use crate::wiretaps::lists;
use crate::{Agent, agent, debug, mounts, threads};

/// When a wrapper is needed.
#[derive(Clone, Copy)]
enum Need {
    /// From this release on.
    Since(u32),
    /// If threads take turns.
    Serial,
    /// If they do, under `InputScope::Served`.
    Served,
    /// The same, from this revision of the history on.
    ServedAsOf(u32),
    /// If they do, under `InputScope::Checked`.
    Checked,
    /// If time is virtual.
    Explored,
    /// If threads take turns, or any of these events is wanted.
    SerialOr(&'static [Kind]),
    /// If this event is wanted.
    Event(Kind),
    /// If probes can run while a virtual thread is mounted, and that holds up JVMTI.
    TracedMounts,
}
use Need::*;

const OBJECT: &str = "java/lang/Object";
const THREAD: &str = "java/lang/Thread";
const VIRTUAL_THREAD: &str = "java/lang/VirtualThread";
const UNSAFE: &str = "sun/misc/Unsafe jdk/internal/misc/Unsafe";
const SIGNAL: &str = "sun/misc/Signal jdk/internal/misc/Signal";
const FILE_STREAMS: &str = "java/io/FileInputStream java/io/RandomAccessFile";
const DISPATCHERS: &str = "sun/nio/ch/FileDispatcherImpl sun/nio/ch/UnixFileDispatcherImpl sun/nio/ch/SocketDispatcher \
                           sun/nio/ch/DatagramDispatcher";

/// Classes, method names, need and wrapper.
#[rustfmt::skip]
const HOOKS: &[(&str, &str, Need, Handler)] = &[
    ("java/lang/ClassLoader", "defineClass0", Since(15), hidden::define_hidden),
    (UNSAFE, "defineAnonymousClass defineAnonymousClass0", Since(8), hidden::define_anonymous),
    ("java/lang/Class", "getDeclaredFields0", Event(Kind::WriteField), exposure::fields_listed),
    ("java/lang/invoke/MethodHandleNatives", "resolve", Event(Kind::WriteField), exposure::member_resolved),
    (VIRTUAL_THREAD, "notifyJvmtiMount notifyJvmtiUnmount", TracedMounts, mounts::begins_or_ends),
    (VIRTUAL_THREAD, "notifyJvmtiStart", TracedMounts, mounts::ends),
    (VIRTUAL_THREAD, "notifyJvmtiEnd", TracedMounts, mounts::begins),

    (THREAD, "start0", SerialOr(&[Kind::Fork, Kind::Join]), threads::start),
    (THREAD, "isAlive", Event(Kind::Sighting), threads::is_alive),
    (OBJECT, "wait wait0", SerialOr(&[Kind::Wait, Kind::Wake]), blocking::wait),
    (OBJECT, "notify", SerialOr(&[Kind::Notify]), blocking::notify),
    (OBJECT, "notifyAll", SerialOr(&[Kind::NotifyAll]), blocking::notify_all),
    (THREAD, "sleep sleep0 sleepNanos0", Serial, blocking::sleep),
    (THREAD, "yield yield0", Serial, blocking::yield_now),
    (THREAD, "interrupt0 stop0", Serial, blocking::interrupt),
    (THREAD, "suspend0", Serial, blocking::suspend),
    (THREAD, "resume0", Serial, blocking::resume),
    (UNSAFE, "park", Serial, blocking::park),
    (UNSAFE, "unpark", Serial, blocking::unpark),
    ("java/lang/Runtime", "gc", Explored, time::collect),

    (OBJECT, "hashCode", Serial, hashes::of_receiver),
    ("java/lang/System", "identityHashCode", Serial, hashes::of_argument),
    ("java/lang/Class", "getDeclaredMethods0 getDeclaredConstructors0", Serial, member_order::listed),
    ("java/lang/System", "nanoTime", Serial, figures::nano_time),
    ("java/lang/System", "currentTimeMillis", Serial, figures::current_time_millis),
    ("jdk/internal/misc/VM", "getNanoTimeAdjustment", Serial, figures::instant),
    ("java/lang/Runtime", "availableProcessors freeMemory totalMemory maxMemory", Serial, figures::figure),
    ("sun/management/VMManagementImpl", "getProcessId getStartupTime getUptime0", Serial, figures::figure),
    ("sun/management/ThreadImpl", "getThreadTotalCpuTime0 getThreadUserCpuTime0", Serial, figures::figure),
    ("sun/management/GarbageCollectorImpl", "getCollectionCount getCollectionTime", Serial, figures::figure),

    ("sun/management/VMManagementImpl", "getTotalThreadCount getLiveThreadCount getPeakThreadCount getDaemonThreadCount \
                                         getTotalClassCount getUnloadedClassCount getTotalCompileTime \
                                         getAvailableProcessors", Served, figures::figure),
    ("sun/management/ThreadImpl", "getThreadAllocatedMemory0 getTotalThreadAllocatedMemory0", Served, figures::figure),
    ("sun/misc/Perf jdk/internal/perf/Perf", "highResCounter", Served, figures::figure),
    ("sun/management/MemoryImpl", "getMemoryUsage0", Served, figures::memory_usage),
    ("sun/management/MemoryPoolImpl", "getUsage0 getPeakUsage0 getCollectionUsage0", Served, figures::memory_usage),
    (UNSAFE, "getLoadAverage getLoadAverage0", Served, figures::load_average),
    ("sun/management/VMManagementImpl jdk/internal/misc/VM", "getVmArguments0 getRuntimeArguments", Served, figures::jvm_options),
    (SIGNAL, "handle0", Served, figures::figure),
    (SIGNAL, "raise0", Served, arrivals::raise),
    ("java/lang/ProcessImpl java/lang/UNIXProcess", "forkAndExec", Served, system::spawn),
    (THREAD, "dumpThreads", ServedAsOf(2), snapshots::returned),
    ("sun/management/ThreadImpl", "dumpThreads0", ServedAsOf(2), thread_dumps::dumped),
    ("sun/management/ThreadImpl", "getThreadInfo1", ServedAsOf(2), thread_dumps::asked),
    ("sun/management/ThreadImpl", "getThreadTotalCpuTime1 getThreadUserCpuTime1 getThreadAllocatedMemory1", ServedAsOf(2), figures::of_threads),
    ("sun/management/ThreadImpl", "getTotalThreadAllocatedMemory", ServedAsOf(2), figures::figure),
    ("sun/management/GcInfoBuilder com/sun/management/internal/GcInfoBuilder", "getLastGcInfo0", ServedAsOf(2), snapshots::returned),
    ("sun/management/DiagnosticCommandImpl com/sun/management/internal/DiagnosticCommandImpl",
     "executeDiagnosticCommand", ServedAsOf(2), snapshots::returned),

    ("java/lang/ProcessHandleImpl", "getCurrentPid0 isAlive0", Checked, figures::figure),
    ("java/io/UnixFileSystem", "getLastModifiedTime getLastModifiedTime0 getSpace getSpace0", Checked, figures::figure),
    ("java/io/FileInputStream", "read0", Checked, io::stream_read_byte),
    ("java/io/FileInputStream", "readBytes", Checked, io::stream_read),
    ("java/io/RandomAccessFile", "read0", Checked, io::file_read_byte),
    ("java/io/RandomAccessFile", "readBytes readBytes0", Checked, io::file_read),
    ("java/io/FileOutputStream", "write writeBytes", Checked, io::stream_write),
    (FILE_STREAMS, "length length0", Checked, io::metadata),
    ("java/io/UnixFileSystem", "getBooleanAttributes0 getLength getLength0", Checked, io::metadata),
    (DISPATCHERS, "size0", Checked, io::metadata),
    (DISPATCHERS, "read0 pread0", Checked, io::channel_read),
    (DISPATCHERS, "readv0 write0 writev0", Checked, io::channel_transfer),
    (DISPATCHERS, "lock0", Checked, io::may_block),
    ("java/net/SocketInputStream", "socketRead0", Checked, io::socket_read),
    ("java/net/SocketOutputStream", "socketWrite0", Checked, io::may_block),
    ("java/net/PlainSocketImpl", "socketAccept socketConnect", Checked, io::may_block),
    ("java/net/PlainDatagramSocketImpl", "receive0 peek peekData", Checked, io::may_block),
    ("java/net/Inet4AddressImpl java/net/Inet6AddressImpl", "lookupAllHostAddr getHostByAddr isReachable0", Checked, io::may_block),
    ("sun/nio/ch/Net sun/nio/ch/UnixDomainSockets", "accept accept0 connect0 poll pollConnect", Checked, io::may_block),
    ("sun/nio/ch/ServerSocketChannelImpl sun/nio/ch/SocketChannelImpl", "accept0 checkConnect", Checked, io::may_block),
    ("sun/nio/ch/DatagramChannelImpl", "receive0", Checked, io::may_block),
    ("sun/nio/ch/EPoll sun/nio/ch/EPollArrayWrapper", "wait epollWait", Checked, io::may_block),
    ("sun/nio/ch/KQueue sun/nio/ch/PollSelectorImpl sun/nio/ch/PollArrayWrapper", "poll poll0", Checked, io::may_block),
    ("sun/nio/fs/LinuxWatchService", "poll", Checked, io::may_block),
    ("java/lang/ProcessHandleImpl java/lang/UNIXProcess", "waitForProcessExit waitForProcessExit0", Checked, io::may_block),
];

impl Need {
    fn holds(self, agent: &Agent) -> bool {
        match self {
            Since(release) => agent.plan.release >= release,
            Serial => agent.serial.is_some(),
            Explored => agent.serial.as_ref().is_some_and(|serial| serial.has_virtual_time),
            Served => agent.plan.serves_inputs,
            ServedAsOf(revision) => agent.plan.serves_as_of(revision),
            Checked => agent.serial.is_some() && !agent.plan.serves_inputs,
            SerialOr(kinds) => agent.serial.is_some() || agent.plan.kinds.intersects(Kinds::of(kinds)),
            Event(kind) => agent.plan.kinds.contains(kind),
            TracedMounts => mounts::have_probes(agent),
        }
    }
}

/// The wrapper for a native method that is being bound, if it needs one, and the method's descriptor.
pub fn binding(method: Method) -> Option<(Handler, &'static [u8])> {
    let (agent, hotspot) = (agent(), agent().hotspot());
    let named = hotspot.method_name(method)?;
    let &(_, _, _, handler) = HOOKS.iter().find(|(classes, names, need, _)| {
        need.holds(agent) && lists(names, named.name) && lists(classes, named.class)
    })?;
    // Compiled code finds an existing hash by itself, and that is right unless an id or a stand-in has taken its place.
    let is_hash = matches!(named.name, b"hashCode" | b"identityHashCode");
    if !is_hash || agent.lanes.is_some() || debug::has_debugger() {
        hotspot.forget_intrinsic(method);
    }
    Some((handler, named.descriptor))
}
