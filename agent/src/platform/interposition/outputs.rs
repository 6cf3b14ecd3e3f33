//! Copies what a call leaves in memory to a tape, or from one.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::mem::offset_of;
use std::{ptr, slice};

use super::call::{Call, Outcome, first_bytes};
use super::function::{Output, Structure};

/// Takes values in a recording, and gives them back in a replay.
pub trait Tape {
    fn is_playing(&self) -> bool;
    /// Takes or fills all of `buffer`.
    fn bytes(&mut self, buffer: &mut [u8]);
    /// Takes or gives bytes whose length is not known in advance.
    fn vector(&mut self, real: Vec<u8>) -> Vec<u8>;
}

const POINTER: usize = size_of::<usize>();

thread_local! {
    /// What a replayed call's pointers lead to. Like the C library's own, it lasts until the next such call.
    static RESULTS: RefCell<Vec<Box<[u64]>>> = const { RefCell::new(Vec::new()) };
}

fn memory<'m>(address: usize, length: usize) -> &'m mut [u8] {
    // SAFETY: every address and length here follows from a function's description and the arguments of its call.
    if address == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(address as *mut u8, length) } }
}

fn read<T: Copy>(address: usize) -> T {
    // SAFETY: as for `memory`.
    unsafe { (address as *const T).read_unaligned() }
}

fn write<T>(address: usize, value: T) {
    // SAFETY: as for `memory`.
    unsafe { (address as *mut T).write_unaligned(value) }
}

/// A copy of `bytes` in `RESULTS`, followed by zeros.
fn lend(bytes: &[u8]) -> usize {
    let mut copy = vec![0u64; bytes.len() / 8 + 1].into_boxed_slice();
    let address = copy.as_mut_ptr() as usize;
    RESULTS.with_borrow_mut(|results| results.push(copy));
    memory(address, bytes.len()).copy_from_slice(bytes);
    address
}

/// Passes the C string at `address` through the tape, with its NUL. A replay does not follow `address`.
fn text(tape: &mut dyn Tape, address: usize) -> Vec<u8> {
    let real = match address {
        _ if tape.is_playing() => Vec::new(),
        0 => vec![0],
        // SAFETY: as for `memory`.
        _ => unsafe { CStr::from_ptr(address as *const c_char) }.to_bytes_with_nul().to_vec(),
    };
    tape.vector(real)
}

fn text_in_place(tape: &mut dyn Tape, address: usize) {
    let text = text(tape, address);
    memory(address, text.len()).copy_from_slice(&text);
}

fn flag(tape: &mut dyn Tape, real: bool) -> bool {
    let mut byte = [u8::from(real)];
    tape.bytes(&mut byte);
    byte[0] != 0
}

impl Call<'_> {
    pub(super) fn measured_capacity(&self) -> usize {
        let measured = self.function.gives.iter().find_map(|output| match *output {
            Output::Measured(at) if self.words[at] != 0 && self.words[at + 1] != 0 => {
                Some(self.words[at + 1])
            }
            _ => None,
        });
        measured.map_or(0, |length| read::<u32>(length) as usize)
    }

    /// Passes what a call left in memory through the tape, if it succeeded. Returns the outcome for its caller.
    pub fn pass_outputs(&self, mut outcome: Outcome, tape: &mut dyn Tape) -> Outcome {
        if self.has_succeeded(outcome) {
            for &output in self.function.gives {
                if let Some(address) = self.pass(output, outcome.value as usize, tape) {
                    outcome.value = address as i64;
                }
            }
        }
        outcome
    }

    /// Returns the result, if it is a pointer.
    fn pass(&self, output: Output, result: usize, tape: &mut dyn Tape) -> Option<usize> {
        let word = |index: usize| self.words[index];
        match output {
            Output::Filled(data) => {
                first_bytes(self.pieces(data), result).for_each(|piece| tape.bytes(piece))
            }
            Output::Fixed(at, size) => tape.bytes(memory(word(at), size)),
            Output::Items(at, size) => tape.bytes(memory(word(at), result * size)),
            Output::Array(at, size) => tape.bytes(memory(word(at), self.int(at + 1) as usize * size)),
            Output::Measured(_) if self.capacity == 0 => {}
            Output::Measured(at) => {
                tape.bytes(memory(word(at + 1), size_of::<u32>()));
                tape.bytes(memory(word(at), self.capacity.min(read::<u32>(word(at + 1)) as usize)));
            }
            Output::Text(at) => text_in_place(tape, word(at)),
            Output::ReturnedText(at) => {
                text_in_place(tape, word(at));
                return Some(word(at));
            }
            Output::Returned(structure) => {
                let address = if tape.is_playing() { structure.room() } else { result };
                structure.pass(address, tape);
                return Some(address);
            }
            Output::Found(at, found, structure) => {
                let is_found = flag(tape, read::<usize>(word(found)) != 0);
                if tape.is_playing() {
                    RESULTS.take();
                    write(word(found), if is_found { word(at) } else { 0 });
                }
                if is_found {
                    structure.pass(word(at), tape);
                }
            }
            Output::Addresses(at) => pass_addresses(word(at), tape),
            Output::Residence => tape.bytes(memory(word(2), word(1).div_ceil(super::page_size()))),
            Output::FileControl if self.detail() == libc::F_GETLK => {
                tape.bytes(memory(word(2), size_of::<libc::flock>()));
            }
            Output::FileControl => {}
            Output::DeviceControl => pass_device_control(self.detail() as u32, word(2), tape),
        }
        None
    }
}

