//! Reads a call graph with an edge on each line: Doop's relations, and CSV with or without a heading.

use std::io::{BufRead, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use csv::{ByteRecord, Reader, ReaderBuilder};

use super::Graph;
use crate::export::csv::from_text;
use crate::export::doop::NO_CONTEXT;
use crate::member::normalised;

/// Descriptors hold semicolons and Soot's signatures commas, so the separator is the one that gives a layout.
/// The last leaves a line whole.
const SEPARATORS: [u8; 5] = [b'\t', b',', b';', b'|', 0];
/// How far down a heading is looked for.
const TITLE_LINES: usize = 20;

/// The names of the columns, the most telling first.
const CALLER: [&str; 5] = ["caller", "source", "src", "from", "method"];
const CALLEE: [&str; 5] = ["callee", "target", "tgt", "dst", "to"];
const OFFSET: [&str; 3] = ["offset", "pc", "bci"];

/// Which columns hold what. A list of methods has only callees.
#[derive(Clone, Copy)]
struct Layout {
    caller: Option<usize>,
    offset: Option<usize>,
    callee: usize,
    has_heading: bool,
}

pub fn read(mut text: impl BufRead) -> Result<Graph> {
    let mut top = Vec::new();
    for _ in 0..TITLE_LINES {
        text.read_until(b'\n', &mut top)?;
    }
    if top.trim_ascii().is_empty() && text.fill_buf()?.is_empty() {
        return Ok(Graph::default());
    }
    let found = SEPARATORS.into_iter().filter_map(|separator| {
        let mut rows = reader(&top[..], separator).into_byte_records().map_while(Result::ok).enumerate();
        rows.find_map(|(index, row)| Some((index, separator, Layout::of(&cells(&row))?)))
    });
    let (first, separator, layout) = found.min_by_key(|(index, ..)| *index).context(
        "it is neither JCG's JSON, nor Doop's edges, nor CSV with the columns 'caller' and 'callee'",
    )?;
    // Without a heading, nothing tells a title from a damaged row.
    let skipped = if layout.has_heading { first + 1 } else { 0 };

    let mut graph = Graph::default();
    let (mut rows, mut row) = (reader(Cursor::new(top).chain(text), separator), ByteRecord::new());
    for index in 0.. {
        if !rows.read_byte_record(&mut row)? {
            break;
        }
        let cells = cells(&row);
        let is_comment = cells.first().is_some_and(|cell| cell.starts_with('#'));
        if index >= skipped && !is_comment && cells.iter().any(|cell| !cell.is_empty()) {
            let line = row.position().map_or(0, |position| position.line());
            layout.add(&cells, &mut graph).with_context(|| format!("line {line}"))?;
        }
    }
    Ok(graph)
}

fn reader<R: Read>(text: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn cells(row: &ByteRecord) -> Vec<String> {
    row.iter().map(|cell| from_text(String::from_utf8_lossy(cell).trim()).to_owned()).collect()
}

impl Layout {
    /// The layout of a file that starts with this row.
    fn of(cells: &[String]) -> Option<Layout> {
        let column = |names: &[&str]| {
            names.iter().find_map(|name| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
        };
        match (column(&CALLER), column(&CALLEE)) {
            (caller @ Some(_), Some(callee)) => {
                return Some(Layout { caller, offset: column(&OFFSET), callee, has_heading: true });
            }
            (Some(0), None) if cells.len() == 1 => {
                return Some(Layout { caller: None, offset: None, callee: 0, has_heading: true });
            }
            _ => {}
        }
        let (caller, offset, callee) = match cells {
            [_] => (None, None, 0),
            [_, _] => (Some(0), None, 1),
            [_, _, _] => (Some(0), Some(1), 2),
            // Doop's CallGraphEdge has a context before each end.
            [_, _, _, _] => (Some(1), None, 3),
            [_, _, _, _, context] if context == NO_CONTEXT => (Some(0), None, 2),
            _ => return None,
        };
        // A line that was left whole may hold several methods.
        let is_whole = caller.is_some() || cells[0].matches('(').count() == 1;
        let layout = Layout { caller, offset, callee, has_heading: false };
        (is_whole && layout.add(cells, &mut Graph::default()).is_ok()).then_some(layout)
    }

    fn add(self, cells: &[String], graph: &mut Graph) -> Result<()> {
        let cell =
            |column: usize| cells.get(column).with_context(|| format!("column {} is missing", column + 1));
        let callee = graph.add_method(method(cell(self.callee)?)?);
        let offset = self.offset.map(cell).transpose()?.filter(|cell| !cell.is_empty());
        let offset = offset.map(|cell| whole_number(cell)).transpose()?;
        if let Some(caller) = self.caller.map(cell).transpose()?.filter(|caller| !is_root(caller)) {
            // Doop names an invocation after its method, as in `<A: void f()>/A.g/0`.
            let caller = caller.split_once(")>/").map_or(&**caller, |(start, _)| &caller[..start.len() + 2]);
            let caller = graph.add_method(method(caller)?);
            graph.add_call(caller, offset, callee);
        }
        Ok(())
    }
}

/// Whether a caller stands for the JVM, as `<boot>` and `<main-thread-init>/0` do.
fn is_root(caller: &str) -> bool {
    let first_word = caller.split(' ').next().unwrap_or_default();
    caller.is_empty() || caller.starts_with('<') && !first_word.ends_with(':')
}

fn method(cell: &str) -> Result<String> {
    let Some(method) = normalised(cell) else {
        bail!("{cell:.120?} is not a method, spelled as a/B.f:(I)V or <a.B: void f(int)>");
    };
    Ok(method)
}

/// pandas writes `3.0` in a column that has gaps.
fn whole_number(cell: &str) -> Result<i64> {
    let number = cell.strip_suffix(".0").unwrap_or(cell).parse();
    ensure!(number.is_ok(), "{cell:?} is not a bytecode offset");
    Ok(number?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const F: &str = "a/A.f:(ILa/A;)V";
    const G: &str = "a/A.g:()V";

    fn edges(text: &str) -> Result<Vec<(String, Option<u32>, String)>> {
        let graph = read(text.as_bytes())?;
        let names = graph.names();
        let calls = |caller| graph.calls_of(caller).map(move |(offset, callee)| (caller, offset, callee));
        let all = (0..names.len()).flat_map(calls);
        Ok(all.map(|(caller, offset, callee)| (names[caller].into(), offset, names[callee].into())).collect())
    }

    #[test]
    fn doops_relations_are_told_by_their_shape() {
        let (f, g) = ("<a.A: void f(int,a.A)>", "<a.A: void g()>");
        for text in [
            format!(
                "<<immutable-context>>\t<main-thread-init>/0\t[]\t{f}\n[{g}/new a.A/0]\t{f}/a.A.g/0\t[]\t{g}\n"
            ),
            format!("<register-finalize {g}/new a.A/0>\t{f}\n{f}/a.A.g/0\t{g}\n"),
            format!("{f}\t12\t{g}\t{NO_CONTEXT}\t{NO_CONTEXT}\n"),
        ] {
            assert_eq!(edges(&text).unwrap(), [(F.into(), None, G.into())], "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_refused_with_its_line() {
        let error = edges(&format!("caller,callee\n{F},{G}\n{F},a.A.g\n")).unwrap_err();
        assert!(format!("{error:#}").starts_with("line 3: \"a.A.g\" is not a method"), "{error:#}");
        assert!(edges(&format!("{F},g\n{F},{G}\n")).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_table_reads_alike_however_it_was_saved(
            separator in "[\t,;|]",
            end in "\r?\n(\r?\n)?",
            heading in proptest::sample::select(vec!["", "caller offset callee", "Method OFFSET Target"]),
            title in "(Edges\n)?",
            offset in 0..70_000u32,
        ) {
            let top = if heading.is_empty() { String::new() } else { title + &heading.replace(' ', &separator) };
            let text = format!("{top}{end}\"{F}\"{separator}{offset}{separator} {G}{end}");
            prop_assert_eq!(edges(&text).unwrap(), [(F.into(), Some(offset), G.into())]);
        }

        #[test]
        fn no_text_makes_it_panic(text in "(caller,callee\n)?([\t,;\"\n<>é1 ]|a.f:\\(\\)V|\\)>/){0,20}") {
            _ = edges(&text);
        }
    }
}
