//! RAPID's text format, with an event a line: `thread|operation(operand)|location`.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::rapid::Reading;
use super::tidy::Operation;

const LONGEST_LINE: usize = 1 << 16;
const SHAPE: &str = "expected thread|operation(operand)|location";

pub(super) fn read(source: impl Read, reading: &mut Reading) -> Result<()> {
    let mut source = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(source);
    let (mut buffer, mut line) = (Vec::new(), 1);
    loop {
        let is_over = source.by_ref().take(LONGEST_LINE as u64).read_to_end(&mut buffer)? == 0;
        if is_over {
            buffer.push(b'\n');
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer) {
            event(&buffer[start..], end - start, line, reading).with_context(|| format!("line {line}"))?;
            (start, line) = (end + 1, line + 1);
        }
        buffer.drain(..start);
        ensure!(buffer.len() <= LONGEST_LINE, "line {line} is longer than {LONGEST_LINE} bytes");
        if is_over {
            return Ok(());
        }
    }
}

/// Reads the line that is the first `length` bytes of `text`.
#[inline]
fn event(text: &[u8], length: usize, number: u64, reading: &mut Reading) -> Result<()> {
    let line = text[..length].trim_ascii_end();
    if line.is_empty() {
        return Ok(());
    }
    let indent = line.len() - line.trim_ascii_start().len();
    let (text, line) = (&text[indent..], &line[indent..]);
    let first_bar = line.iter().position(|&byte| byte == b'|').filter(|&bar| bar > 0).context(SHAPE)?;
    let last_bar =
        line.iter().rposition(|&byte| byte == b'|').filter(|&bar| bar > first_bar).context(SHAPE)?;
    let (middle, location) = (&line[first_bar + 1..last_bar], location(&line[last_bar + 1..])?);
    let word = &middle[..middle.iter().position(|&byte| byte == b'(').unwrap_or(middle.len())];
    let operation = match word {
        b"r" => Operation::Read,
        b"w" => Operation::Write,
        b"acq" => Operation::Acquire,
        b"rel" => Operation::Release,
        b"req" => Operation::Request,
        b"wait" if middle != word => Operation::Wait,
        b"fork" => Operation::Fork,
        b"join" => Operation::Join,
        b"begin" | b"end" | b"branch" | b"wait" | b"notify" | b"notifyall" | b"notifyAll" => return Ok(()),
        _ => bail!("`{}` is no operation of the STD format", String::from_utf8_lossy(word)),
    };
    ensure!(middle.len() > word.len() + 2 && middle.ends_with(b")"), SHAPE);
    let (operand, length) = (&text[first_bar + word.len() + 2..], middle.len() - word.len() - 2);
    let thread = reading.threads.number(text, first_bar);
    let operand = match operation {
        Operation::Read | Operation::Write => reading.variables.number(operand, length),
        Operation::Fork | Operation::Join => other_thread(&line[..first_bar], &operand[..length], reading),
        _ => reading.locks.number(operand, length),
    };
    reading.tidy.add(thread, operation, operand, location, number)
}

#[inline]
fn location(text: &[u8]) -> Result<u32> {
    let (is_negative, digits) = text.strip_prefix(b"-").map_or((false, text), |digits| (true, digits));
    let add = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    let size = if (1..=18).contains(&digits.len()) { digits.iter().try_fold(0, add) } else { None };
    let number = size.and_then(|size| i32::try_from(if is_negative { -size } else { size }).ok());
    number.map(i32::cast_unsigned).context("the location is not a 32-bit decimal number")
}

/// In some traces, `T1|fork(2)|0` starts `T2`.
fn other_thread(own: &[u8], other: &[u8], reading: &mut Reading) -> u32 {
    let lacks_prefix = own.starts_with(b"T")
        && other.iter().all(u8::is_ascii_digit)
        && reading.threads.find(other).is_none();
    let name = [&b"T"[..usize::from(lacks_prefix)], other].concat();
    reading.threads.number(&name, name.len())
}
