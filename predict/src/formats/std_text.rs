//! RAPID's text format, with an event a line: `thread|operation(operand)|location`.

use std::hint::select_unpredictable;
use std::io::Read;
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result, bail, ensure};

use super::rapid::Reading;
use super::tidy::Operation;

const LONGEST_LINE: usize = 1 << 16;
const PAGES_AHEAD: usize = 4;
const SHAPE: &str = "expected thread|operation(operand)|location";

/// Some whole lines, and where their parts are.
struct Page {
    text: Vec<u8>,
    first_line: u64,
    lines: Vec<Line>,
}

struct Line {
    /// Counted from the page's first.
    number: u32,
    thread: Span,
    operation: Operation,
    operand: Span,
    location: u32,
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    length: u32,
}

/// Splits lines on a second thread, which takes about as long as it does to number their names.
pub(super) fn read(source: impl Read + Send, reading: &mut Reading) -> Result<()> {
    thread::scope(|scope| {
        let (sender, pages) = mpsc::sync_channel(PAGES_AHEAD);
        let splitter = scope.spawn(move || split(source, |page| sender.send(page).is_ok()));
        for Page { text, first_line, lines } in pages {
            for line in &lines {
                let number = first_line + u64::from(line.number);
                line.add(&text, number, reading).with_context(|| format!("line {number}"))?;
            }
        }
        splitter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Gives `take` each page until it returns false.
fn split(source: impl Read, take: impl Fn(Page) -> bool) -> Result<()> {
    let mut source = wiretap_text::decode(source);
    let (mut rest, mut first_line) = (Vec::new(), 1);
    loop {
        ensure!(rest.len() <= LONGEST_LINE, "line {first_line} is longer than {LONGEST_LINE} bytes");
        let mut text = rest;
        text.reserve(LONGEST_LINE);
        let is_over = source.by_ref().take(LONGEST_LINE as u64).read_to_end(&mut text)? == 0;
        text.extend(is_over.then_some(b'\n'));
        let (mut lines, mut start, mut number) = (Vec::with_capacity(text.len() / 12), 0, 0);
        let outcome = memchr::memchr_iter(b'\n', &text).try_for_each(|end| {
            lines.extend(Line::split(&text, start, end, number)?);
            (start, number) = (end + 1, number + 1);
            anyhow::Ok(())
        });
        rest = text[start..].to_vec();
        let is_wanted = take(Page { text, first_line, lines });
        first_line += u64::from(number);
        if is_over || !is_wanted || outcome.is_err() {
            return outcome.with_context(|| format!("line {first_line}"));
        }
    }
}

impl Line {
    /// `None` for a line that is blank, or of no use to prediction.
    #[inline]
    fn split(text: &[u8], mut start: usize, mut end: usize, number: u32) -> Result<Option<Line>> {
        if !matches!(text[start..end], [(b'!'..), .., (b'!'..)]) {
            start = end - text[start..end].trim_ascii_start().len();
            end = start + text[start..end].trim_ascii_end().len();
            if start == end {
                return Ok(None);
            }
        }
        let first_bar = start + bar(&text[start..]);
        let last_bar = first_bar + 1 + bar(text.get(first_bar + 1..).unwrap_or_default());
        ensure!(first_bar > start && last_bar < end, SHAPE);
        let Some(location) = location(&text[last_bar + 1..end]) else {
            ensure!(!text[start..end].contains(&b'\r'), "it ends in a lone CR; lines must end in LF or CRLF");
            bail!("the location is not a 32-bit decimal number");
        };
        let Some((operation, skipped)) = operation(&text[first_bar + 1..last_bar])? else { return Ok(None) };
        let operand = first_bar + 1 + skipped;
        ensure!(operand + 1 < last_bar && text[last_bar - 1] == b')', SHAPE);
        let span = |start: usize, end: usize| Span { start: start as u32, length: (end - start) as u32 };
        Ok(Some(Line {
            number,
            thread: span(start, first_bar),
            operation,
            operand: span(operand, last_bar - 1),
            location,
        }))
    }

    #[inline]
    fn add(&self, text: &[u8], number: u64, reading: &mut Reading) -> Result<()> {
        let [(own, own_length), (name, length)] =
            [self.thread, self.operand].map(|span| (&text[span.start as usize..], span.length as usize));
        let thread = reading.threads.number(own, own_length);
        let operand = match self.operation {
            Operation::Read | Operation::Write => reading.variables.number(name, length),
            Operation::Fork | Operation::Join => other_thread(&own[..own_length], &name[..length], reading),
            _ => reading.locks.number(name, length),
        };
        reading.tidy.add(thread, self.operation, operand, self.location, number)
    }
}

/// The index of the first bar, or else the length. It tests 16 bytes at once, which is as far as most bars are.
#[inline]
fn bar(text: &[u8]) -> usize {
    const ONES: u128 = u128::MAX / 0xff;
    let bars = text.first_chunk().map_or(0, |&bytes| {
        let others = u128::from_le_bytes(bytes) ^ (ONES * u128::from(b'|'));
        others.wrapping_sub(ONES) & !others & (ONES << 7)
    });
    if bars == 0 {
        memchr::memchr(b'|', text).unwrap_or(text.len())
    } else {
        bars.trailing_zeros() as usize / 8
    }
}

/// The operation and where its operand starts, unless it is one that prediction has no use for.
#[inline]
fn operation(text: &[u8]) -> Result<Option<(Operation, usize)>> {
    if let [first, b'(', ..] = *text
        && (first == b'r') | (first == b'w')
    {
        return Ok(Some((select_unpredictable(first == b'r', Operation::Read, Operation::Write), 2)));
    }
    let word = &text[..text.iter().position(|&byte| byte == b'(').unwrap_or(text.len())];
    let operation = match word {
        b"acq" => Operation::Acquire,
        b"rel" => Operation::Release,
        b"req" => Operation::Request,
        b"wait" if text != word => Operation::Wait,
        b"fork" => Operation::Fork,
        b"join" => Operation::Join,
        b"begin" | b"end" | b"branch" | b"wait" | b"notify" | b"notifyall" | b"notifyAll" => return Ok(None),
        b"r" | b"w" => bail!(SHAPE),
        _ => bail!("`{}` is no operation of the STD format", String::from_utf8_lossy(word)),
    };
    Ok(Some((operation, word.len() + 1)))
}

#[inline]
fn location(text: &[u8]) -> Option<u32> {
    let (is_negative, digits) = text.strip_prefix(b"-").map_or((false, text), |digits| (true, digits));
    let add = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    let size = (1..=18).contains(&digits.len()).then(|| digits.iter().try_fold(0, add))??;
    i32::try_from(if is_negative { -size } else { size }).ok().map(i32::cast_unsigned)
}

/// In some traces, `T1|fork(2)|0` starts `T2`.
fn other_thread(own: &[u8], other: &[u8], reading: &mut Reading) -> u32 {
    let lacks_prefix = own.starts_with(b"T")
        && other.iter().all(u8::is_ascii_digit)
        && reading.threads.find(other).is_none();
    let name = [&b"T"[..usize::from(lacks_prefix)], other].concat();
    reading.threads.number(&name, name.len())
}
