//! The text tables of the output folder. An entry's id is its line number, counted from 0.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use wiretap_history::{Class, TABLES};
use wiretap_recorders::Folder;
use wiretap_recorders::rows::{ClassSource, Row};

use super::catalog::Extras;

/// Appends one class's lines.
type Lines = Box<dyn Fn(&Class, &Extras, &mut String) + Send>;

const BUFFER_BYTES: usize = 1 << 16;

pub struct Tables {
    files: Vec<(File, Lines)>,
    text: String,
}

impl Tables {
    /// `chosen` has the user's places for the history's own tables.
    pub fn create(folder: &Folder, chosen: &[Option<PathBuf>; TABLES.len()]) -> io::Result<Tables> {
        let mut files: Vec<(File, Lines)> = Vec::new();
        for ((name, lines), chosen) in TABLES.into_iter().zip(chosen) {
            files.push((
                folder.create_or(name, chosen.as_deref())?,
                Box::new(move |class, _, out| lines(class, out)),
            ));
        }
        files.push((
            folder.create("signatures.txt")?,
            Box::new(|_, extras, out| out.push_str(&extras.signatures)),
        ));
        let mut sources = folder.create(ClassSource::FILE)?;
        sources.write_all(ClassSource::heading().as_bytes())?;
        files.push((sources, Box::new(source)));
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

fn source(class: &Class, extras: &Extras, out: &mut String) {
    out.extend(
        extras.source.clone().map(|source| ClassSource { class: class.name().into(), source }.to_line()),
    );
}
