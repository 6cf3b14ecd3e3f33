//! Reads and writes under `InputScope::Checked`. A replay does them again, and stops if they turn out differently.
//!
//! Only random bytes are served from the log. A call that may wait for another thread lets others run.

use wiretap_history::{Input, Source};

use super::{divergence, excused, is_observed, serial};
use crate::agent;
use crate::jvm::{Env, Field, Global, NativeCall, Object};
use crate::platform::{self, Device};

const STDIN: i32 = 0;
const STDOUT: i32 = 1;
const STDERR: i32 = 2;

/// The fields that lead from a stream to its file descriptor.
pub struct Descriptors {
    of_input: Field<Global>,
    of_output: Field<Global>,
    number: Field<i32>,
}

impl Descriptors {
    pub fn find(env: Env) -> Option<Descriptors> {
        let of_stream = |class| env.field(env.find_class(class)?, c"fd", c"Ljava/io/FileDescriptor;");
        Some(Descriptors {
            of_input: of_stream(c"java/io/FileInputStream")?,
            of_output: of_stream(c"java/io/FileOutputStream")?,
            number: env.field(env.find_class(c"java/io/FileDescriptor")?, c"fd", c"I")?,
        })
    }
}

/// The number in the `FileDescriptor` that `find` finds; `None` if this call is not to be logged.
fn descriptor<'e>(
    call: &NativeCall<'e>,
    find: impl FnOnce(&Descriptors) -> Option<Object<'e>>,
) -> Option<i32> {
    let fields = &agent().java.get().filter(|_| is_observed())?.descriptors;
    Some(fields.number.get(call.env, find(fields)?))
}

/// Standard input counts as a stream even when it is a file, since it may not be one in a replay.
fn device(descriptor: i32) -> Device {
    if descriptor == STDIN { Device::Stream } else { platform::device_of(descriptor) }
}

fn perform(call: &NativeCall, device: Device) -> i64 {
    if device == Device::Stream { may_block(call) } else { call.proceed() }
}

/// Where a call's data is.
#[derive(Clone, Copy)]
enum Data {
    /// In the array at this argument, from the offset that follows it.
    Array(usize),
    /// At the address at this argument.
    Native(usize),
    /// The result is the byte.
    Result,
}

impl Data {
    fn with<T>(self, call: &NativeCall, length: usize, work: impl FnOnce(&mut [u8]) -> T) -> Option<T> {
        match self {
            Data::Array(index) => {
                let start = usize::try_from(call.number(index + 1)).ok()?;
                call.env
                    .with_bytes(call.object(index)?, |bytes| bytes.get_mut(start..start + length).map(work))?
            }
            Data::Native(index) => call.with_buffer(index, length, work),
            Data::Result => None,
        }
    }

    fn checksum(self, call: &NativeCall, length: i64) -> i64 {
        let crc = usize::try_from(length)
            .ok()
            .and_then(|length| self.with(call, length, |bytes| crc32fast::hash(bytes)));
        i64::from(crc.unwrap_or(0) as i32) ^ length
    }
}

fn read(call: &NativeCall, device: Option<Device>, data: Data) -> i64 {
    let Some(device) = device else { return call.proceed() };
    let (env, inputs) = (call.env, &serial().inputs);
    let count = perform(call, device);
    if env.is_throwing() {
        inputs.insist(env, Source::ReadCheck, i64::MIN);
    } else if device != Device::Random {
        inputs.insist(env, Source::ReadCheck, data.checksum(call, count));
    } else {
        let bytes = data.with(call, count.max(0) as usize, |bytes| bytes.to_vec()).unwrap_or_default();
        return inputs.exchange(
            env,
            Input { source: Source::Entropy, value: count, bytes: &bytes },
            |input| {
                if input.bytes.len() != bytes.len() {
                    divergence::diverged(
                        env,
                        &format!("a read of {} random bytes", input.bytes.len()),
                        &bytes.len().to_string(),
                    );
                }
                data.with(call, bytes.len(), |bytes| bytes.copy_from_slice(input.bytes));
                input.value
            },
        );
    }
    count
}

fn stream_device(call: &NativeCall) -> Option<Device> {
    descriptor(call, |fields| fields.of_input.get(call.env, call.receiver())).map(device)
}

/// The device of a static method's first argument, a `FileDescriptor`.
fn channel_device(call: &NativeCall) -> Option<Device> {
    descriptor(call, |_| call.object(1)).map(device)
}

/// Wraps `FileInputStream.read0`.
pub fn stream_read_byte(call: &NativeCall) -> i64 {
    read(call, stream_device(call), Data::Result)
}

/// Wraps `FileInputStream.readBytes`.
pub fn stream_read(call: &NativeCall) -> i64 {
    read(call, stream_device(call), Data::Array(1))
}

/// Wraps `RandomAccessFile.read0`.
pub fn file_read_byte(call: &NativeCall) -> i64 {
    read(call, is_observed().then_some(Device::File), Data::Result)
}

/// Wraps `RandomAccessFile.readBytes`.
pub fn file_read(call: &NativeCall) -> i64 {
    read(call, is_observed().then_some(Device::File), Data::Array(1))
}

/// Wraps a channel's `read0` and `pread0`.
pub fn channel_read(call: &NativeCall) -> i64 {
    read(call, channel_device(call), Data::Native(2))
}

/// Wraps `SocketInputStream.socketRead0`.
pub fn socket_read(call: &NativeCall) -> i64 {
    read(call, channel_device(call), Data::Array(2))
}

/// Wraps a channel's writes, and its scattering read.
pub fn channel_transfer(call: &NativeCall) -> i64 {
    perform(call, channel_device(call).unwrap_or(Device::File))
}

/// Wraps `FileOutputStream`'s writes. Output is checked first, so a replay never prints what its recording did not.
pub fn stream_write(call: &NativeCall) -> i64 {
    match descriptor(call, |fields| fields.of_output.get(call.env, call.receiver())) {
        Some(STDOUT | STDERR) => {
            let written = if call.object(1).is_some() {
                Data::Array(1).checksum(call, call.number(3))
            } else {
                call.number(1)
            };
            serial().inputs.insist(call.env, Source::OutputCheck, written);
            excused(|| call.proceed())
        }
        other => perform(call, other.map_or(Device::File, device)),
    }
}

/// Wraps a question about a file whose answer is a number.
pub fn metadata(call: &NativeCall) -> i64 {
    let answer = call.proceed();
    serial().inputs.insist(call.env, Source::MetadataCheck, if call.env.is_throwing() { -1 } else { answer });
    answer
}

/// Wraps a call that may wait in the operating system.
pub fn may_block(call: &NativeCall) -> i64 {
    serial().scheduler.outside(call.env, || call.proceed())
}
