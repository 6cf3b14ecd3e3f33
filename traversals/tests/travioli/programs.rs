//! Traces of made-up programs.

use std::collections::HashMap;
use std::fmt;

use fastrand::Rng;
use wiretap_traversals::Location;

use crate::LIBRARY;

/// How many locations each script has.
pub const LOCATIONS: i32 = 40;
const GLOBAL: u32 = 1;
const PARAMETER: u32 = 0;
const NAMES: u32 = 3;

pub type Cell = (u32, u32);

#[derive(Clone, Copy)]
pub enum Row {
    /// The letter, where, the receiver (for `G` and `P`), the cell, and the value, which is no object if 0.
    Access(char, Location, u32, Cell, u32),
    /// Where, which function, and its frame.
    Call(Location, Location, u32),
    End,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Row::Access(letter, Location(sid, iid), receiver, (object, name), value) => {
                let receiver = if "GP".contains(letter) { format!("{receiver},") } else { String::new() };
                let kind = if value == 0 { 'P' } else { 'O' };
                writeln!(f, "{letter},{sid},{iid},{receiver}{object},{name},{value},{kind}")
            }
            Row::Call(site, function, frame) => {
                writeln!(f, "C,{},{},{},{},9,{frame}", site.0, site.1, function.0, function.1)
            }
            Row::End => writeln!(f, "E,1,1,0,U"),
        }
    }
}

/// Runs accesses against a heap, so that reads give what was written.
#[derive(Default)]
struct Machine {
    rows: Vec<Row>,
    heap: HashMap<Cell, u32>,
    frames: Vec<u32>,
    last_id: u32,
}

impl Machine {
    fn fresh(&mut self) -> u32 {
        // Far enough apart for some to die while others live.
        self.last_id += 50;
        self.last_id
    }

    fn write(&mut self, letter: char, at: i32, cell: Cell, value: u32) {
        self.heap.insert(cell, value);
        self.rows.push(Row::Access(letter, Location(1, at), cell.0, cell, value));
    }

    fn read(&mut self, letter: char, at: i32, receiver: u32, cell: Cell) -> u32 {
        let value = self.heap.get(&cell).copied().unwrap_or(0);
        self.rows.push(Row::Access(letter, Location(1, at), receiver, cell, value));
        value
    }

    /// Calls `function`, which reads its parameter.
    fn call(&mut self, at: i32, function: Location, argument: u32) {
        let frame = self.fresh();
        self.frames.push(frame);
        self.rows.push(Row::Call(Location(1, at), function, frame));
        self.write('D', 4, (frame, PARAMETER), argument);
        self.read('R', 5, frame, (frame, PARAMETER));
    }

    fn end(&mut self) {
        self.rows.extend(self.frames.pop().map(|_| Row::End));
    }
}

/// Walks, rescans, writes, closures, prototypes and recursion over a small graph, with some calls left open.
pub fn random(seed: u64) -> Vec<Row> {
    let (mut rng, mut machine) = (Rng::with_seed(seed), Machine::default());
    let mut objects: Vec<_> = (0..rng.u32(3..12)).map(|_| machine.fresh()).collect();
    let any = |rng: &mut Rng, objects: &[u32]| objects[rng.usize(..objects.len())];
    for (&object, name) in objects.iter().flat_map(|object| (0..NAMES).map(move |name| (object, name))) {
        machine.write('P', 6, (object, name), if rng.u8(..4) == 0 { 0 } else { any(&mut rng, &objects) });
    }
    let mut held = objects[0];
    for _ in 0..rng.u32(20..150) {
        let (at, name, other) = (rng.i32(10..LOCATIONS), rng.u32(..NAMES), any(&mut rng, &objects));
        let frame =
            if rng.bool() || machine.frames.is_empty() { GLOBAL } else { any(&mut rng, &machine.frames) };
        match rng.u8(..16) {
            0..=2 => {
                let script = if rng.u8(..6) == 0 { LIBRARY } else { 1 };
                machine.call(rng.i32(7..10), Location(script, rng.i32(1..4)), held);
            }
            3..=5 => machine.end(),
            6 => machine.write('W', at, (frame, name), held),
            7 => held = machine.read('R', at, frame, (frame, name)),
            8 => machine.write('P', at, (held, name), other),
            9 => {
                objects.push(machine.fresh());
                machine.write('P', at, (machine.last_id, name), held);
            }
            10 => held = machine.read('G', at, held, (other, name)),
            11 | 12 => held = machine.read('G', at % 3 + 10, held, (held, name)),
            kind => {
                for _ in 0..rng.u8(1..5) {
                    (0..rng.u32(1..5)).fold(held, |node, index| match kind {
                        13 => machine.read('G', at, held, (held, index)),
                        _ => machine.read('G', at, node, (node, name)),
                    });
                }
            }
        }
        held = if held == 0 { other } else { held };
    }
    (rng.usize(..2)..machine.frames.len()).for_each(|_| machine.end());
    machine.rows
}

