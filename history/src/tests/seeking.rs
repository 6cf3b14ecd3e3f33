//! Checkpoints, and reading from them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::run::{Run, Scratch, blocks_of, for_each_batch, read_events};
use super::strategies::seeded;
use crate::format::block::BlockType;
use crate::*;

/// [`Checkpoint::advance`] without its short cuts.
fn plainly_after(events: &[(ThreadId, Event)], names: &Names) -> Checkpoint {
    let mut checkpoint = Checkpoint::default();
    for (thread, event) in events {
        checkpoint.position.advance(event);
        checkpoint.events_before += u64::from(event.kind() != Kind::Point);
        checkpoint.threads.entry(*thread).or_default().apply(event, names);
        if event.kind() == Kind::End {
            checkpoint.threads.remove(thread);
        }
    }
    checkpoint
}

fn on(object: ObjectId, kind: Kind, site: SiteId) -> Event {
    Event { object, ..Event::new(kind, site) }
}

/// Frames that open and close in order, among a few exceptions and strays. Each move is a percentile and an id.
fn mostly_nested(moves: &[(u32, u32)]) -> Vec<Event> {
    let mut closers = Vec::new();
    let event = |&(percentile, id): &(u32, u32)| {
        let (opener, closer) = match percentile {
            0..22 => (Kind::Enter, Kind::Exit),
            22..44 => (Kind::Call, Kind::Return),
            44..90 => return closers.pop().unwrap_or_default(),
            90..96 => return Event::new(Kind::Branch, id),
            _ => {
                return Event::new(
                    [Kind::Unwind, Kind::Catch, Kind::Exit, Kind::Return][percentile as usize % 4],
                    id,
                );
            }
        };
        closers.push(Event::new(closer, id));
        Event::new(opener, id)
    };
    moves.iter().map(event).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn batches_advance_as_single_events_do(runs in vec((0..2u32, vec((
        prop_oneof![
            8 => select(&[Kind::Enter, Kind::Enter, Kind::Exit, Kind::Call, Kind::Return][..]),
            1 => select(Kind::ALL),
        ],
        0..2u32,
    ), 0..600)), 0..3)) {
        let names = Run::sample().names();
        let run = |(thread, events): (_, Vec<_>)| {
            events.into_iter().map(move |(kind, id): (_, u32)| (thread, on(id.into(), kind, id)))
        };
        let events: Vec<_> = runs.into_iter().flat_map(run).collect();
        let mut checkpoint = Checkpoint::default();
        for_each_batch(&events, |batch| checkpoint.advance(batch, &names));
        prop_assert_eq!(checkpoint, plainly_after(&events, &names));
    }

    #[test]
    fn stacks_follow_many_events_as_they_follow_one(moves in vec((0..100u32, 0..2u32), 0..5000)) {
        let (events, names) = (mostly_nested(&moves), Run::sample().names());
        let (mut plain, mut plain_calls) = (CallStack::default(), Vec::new());
        for (index, event) in events.iter().enumerate() {
            plain.apply(event, &names, |site| plain_calls.push((index, site)));
        }
        let (mut bulk, mut bulk_calls) = (CallStack::default(), Vec::new());
        crate::CallFollower::default().apply_all(&mut bulk, &events, &names, |index, site| bulk_calls.push((index, site)));
        prop_assert_eq!((&bulk, bulk_calls), (&plain, plain_calls));

        let mut checkpoint = Checkpoint::default();
        checkpoint.advance(Batch { thread: 0, events: &events }, &names);
        prop_assert_eq!(checkpoint.threads.remove(&0).unwrap_or_default().stack, plain);
    }
}

#[test]
fn a_batch_may_open_any_number_of_frames() {
    let mut checkpoint = Checkpoint::default();
    checkpoint.advance(Batch { thread: 0, events: &[Event::new(Kind::Enter, 1); 1000] }, &Names::default());
    assert_eq!(checkpoint.threads[&0].stack.frames, [Frame::Method(1); 1000]);
}

#[test]
fn waiting_gives_up_every_level_of_one_monitor() {
    let mut thread = ThreadState::default();
    let mut held_after = |events: &[Event]| {
        events.iter().for_each(|event| thread.apply(event, &Names::default()));
        thread.held().map(|entry| (entry.object, entry.site)).collect::<Vec<_>>()
    };
    let all = [(7, 1), (8, 2), (7, 3)];
    assert_eq!(held_after(&all.map(|(object, site)| on(object, Kind::Acquire, site))), all);
    assert_eq!(held_after(&[on(7, Kind::Wait, 0)]), [(8, 2)]);
    assert_eq!(held_after(&[on(7, Kind::Wake, 0)]), all);
    assert_eq!(held_after(&[on(7, Kind::Release, 4), on(9, Kind::Release, 5)]), all[..2]);
}

/// Each of `threads` goes `depth` frames deep and waits; then the last one loops.
fn deep_then_long(threads: u32, depth: u32, turns: usize) -> Run {
    let descend = |thread| {
        let frames = (0..depth).flat_map(|id| [Event::new(Kind::Enter, id), Event::new(Kind::Call, id)]);
        frames.chain([on(5, Kind::Acquire, 1), on(5, Kind::Wait, 0)]).map(move |event| (thread, event))
    };
    let turn =
        [Kind::Point, Kind::Enter, Kind::Branch, Kind::Exit].map(|kind| (threads, Event::new(kind, 0)));
    Run { events: (0..threads).flat_map(descend).chain(turn.repeat(turns)).collect(), ..Run::default() }
}

#[test]
fn reading_starts_at_the_nearest_checkpoint() {
    let run = deep_then_long(2, 2, 8000);
    let bytes = run.finished(1001).bytes();
    let stored = blocks_of(&bytes, BlockType::CHECKPOINT).into_iter().map(|(_, head)| head.label.position);
    let positions: Vec<Position> = [Position::default()].into_iter().chain(stored).collect();
    assert!(positions.len() > 3);

    for scratch in [&bytes[..], &bytes[..bytes.len() - 1]].map(Scratch::holding) {
        let history = scratch.open().unwrap();
        for (number, &position) in positions.iter().enumerate() {
            let (checkpoint, reader) = history.events_from(position).unwrap();
            let rest = read_events(reader).unwrap();
            let before = run.events.strip_suffix(&rest[..]).expect("the rest of the events");
            assert_eq!(checkpoint.position, position);
            assert_eq!(checkpoint, plainly_after(before, &Names::default()));

            let next_point = positions.get(number + 1).map_or(u64::MAX, |next| next.point);
            let just_before_next = Position { point: next_point - 1, ordinal: u64::MAX };
            assert_eq!(history.events_from(just_before_next).unwrap().0, checkpoint);
        }
    }
}

#[test]
fn large_checkpoints_are_rare() {
    let bytes = deep_then_long(1000, 5, 10_000).finished(1000).bytes();
    assert_eq!(blocks_of(&bytes, BlockType::CHECKPOINT), []);
}
