//! How a stop reaches the debugger.
//!
//! The JDWP agent suspends the program only for an event that was requested. So the proxy requests throws of
//! `Class` objects, which no program can make, and Wiretap's agent reports one at the stop. The debugger gets it
//! as a step with the request id 0, which marks an event that it did not ask for. Such a breakpoint would crash
//! the event handler of `jdb`.

use std::collections::VecDeque;
use std::io::{Read, Write};

use anyhow::{Context, Result};

use super::packet::{Command, Packet};

const CLASSES_BY_SIGNATURE: Command = [1, 2];
const SET_EVENT_REQUEST: Command = [15, 1];
const EVENTS: Command = [64, 100];

const STEP: u8 = 1;
const EXCEPTION: u8 = 4;
const SUSPEND_ALL: u8 = 2;
const EXCEPTION_ONLY: u8 = 8;
const ONE: [u8; 4] = 1u32.to_be_bytes();

/// Sizes in a 64-bit HotSpot, the only JVM that replays.
const ID: usize = 8;
const LOCATION: usize = 1 + ID + ID + 8;
/// Kind, request, thread, location, tagged exception and catch location.
const EXCEPTION_EVENT: usize = 1 + 4 + ID + LOCATION + 1 + ID + LOCATION;

/// The proxy's own request.
#[derive(Clone, Copy)]
pub struct StopRequest([u8; 4]);

impl StopRequest {
    /// Makes the request, before a debugger is there. Events that come meanwhile are kept in `events`.
    pub fn make(jvm: &mut (impl Read + Write), events: &mut VecDeque<Packet>) -> Result<StopRequest> {
        let mut ask = |command, data: &[&[u8]]| -> Result<Vec<u8>> {
            Packet::new(0, command, data.concat()).write(jvm)?;
            loop {
                match Packet::read(jvm)? {
                    reply if reply.is_reply_to(0) => return Ok(reply.data),
                    event => events.push_back(event),
                }
            }
        };
        let signature = b"Ljava/lang/Class;";
        let classes = ask(CLASSES_BY_SIGNATURE, &[&(signature.len() as u32).to_be_bytes(), signature])?;
        // After the count of classes and the first one's tag.
        let class = classes.get(5..5 + ID).context("the JVM does not know java.lang.Class")?;
        let caught_or_not = [1, 1];
        let id = ask(
            SET_EVENT_REQUEST,
            &[&[EXCEPTION, SUSPEND_ALL], &ONE, &[EXCEPTION_ONLY], class, &caught_or_not],
        )?;
        Ok(StopRequest(id.try_into().ok().context("the JVM refused to report the stop")?))
    }

    /// The step that stands for `packet`, if that is the stop. Requests for all exceptions match it too.
    pub fn as_step(self, packet: &Packet) -> Option<Packet> {
        // After the suspend policy and the count.
        let (events, _) = packet.data.get(5..).filter(|_| packet.command() == Some(EVENTS))?.as_chunks();
        let stop: &[u8; EXCEPTION_EVENT] =
            events.iter().take_while(|event| event[0] == EXCEPTION).find(|event| event[1..5] == self.0)?;
        let thread_and_location = &stop[5..5 + ID + LOCATION];
        let data = [&[SUSPEND_ALL][..], &ONE, &[STEP], &[0; 4], thread_and_location].concat();
        Some(Packet::new(packet.id, EVENTS, data))
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::debug::packet::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_the_stop_becomes_a_step(requests in vec(1..5u8, 0..4), lost in 0..3usize) {
            let mut data = vec![SUSPEND_ALL, 0, 0, 0, requests.len() as u8];
            for &request in &requests {
                data.extend([EXCEPTION, 0, 0, 0, request].into_iter().chain([request; EXCEPTION_EVENT - 5]));
            }
            data.truncate(data.len() - lost);
            let whole = &requests[..requests.len().saturating_sub(lost.min(1))];
            let expected = [&[SUSPEND_ALL, 0, 0, 0, 1, STEP, 0, 0, 0, 0][..], &[3; ID + LOCATION]].concat();

            let stop = StopRequest([0, 0, 0, 3]);
            let found = stop.as_step(&Packet::new(7, EVENTS, data.clone()));
            prop_assert_eq!(found, whole.contains(&3).then(|| Packet::new(7, EVENTS, expected)));
            prop_assert_eq!(stop.as_step(&Packet::new(7, SET_EVENT_REQUEST, data)), None);
        }
    }
}