impl Structure {
    fn room(self) -> usize {
        RESULTS.take();
        lend(&[0; size_of::<libc::dirent>()])
    }

    /// Only the members that the JDK reads go on the tape.
    fn pass(self, address: usize, tape: &mut dyn Tape) {
        use libc::{dirent, group, passwd};
        let (ids, texts): (_, &[usize]) = match self {
            Structure::DirectoryEntry => return text_in_place(tape, address + offset_of!(dirent, d_name)),
            Structure::User => {
                (offset_of!(passwd, pw_uid), &[offset_of!(passwd, pw_name), offset_of!(passwd, pw_dir)])
            }
            Structure::Group => (offset_of!(group, gr_gid), &[offset_of!(group, gr_name)]),
        };
        tape.bytes(memory(address + ids, size_of::<u32>()));
        for member in texts.iter().map(|offset| address + offset) {
            let text = text(tape, read(member));
            if tape.is_playing() {
                write(member, lend(&text));
            }
        }
    }
}

/// `link` is where the pointer to the list goes. A replay's list is in `RESULTS`, and is not to be freed.
fn pass_addresses(mut link: usize, tape: &mut dyn Tape) {
    use libc::addrinfo;
    if tape.is_playing() {
        RESULTS.take();
    }
    while flag(tape, read::<usize>(link) != 0) {
        if tape.is_playing() {
            write(link, lend(&[0; size_of::<addrinfo>()]));
        }
        let entry: usize = read(link);
        let length = entry + offset_of!(addrinfo, ai_addrlen);
        tape.bytes(memory(entry, length + size_of::<u32>() - entry));
        let (address, name) =
            (entry + offset_of!(addrinfo, ai_addr), entry + offset_of!(addrinfo, ai_canonname));
        let (length, name_text) = (read::<u32>(length) as usize, text(tape, read(name)));
        if tape.is_playing() {
            write(address, lend(&vec![0; length]));
            write(name, lend(&name_text));
        }
        tape.bytes(memory(read(address), length));
        link = entry + offset_of!(addrinfo, ai_next);
    }
    write(link, ptr::null::<addrinfo>());
}

fn pass_device_control(request: u32, argument: usize, tape: &mut dyn Tape) {
    // From the kernel's `ioctls.h`, `sockios.h` and `fs.h`.
    const TIOCGWINSZ: u32 = 0x5413;
    const FIONREAD: u32 = 0x541b;
    const SIOCGIFCONF: u32 = 0x8912;
    const INTERFACE_REQUESTS: std::ops::Range<u32> = 0x8910..0x8950;
    const BLKGETSIZE64: u32 = 0x8008_1272;
    let size = match request {
        FIONREAD | SIOCGIFCONF => size_of::<i32>(),
        TIOCGWINSZ | BLKGETSIZE64 => 8,
        _ if INTERFACE_REQUESTS.contains(&request) => size_of::<libc::ifreq>(),
        _ => 0,
    };
    tape.bytes(memory(argument, size));
    if request == SIOCGIFCONF {
        tape.bytes(memory(read(argument + POINTER), read::<i32>(argument) as usize));
    }
}
