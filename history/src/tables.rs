//! The text tables of an output folder. An entry's id is its line number, counted from 0.

use std::fmt::Write;

use crate::{Class, Member};

/// Appends one class's lines of a table.
pub type TableLines = fn(&Class, &mut String);

/// Each table's file name, and what a class adds to it.
pub const TABLES: [(&str, TableLines); 4] = [
    ("classes.txt", |class, out| {
        if class.traced {
            line(out, |out| out.push_str(class.name()));
        }
    }),
    ("methods.txt", |class, out| members(class, &class.methods, out)),
    ("fields.txt", |class, out| members(class, &class.fields, out)),
    ("instructions.txt", instructions),
];

fn members(class: &Class, members: &[Member], out: &mut String) {
    members.iter().for_each(|member| line(out, |out| class.spell(member, out)));
}

fn instructions(class: &Class, out: &mut String) {
    for site in &class.sites {
        line(out, |out| {
            class.methods.get(usize::from(site.method)).inspect(|method| class.spell(method, out));
            _ = write!(out, "!{}", site.offset);
        });
    }
}

/// A line break in a name would shift every later id.
fn line(out: &mut String, spell: impl FnOnce(&mut String)) {
    let start = out.len();
    spell(out);
    if out[start..].contains('\n') {
        let entry = out.split_off(start);
        out.push_str(&entry.replace('\n', "\u{fffd}"));
    }
    out.push('\n');
}
