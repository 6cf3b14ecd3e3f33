//! The rows of the tables that hold ground truth: tab-separated UTF-8, under a line that names the columns.
//!
//! A method or field is spelled `owner.name:descriptor`. What is absent or unknown is empty.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

/// A row of one of those tables.
pub trait Row: Sized {
    /// The table's name in an output folder.
    const FILE: &str;
    /// The names of the columns.
    const COLUMNS: &[&str];

    /// Appends the row as a line. The JVM allows tabs and line breaks in names, and they become U+FFFD.
    fn write_line(&self, out: &mut String);

    /// The row's text for each column.
    fn cells(&self) -> Vec<String> {
        self.to_line().trim_end_matches('\n').split('\t').map(Into::into).collect()
    }

    /// The row with this text in each column.
    fn from_cells(cells: &[&str]) -> Result<Self, String>;

    /// The table's first line.
    fn heading() -> String {
        Self::COLUMNS.join("\t") + "\n"
    }

    /// The row as a line of its own.
    fn to_line(&self) -> String {
        let mut line = String::new();
        self.write_line(&mut line);
        line
    }

    /// Reads a line, without its line break. Columns that later releases add are ignored.
    fn from_line(line: &str) -> Result<Self, String> {
        Self::from_cells(&line.split('\t').collect::<Vec<_>>())
    }
}

/// The type of a column.
trait Cell: Sized {
    fn write(&self, out: &mut String);
    fn read(text: &str) -> Option<Self>;
}

impl Cell for String {
    fn write(&self, out: &mut String) {
        // A fold has no early exit, and so is vectorised.
        if self.bytes().fold(false, |found, byte| found | (byte < b' ')) {
            out.push_str(&self.replace(['\t', '\n', '\r'], "\u{fffd}"));
        } else {
            out.push_str(self);
        }
    }

    fn read(text: &str) -> Option<String> {
        Some(text.into())
    }
}

impl<T: Display + FromStr> Cell for Option<T> {
    fn write(&self, out: &mut String) {
        if let Some(value) = self {
            _ = write!(out, "{value}");
        }
    }

    fn read(text: &str) -> Option<Option<T>> {
        if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) }
    }
}

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// The word that stands for it in a table.
            pub fn word(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.word())
            }
        }

        impl Cell for $name {
            fn write(&self, out: &mut String) {
                out.push_str(self.word());
            }

            fn read(text: &str) -> Option<$name> {
                [$($name::$variant),*].into_iter().find(|known| known.word() == text)
            }
        }
    };
}

macro_rules! row {
    ($(#[$doc:meta])* $name:ident in $file:literal { $($(#[$column_doc:meta])* $column:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name { $($(#[$column_doc])* pub $column: $type,)* }

        impl Row for $name {
            const FILE: &str = $file;
            const COLUMNS: &[&str] = &[$(stringify!($column)),*];

            fn write_line(&self, out: &mut String) {
                $(self.$column.write(out); out.push('\t');)*
                out.pop();
                out.push('\n');
            }

            fn from_cells(cells: &[&str]) -> Result<$name, String> {
                let mut cells = cells.iter();
                Ok($name { $($column: {
                    let (name, text) = (stringify!($column), cells.next());
                    let text = text.ok_or_else(|| format!("the column '{name}' is missing"))?;
                    Cell::read(text).ok_or_else(|| format!("{text:?} is no value for the column '{name}'"))?
                },)* })
            }
        }
    };
}

words! {
    /// What makes the last step of a call.
    Via {
        /// An `invoke` instruction.
        #[default]
        Direct = "direct",
        /// The class behind a lambda or a method reference.
        Lambda = "lambda",
        /// `Method.invoke` or `newInstance`.
        Reflection = "reflection",
        /// A method handle, as behind `invokedynamic`.
        Handle = "handle",
        /// A native method, through JNI.
        Native = "native",
        /// The JVM: for `main`, a thread's `run`, a class initialiser, a finalizer or a class loader.
        Jvm = "jvm",
    }
}

row! {
    /// A call from one traced method to another.
    Edge in "calls.tsv" {
        /// The nearest traced method on the stack; empty if there is none.
        caller: String,
        /// The offset of its call instruction, in its original bytecode. A call by the JVM has none.
        offset: Option<u32>,
        /// The source line there.
        line: Option<u32>,
        /// The method that the instruction names. An `invokedynamic` has no owner before the dot.
        target: String,
        /// The method that ran.
        callee: String,
        /// What made the last step.
        via: Via,
        /// If the call passed through untraced code, the last such method.
        through: String,
        /// If it passed through a lambda's class, a name for that which is the same in every run.
        lambda: String,
        /// How often it happened. A run that was killed has no counts.
        count: Option<u64>,
    }
}

words! {
    /// What holds a reference.
    Holder {
        /// A method's `this`.
        #[default]
        Receiver = "receiver",
        /// A method's parameter.
        Parameter = "parameter",
        /// A method's result.
        Return = "return",
        /// An object's field.
        Field = "field",
        /// A static field.
        Static = "static",
        /// An array's element.
        Element = "element",
    }
}

row! {
    /// Something pointed to an object. Objects are told apart by their allocation site, `method!offset`, and
    /// those that untraced code made by their class alone.
    Fact in "facts.tsv" {
        /// What pointed.
        kind: Holder,
        /// Its method or field; empty for an element.
        member: String,
        /// A parameter's place, from 0 and not counting `this`.
        index: Option<u32>,
        /// The allocation site of the object or array that has the field or element.
        base_site: String,
        /// Its class.
        base_class: String,
        /// The allocation site of the object that was pointed to.
        site: String,
        /// The source line of that site.
        line: Option<u32>,
        /// The object's class, spelled as a descriptor only if it is an array's.
        class: String,
    }
}

row! {
    /// A class that `Class.forName` returned.
    Lookup in "lookups.tsv" {
        /// The method that asked.
        caller: String,
        /// The offset of its call.
        offset: Option<u32>,
        /// The source line there.
        line: Option<u32>,
        /// The class.
        class: String,
    }
}

row! {
    /// Where a traced class came from.
    ClassSource in "sources.tsv" {
        /// The class.
        class: String,
        /// The URL of its jar or folder, as its loader gave it.
        source: String,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_reads_back_and_stays_on_its_line() {
        let edge = Edge { callee: "A.f:()V".into(), via: Via::Jvm, line: Some(7), ..Edge::default() };
        assert_eq!(edge.to_line(), "\t\t7\t\tA.f:()V\tjvm\t\t\t\n");
        assert_eq!(Edge::from_line(&edge.to_line().replace('\n', "\tlater")), Ok(edge));
        let odd = ClassSource { class: "a\tb\n".into(), source: String::new() };
        assert_eq!(odd.to_line(), "a\u{fffd}b\u{fffd}\t\n");
    }

    #[test]
    fn a_bad_line_names_its_column() {
        assert_eq!(Lookup::from_line("A.f:()V\tx"), Err("\"x\" is no value for the column 'offset'".into()));
        assert_eq!(Lookup::from_line("A.f:()V\t1\t2"), Err("the column 'class' is missing".into()));
    }
}
