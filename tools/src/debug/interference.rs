//! The JDWP commands that can change a replay.

use super::packet::Command;

/// What the user must know once a debugger has sent this command.
pub fn warning(command: Command) -> Option<&'static str> {
    Some(match command {
        // InvokeMethod of classes, interfaces and objects, and NewInstance.
        [3, 3] | [5, 1] | [9, 6] | [3, 4] => {
            "the debugger runs code in the program; if that changes anything, what follows is not the recorded run"
        }
        // SetValues of classes, objects, arrays and frames.
        [3, 2] | [9, 3] | [13, 3] | [16, 2] => {
            "the debugger sets a value, so what follows is not the recorded run"
        }
        // PopFrames and ForceEarlyReturn.
        [16, 4] | [11, 14] => "the debugger drops a frame, so what follows is not the recorded run",
        // Stop and Interrupt.
        [11, 10] | [11, 11] => {
            "the debugger stops or interrupts a thread, so what follows is not the recorded run"
        }
        [1, 18] => "the debugger redefines a class, so what follows is not the recorded run",
        // InstanceCounts, Instances and ReferringObjects.
        [1, 21] | [2, 16] | [9, 10] => {
            "the debugger searches the heap, which may give the objects that it finds other identity hashes"
        }
        _ => return None,
    })
}
