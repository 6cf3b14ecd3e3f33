//! Checks a library, from each method that its clients can reach.

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use wiretap_bytecode::access::{ABSTRACT, NATIVE, PROTECTED, PUBLIC};
use wiretap_classpath::{Class, Field, Method};

use super::body::Op;
use super::calls::LOOKAHEAD;
use super::entry;
use super::machine::World;
use super::notes::Finding;
use super::program::Program;
use crate::{Catalogue, Coverage, Report, Unchecked, ViolationKind};

/// Checks each method of the classes on the class path, with unknown arguments and fields.
pub fn check_library(catalogue: &Catalogue, allows_unfinished: bool) -> Result<Report> {
    let (mut classes, mut unchecked) = (Vec::new(), Vec::new());
    for name in catalogue.classes().names()?.iter().filter(|name| !catalogue.is_ignored(name.as_bytes())) {
        match catalogue.classes().load(name.as_bytes()) {
            Ok(class) => classes.push(class),
            Err(fault) => unchecked.push(Unchecked { at: None, reason: fault.to_string() }),
        }
    }
    ensure!(!classes.is_empty() || !unchecked.is_empty(), "the class path holds no classes");
    classes.iter().for_each(|&class| _ = catalogue.protocol(class));
    let mut program = Program::new(catalogue);
    let methods = reachable_methods(&classes);
    program.rewritten = Some(rewritten_fields(&program, &methods));

    let (mut findings, mut undecided) = (Vec::new(), FxHashSet::default());
    for &method in methods
        .iter()
        .filter(|&&method| program.touches(method) || program.calls_one_that_affects(method, LOOKAHEAD))
    {
        let notes = entry::check(&program, World::Library, method, allows_unfinished);
        undecided.extend(notes.unchecked.iter().map(|(site, _)| site.method));
        unchecked.extend(notes.unchecked());
        findings.extend(notes.findings.into_iter().map(|finding| (method, finding)));
    }

    // A lock that one method takes and another gives back is the clients' to balance. A method that is not
    // public may count on its callers to hold one.
    let uses: FxHashSet<_> =
        findings.iter().filter_map(|(_, it)| Some((it.lock?, it.violation.kind))).collect();
    let is_handed_over = |finding: &Finding| {
        let kinds = [ViolationKind::IllegalCall, ViolationKind::Unfinished];
        finding.lock.is_some_and(|lock| kinds.iter().all(|&kind| uses.contains(&(lock, kind))))
    };
    let mut violations = Vec::new();
    for (method, finding) in findings {
        let may_be_held = finding.lock.is_some() && finding.violation.method.is_some() && !method.is(PUBLIC);
        if may_be_held || is_handed_over(&finding) {
            undecided.insert(method);
            unchecked.push(finding.into_doubt());
        } else {
            violations.push(finding.violation);
        }
    }
    let decided = methods.iter().filter(|method| !undecided.contains(method)).count();
    let coverage = Coverage { total: methods.len(), decided };
    Ok(Report { methods: Some(coverage), ..Report::new(violations, unchecked, catalogue.finish()?) })
}

/// The methods with code that are public or protected, or that some class names.
fn reachable_methods(classes: &[Class]) -> Vec<Method> {
    let pools = classes.iter().map(|class| &class.file().pool);
    let references =
        pools.flat_map(|pool| (1..pool.len()).filter_map(|index| pool.member_ref(index as u16).ok()));
    let named: FxHashSet<_> = references.map(|member| (member.name, member.descriptor)).collect();
    let is_reachable = |method: &Method| {
        method.is(PUBLIC | PROTECTED)
            || method.name == b"<clinit>"
            || named.contains(&(method.name, method.descriptor))
    };
    classes
        .iter()
        .flat_map(|class| class.methods())
        .filter(|it| !it.is(ABSTRACT | NATIVE) && is_reachable(it))
        .collect()
}

/// The fields that are written elsewhere than in an initialiser of their class.
fn rewritten_fields(program: &Program, methods: &[Method]) -> FxHashSet<Field> {
    let mut fields = FxHashSet::default();
    for body in methods.iter().filter_map(|&method| program.body(method).ok().flatten()) {
        let written = body
            .steps
            .iter()
            .filter_map(|step| if let Op::Put(access) = step.op { access.field } else { None });
        fields.extend(
            written.filter(|field| field.class != body.method.class || !body.method.name.starts_with(b"<")),
        );
    }
    fields
}
