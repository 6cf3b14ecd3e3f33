//! Which methods of the loaded classes ran, by package.

use std::collections::{BTreeMap, BTreeSet};

use wiretap_bytecode::access::ABSTRACT;
use wiretap_bytecode::descriptor::{Signature, java_type};

use crate::Survey;

/// A class's methods by `name:descriptor`, with how often each was entered.
pub type Methods = BTreeMap<String, u64>;

/// The methods of the classes that a run loaded and traced. Namesakes from several loaders count as one.
#[derive(Debug, Default)]
pub struct Coverage {
    /// By package and then by class, both as Java spells them.
    pub(crate) packages: BTreeMap<String, BTreeMap<String, Methods>>,
    /// Whether the numbers count entries. If not, they are 1 for a method that ran.
    pub(crate) has_counts: bool,
}

impl Coverage {
    /// Leaves out the methods that have no code.
    pub fn of(survey: &Survey) -> Coverage {
        let mut coverage = Coverage { has_counts: true, ..Coverage::default() };
        for class in survey.names.classes().iter().filter(|class| class.traced) {
            let with_code = (class.first_method as usize..)
                .zip(&class.methods)
                .filter(|(_, method)| method.access & ABSTRACT == 0 && !method.is_native());
            let mut with_code = with_code.peekable();
            if with_code.peek().is_some() {
                let methods = coverage.class(class.name());
                for (id, method) in with_code {
                    let member = format!("{}:{}", class.text(method.name), class.text(method.descriptor));
                    *methods.entry(member).or_default() += survey.entries.get(id).unwrap_or(&0);
                }
            }
        }
        coverage
    }

    /// From the lines of `classes.txt`, `methods.txt` and `reachable.txt`, which do not say what is abstract.
    pub fn of_tables(classes: &str, methods: &str, reachable: &str) -> Coverage {
        let (traced, mut coverage) = (BTreeSet::from_iter(classes.lines()), Coverage::default());
        for (line, entries) in
            methods.lines().map(|line| (line, 0)).chain(reachable.lines().map(|line| (line, 1)))
        {
            if let Some((class, member)) = line.split_once('.')
                && (entries > 0 || traced.contains(class))
            {
                coverage.class(class).insert(member.into(), entries);
            }
        }
        coverage
    }

    fn class(&mut self, internal_name: &str) -> &mut Methods {
        let (package, class) = internal_name.rsplit_once('/').unwrap_or(("", internal_name));
        self.packages.entry(package.replace('/', ".")).or_default().entry(class.into()).or_default()
    }
}

/// `f:(I[La/B;)V` as `f(int, B[])`.
pub fn signature(member: &str) -> String {
    let parts =
        member.rfind(":(").map(|colon| (&member[..colon], Signature::parse(&member.as_bytes()[colon + 1..])));
    let Some((name, Ok(signature))) = parts else { return member.into() };
    let simple =
        |parameter| java_type(&String::from_utf8_lossy(parameter)).rsplit('.').take(1).collect::<String>();
    format!("{name}({})", signature.parameters().map(simple).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_read_as_in_java() {
        let members = ["f:(I[[La/B$C;[JLD;)La/E;", "<init>:()V", "odd", "cut:(La"];
        assert_eq!(members.map(signature), ["f(int, B$C[][], long[], D)", "<init>()", "odd", "cut:(La"]);
    }

    #[test]
    fn tables_give_the_traced_classes_only() {
        let coverage = Coverage::of_tables("a/B\n", "a/B.f:()V\na/B.g:()V\njava/C.h:()V\n", "a/B.g:()V\n");
        let methods = Methods::from([("f:()V".into(), 0), ("g:()V".into(), 1)]);
        assert_eq!(coverage.packages, [("a".into(), [("B".into(), methods)].into())].into());
    }
}
