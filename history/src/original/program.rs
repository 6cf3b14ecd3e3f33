//! The name tables that give a history's ids their meaning.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::Error;

/// Room for as many instructions as an event can name.
const MOST_MEBIBYTES: u64 = 16 << 10;

/// The names of a program. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// `owner.name:descriptor` for each field.
    pub fields: NameTable,
    /// The same for each method.
    pub methods: NameTable,
    /// `method!offset` for each instruction. Older histories have two ids for some, so compare the names.
    pub instructions: NameTable,
}

impl Program {
    /// Reads the tables of an output folder.
    pub fn read(folder: &Path) -> Result<Program, Error> {
        let table = |name| NameTable::read(&folder.join(name));
        Ok(Program {
            fields: table("fields.txt")?,
            methods: table("methods.txt")?,
            instructions: table("instructions.txt")?,
        })
    }
}

/// A text file whose line numbers, counted from 0, are ids.
#[derive(Clone, Debug, Default)]
pub struct NameTable {
    text: String,
    lines: Vec<Range<usize>>,
}

impl NameTable {
    /// Reads UTF-8, or UTF-16 that has a byte order mark. Lines may end in CRLF.
    pub fn read(path: &Path) -> Result<NameTable, Error> {
        let text = wiretap_text::read(path, MOST_MEBIBYTES)
            .map_err(|error| Error { path: path.into(), problem: error.into() })?;
        let mut end = 0;
        let range = |line: &str| {
            let start = end;
            end += line.len();
            start..start + line.trim_end_matches(['\r', '\n']).len()
        };
        Ok(NameTable { lines: text.split_inclusive('\n').map(range).collect(), text })
    }

    /// An entry as the file spells it.
    pub fn spelling(&self, id: i32) -> Option<&str> {
        Some(&self.text[self.lines.get(usize::try_from(id).ok()?)?.clone()])
    }

    /// An entry in the JVM's spelling, without the quotes that older tables have around `<init>` and `<clinit>`.
    pub fn name(&self, id: i32) -> Option<Cow<'_, str>> {
        let spelling = self.spelling(id)?;
        Some(match spelling.contains(".\"<") {
            true => spelling.replacen(".\"<", ".<", 1).replacen(">\":", ">:", 1).into(),
            false => spelling.into(),
        })
    }

    /// Every entry as the file spells it, in order of id.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|line| &self.text[line.clone()])
    }
}
