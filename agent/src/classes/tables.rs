//! The text tables of the output folder. An entry's id is its line number, counted from 0.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use wiretap_history::Class;
use wiretap_recorders::Folder;
use wiretap_recorders::rows::{ClassSource, Row};

use super::catalog::Extras;

/// Appends one class's lines.
type Lines = fn(&Class, &Extras, &mut String);

/// Users can choose other places for the first four.
const TABLES: [(&str, Lines); 6] = [
    ("classes.txt", |class, _, out| {
        out.extend(class.traced.then_some([class.name(), "\n"]).into_iter().flatten())
    }),
    ("methods.txt", |class, _, out| members(class, &class.methods, out)),
    ("fields.txt", |class, _, out| members(class, &class.fields, out)),
    ("instructions.txt", |class, _, out| instructions(class, out)),
    ("signatures.txt", |_, extras, out| out.push_str(&extras.signatures)),
    (ClassSource::FILE, |class, extras, out| {
        out.extend(
            extras.source.clone().map(|source| ClassSource { class: class.name().into(), source }.to_line()),
        );
    }),
];

const BUFFER_BYTES: usize = 1 << 16;

pub struct Tables {
    files: Vec<(File, Lines)>,
    text: String,
}

impl Tables {
    pub fn create(folder: &Folder, chosen: &[Option<PathBuf>; 4]) -> io::Result<Tables> {
        let mut files = Vec::new();
        for (index, (name, lines)) in TABLES.into_iter().enumerate() {
            let mut file = folder.create_or(name, chosen.get(index).and_then(Option::as_deref))?;
            if name == ClassSource::FILE {
                file.write_all(ClassSource::heading().as_bytes())?;
            }
            files.push((file, lines));
        }
        Ok(Tables { files, text: String::new() })
    }

    /// After a failure nothing more is written, since later lines would have the wrong numbers.
    pub fn append(&mut self, classes: &[Arc<Class>], extras: &[Extras]) -> io::Result<()> {
        let mut files = std::mem::take(&mut self.files);
        for (file, lines) in &mut files {
            for (index, class) in classes.iter().enumerate() {
                lines(class, &extras[index], &mut self.text);
                if self.text.len() >= BUFFER_BYTES || index + 1 == classes.len() {
                    file.write_all(self.text.as_bytes())?;
                    self.text.clear();
                }
            }
        }
        self.files = files;
        Ok(())
    }
}

fn members(class: &Class, members: &[wiretap_history::Member], out: &mut String) {
    for member in members {
        class.spell(member, out);
        out.push('\n');
    }
}

fn instructions(class: &Class, out: &mut String) {
    for site in &class.sites {
        class.spell(&class.methods[usize::from(site.method)], out);
        _ = writeln!(out, "!{}", site.offset);
    }
}