/// A recursion of a few functions over a list or a tree. Each function has a random body, of which it skips a step
/// now and then. Some runs are cut.
pub fn recursive(seed: u64) -> Vec<Row> {
    let (mut rng, mut machine) = (Rng::with_seed(seed), Machine::default());
    let mut objects: Vec<_> = (0..rng.u32(2..40)).map(|_| machine.fresh()).collect();
    let size = objects.len();
    for (index, &object) in objects.iter().enumerate() {
        for (name, target) in (0..).zip([index + 1, 2 * index + 2, rng.usize(..2 * size)]) {
            machine.write('P', 6, (object, name), objects.get(target).copied().unwrap_or(0));
        }
    }
    machine.write('W', 6, (GLOBAL, 0), objects[size / 2]);
    let step = |rng: &mut Rng| (rng.u8(..14), rng.i32(10..16), rng.u32(..NAMES));
    let bodies = Vec::from_iter(
        (0..rng.usize(1..4)).map(|_| Vec::from_iter((0..rng.u8(3..10)).map(|_| step(&mut rng)))),
    );
    let (skips, mut calls) = (rng.u8(..4), 40);
    // For each open call its function, its next step, its argument, and the object in hand.
    let mut stack = Vec::new();
    while calls > 0 || !stack.is_empty() {
        let Some((function, next, argument, held)) = stack.last_mut() else {
            machine.call(7, Location(1, 1), objects[0]);
            stack.push((0, 0, objects[0], objects[0]));
            calls -= 10;
            continue;
        };
        let Some(&(kind, at, name)) = bodies[*function as usize].get(*next) else {
            machine.end();
            stack.pop();
            continue;
        };
        *next += 1;
        let node = if *held == 0 { *argument } else { *held };
        match kind {
            _ if rng.u8(..12) < skips => {}
            0..=3 if calls > 0 => {
                let callee = (*function + name) % bodies.len() as u32;
                let child = if kind == 0 { node } else { machine.read('G', at, node, (node, name / 2)) };
                if child != 0 {
                    let script = if callee == 2 && seed.is_multiple_of(2) { LIBRARY } else { 1 };
                    machine.call(7 + at % 3, Location(script, 1 + callee as i32), child);
                    stack.push((callee, 0, child, child));
                    calls -= 1;
                }
            }
            4 | 5 => *held = machine.read('G', at, node, (node, name)),
            6 => *held = machine.read('R', at, GLOBAL, (GLOBAL, 0)),
            7 => *held = objects[rng.usize(..objects.len())],
            8 => {
                machine.write('P', rng.i32(16..LOCATIONS), (objects[rng.usize(..objects.len())], name), node)
            }
            9 => {
                *held = machine.fresh();
                objects.push(*held);
                machine.write('P', at, (*held, 0), node);
            }
            10 => (0..=name).for_each(|index| _ = machine.read('G', at, node, (node, index))),
            11 => _ = (0..=name).fold(node, |node, _| machine.read('G', at, node, (node, 0))),
            12 => machine.write('W', rng.i32(16..LOCATIONS), (GLOBAL, 0), node),
            _ => *held = 0,
        }
    }
    machine.rows.truncate(machine.rows.len().saturating_sub(if rng.bool() { 0 } else { rng.usize(..30) }));
    machine.rows
}

/// Each level is called from the next of the sites in `calls`, and runs the function that goes with it.
pub fn list_by_recursion(length: u32, calls: &[(i32, i32)]) -> Vec<Row> {
    let mut machine = Machine::default();
    let mut node = (0..length).fold(0, |rest, _| {
        let node = machine.fresh();
        machine.write('P', 6, (node, 1), rest);
        node
    });
    for &(site, function) in calls.iter().cycle().take(length as usize) {
        machine.call(site, Location(1, function), node);
        node = machine.read('G', 10, node, (node, 1));
    }
    (0..length).for_each(|_| machine.end());
    machine.rows
}

pub fn rescans(scans: u32, length: u32) -> Vec<Row> {
    let mut machine = Machine::default();
    let array = machine.fresh();
    (0..length).for_each(|index| machine.write('P', 6, (array, index), 0));
    machine.call(7, Location(1, 1), array);
    (0..scans * length).for_each(|read| _ = machine.read('G', 10, array, (array, read % length)));
    machine.end();
    machine.rows
}
