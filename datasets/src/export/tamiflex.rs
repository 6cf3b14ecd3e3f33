//! TamiFlex's `refl.log`, which Soot and Doop read.

use std::collections::BTreeSet;
use std::io::{self, Write};

use wiretap_bytecode::descriptor::java_class;
use wiretap_recorders::rows::Via;

use crate::Run;
use crate::member::Method;

/// Writes a line for each class that was looked up, and each method that traced code called by reflection.
pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let lookups = run.lookups.iter().flatten();
    let lookups =
        lookups.filter_map(|it| entry("Class.forName", &java_class(&it.class), &it.caller, it.line));
    let calls = run.edges().filter(|edge| edge.via == Via::Reflection).filter_map(|edge| {
        let (named, callee) = (Method::parse(&edge.target)?, Method::parse(&edge.callee)?);
        let (kind, target) = match (named.class, named.name, callee.name == "<init>") {
            ("java/lang/Class", "newInstance", true) => ("Class.newInstance", java_class(callee.class)),
            ("java/lang/reflect/Constructor", "newInstance", true) => {
                ("Constructor.newInstance", callee.for_soot())
            }
            ("java/lang/reflect/Method", "invoke", false) => ("Method.invoke", callee.for_soot()),
            _ => return None,
        };
        entry(kind, &target, &edge.caller, edge.line)
    });
    BTreeSet::from_iter(lookups.chain(calls)).iter().try_for_each(|entry| writeln!(out, "{entry}"))
}

/// The last two fields are metadata and a count. Doop misreads a line that has a count.
fn entry(kind: &str, target: &str, caller: &str, line: Option<u32>) -> Option<String> {
    let (caller, line) = (Method::parse(caller)?, line.map(|line| line.to_string()).unwrap_or_default());
    Some(format!("{kind};{target};{}.{};{line};;", java_class(caller.class), caller.name))
}
