//! The few messages of Perfetto's `Trace` that a run needs. The numbers are those of `perfetto_trace.proto`.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

/// A protobuf message.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(mut self, mut number: u64) -> Message {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    fn number(self, field: u64, number: u64) -> Message {
        self.varint(field << 3).varint(number)
    }

    fn fixed(self, field: u64, number: u64) -> Message {
        let mut message = self.varint(field << 3 | 1);
        message.0.extend(number.to_le_bytes());
        message
    }

    fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Message {
        let mut message = self.varint(field << 3 | 2).varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }
}

const TRACE_PACKET: u64 = 1;

mod packet {
    pub const TIMESTAMP: u64 = 8;
    pub const SEQUENCE_ID: u64 = 10;
    pub const TRACK_EVENT: u64 = 11;
    pub const INTERNED_DATA: u64 = 12;
    pub const SEQUENCE_FLAGS: u64 = 13;
    pub const TRACK_DESCRIPTOR: u64 = 60;
    /// The values of `SEQUENCE_FLAGS`.
    pub const STATE_CLEARED: u64 = 1;
    pub const NEEDS_STATE: u64 = 2;
}

mod track {
    pub const UUID: u64 = 1;
    pub const NAME: u64 = 2;
    pub const PROCESS: u64 = 3;
    pub const THREAD: u64 = 4;
    pub const PARENT_UUID: u64 = 5;
    /// In a process or thread.
    pub const PID: u64 = 1;
    pub const TID: u64 = 2;
    pub const THREAD_NAME: u64 = 5;
    pub const PROCESS_NAME: u64 = 6;
}

mod event {
    pub const ANNOTATIONS: u64 = 4;
    pub const TYPE: u64 = 9;
    pub const NAME_IID: u64 = 10;
    pub const TRACK_UUID: u64 = 11;
    pub const FLOW_IDS: u64 = 47;
    pub const TERMINATING_FLOW_IDS: u64 = 48;
    /// In an annotation.
    pub const STRING_VALUE: u64 = 6;
    pub const ANNOTATION_NAME: u64 = 10;
    /// In interned data, and in each of its names.
    pub const EVENT_NAMES: u64 = 2;
    pub const IID: u64 = 1;
    pub const NAME: u64 = 2;
}

/// A history does not hold the process's own.
const PID: u64 = 1;
const PROCESS_TRACK: u64 = 1;

/// What an event does to its track.
#[derive(Clone, Copy)]
pub enum Type {
    Begin = 1,
    End = 2,
    Instant = 3,
}

/// An end of the arrow with this number.
#[derive(Clone, Copy)]
pub enum Flow {
    From(u64),
    To(u64),
}

/// What an event carries besides its name.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    pub arguments: &'a [(&'a str, String)],
    pub flow: Option<Flow>,
}

#[derive(Clone, Copy)]
pub struct Track(u64);

/// Writes a trace of one process.
pub struct Trace<W> {
    out: W,
    tracks: u64,
    names: FxHashMap<String, u64>,
}

impl<W: Write> Trace<W> {
    pub fn start(out: W, process_name: &str) -> io::Result<Trace<W>> {
        let mut trace = Trace { out, tracks: PROCESS_TRACK, names: FxHashMap::default() };
        let process = Message::default().number(track::PID, PID).bytes(track::PROCESS_NAME, process_name);
        let track = Message::default().number(track::UUID, PROCESS_TRACK).bytes(track::PROCESS, process.0);
        trace.put(Message::default().bytes(packet::TRACK_DESCRIPTOR, track.0), packet::STATE_CLEARED)?;
        Ok(trace)
    }

    pub fn thread(&mut self, tid: u64, name: &str) -> io::Result<Track> {
        let thread = Message::default().number(track::PID, PID).number(track::TID, tid);
        self.track(Message::default().bytes(track::THREAD, thread.bytes(track::THREAD_NAME, name).0))
    }

    pub fn child(&mut self, parent: Track, name: &str) -> io::Result<Track> {
        self.track(Message::default().number(track::PARENT_UUID, parent.0).bytes(track::NAME, name))
    }

    fn track(&mut self, descriptor: Message) -> io::Result<Track> {
        self.tracks += 1;
        let descriptor = descriptor.number(track::UUID, self.tracks);
        self.put(Message::default().bytes(packet::TRACK_DESCRIPTOR, descriptor.0), packet::NEEDS_STATE)?;
        Ok(Track(self.tracks))
    }

    /// The end of a slice has no name.
    pub fn event(
        &mut self,
        track: Track,
        nanos: u64,
        of_type: Type,
        name: &str,
        extras: Extras,
    ) -> io::Result<()> {
        let mut packet = Message::default().number(packet::TIMESTAMP, nanos);
        let mut event =
            Message::default().number(event::TYPE, of_type as u64).number(event::TRACK_UUID, track.0);
        if !name.is_empty() {
            if !self.names.contains_key(name) {
                let iid = self.names.len() as u64 + 1;
                let entry = Message::default().number(event::IID, iid).bytes(event::NAME, name);
                packet = packet
                    .bytes(packet::INTERNED_DATA, Message::default().bytes(event::EVENT_NAMES, entry.0).0);
                self.names.insert(name.into(), iid);
            }
            event = event.number(event::NAME_IID, self.names[name]);
        }
        for (key, value) in extras.arguments {
            let annotation =
                Message::default().bytes(event::ANNOTATION_NAME, key).bytes(event::STRING_VALUE, value);
            event = event.bytes(event::ANNOTATIONS, annotation.0);
        }
        event = match extras.flow {
            Some(Flow::From(id)) => event.fixed(event::FLOW_IDS, id),
            Some(Flow::To(id)) => event.fixed(event::TERMINATING_FLOW_IDS, id),
            None => event,
        };
        self.put(packet.bytes(packet::TRACK_EVENT, event.0), packet::NEEDS_STATE)
    }

    pub fn end(&mut self, track: Track, nanos: u64) -> io::Result<()> {
        self.event(track, nanos, Type::End, "", Extras::default())
    }

    fn put(&mut self, packet: Message, flags: u64) -> io::Result<()> {
        let packet = packet.number(packet::SEQUENCE_ID, 1).number(packet::SEQUENCE_FLAGS, flags);
        self.out.write_all(&Message::default().bytes(TRACE_PACKET, packet.0).0)
    }
}
