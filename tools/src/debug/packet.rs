//! JDWP's handshake and packets.

use std::io::{self, ErrorKind, Read, Write};

const GREETING: &[u8; 14] = b"JDWP-Handshake";
/// Length, id, flags, and a command or an error code.
const HEAD: usize = 11;
const IS_REPLY: u8 = 0x80;

/// A command set, and a command in it.
pub type Command = [u8; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    pub id: u32,
    flags: u8,
    /// The command, or a reply's error.
    code: [u8; 2],
    pub data: Vec<u8>,
}

pub fn greet(peer: &mut impl Write) -> io::Result<()> {
    peer.write_all(GREETING)
}

pub fn expect_greeting(peer: &mut impl Read) -> io::Result<()> {
    let mut greeting = [0; GREETING.len()];
    peer.read_exact(&mut greeting)?;
    if greeting == *GREETING { Ok(()) } else { Err(invalid("it does not speak JDWP")) }
}

fn invalid(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

impl Packet {
    pub fn new(id: u32, command: Command, data: Vec<u8>) -> Packet {
        Packet { id, flags: 0, code: command, data }
    }

    /// The reply, with no data, to a command that has succeeded.
    pub fn success(id: u32) -> Packet {
        Packet { id, flags: IS_REPLY, code: [0; 2], data: Vec::new() }
    }

    /// `None` for a reply.
    pub fn command(&self) -> Option<Command> {
        (self.flags & IS_REPLY == 0).then_some(self.code)
    }

    pub fn is_reply_to(&self, id: u32) -> bool {
        self.command().is_none() && self.id == id
    }

    /// Memory grows with the bytes that arrive, and not with the length that a packet claims.
    pub fn read(from: &mut impl Read) -> io::Result<Packet> {
        let mut head = [0; HEAD];
        from.read_exact(&mut head)?;
        let [l0, l1, l2, l3, i0, i1, i2, i3, flags, c0, c1] = head;
        let length = usize::try_from(i32::from_be_bytes([l0, l1, l2, l3])).ok();
        let length = length.and_then(|length| length.checked_sub(HEAD));
        let length = length.ok_or_else(|| invalid("a JDWP packet has an impossible length"))?;
        let mut data = Vec::new();
        if from.take(length as u64).read_to_end(&mut data)? < length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(Packet { id: u32::from_be_bytes([i0, i1, i2, i3]), flags, code: [c0, c1], data })
    }

    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        let length = ((HEAD + self.data.len()) as u32).to_be_bytes();
        to.write_all(&[&length[..], &self.id.to_be_bytes(), &[self.flags], &self.code, &self.data].concat())
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub fn seeded() -> ProptestConfig {
        ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_packet_reads_back_whole_or_not_at_all(id: u32, flags: u8, code: [u8; 2], data in vec(any::<u8>(), 0..40)) {
            let (packet, mut bytes) = (Packet { id, flags, code, data }, Vec::new());
            packet.write(&mut bytes).unwrap();
            prop_assert_eq!(Packet::read(&mut &bytes[..]).unwrap(), packet);
            for end in 0..bytes.len() {
                prop_assert_eq!(Packet::read(&mut &bytes[..end]).unwrap_err().kind(), ErrorKind::UnexpectedEof);
            }
        }

        #[test]
        fn only_a_possible_length_is_believed(
            length in prop_oneof![any::<i32>(), -4..60], rest in vec(any::<u8>(), HEAD - 4..50)
        ) {
            let bytes = [&length.to_be_bytes()[..], &rest].concat();
            let fits = (HEAD as i32..=bytes.len() as i32).contains(&length);
            let read = Packet::read(&mut &bytes[..]).ok().map(|packet| HEAD + packet.data.len());
            prop_assert_eq!(read, fits.then_some(length as usize));
        }
    }
}
