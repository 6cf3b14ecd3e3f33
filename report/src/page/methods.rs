//! Reached and unreached methods. Past their budgets, classes and packages keep only their numbers.

use serde_json::{Value, json};

use super::{Budget, name};
use crate::Coverage;
use crate::coverage::{Methods, signature};

const PACKAGES: usize = 300_000;
const CLASSES: usize = 600_000;
const METHODS: usize = 1_600_000;

/// How many methods ran, and how many there are.
fn tally<'a>(classes: impl IntoIterator<Item = &'a Methods>) -> (usize, usize) {
    let entries = classes.into_iter().flat_map(Methods::values);
    entries.fold((0, 0), |(reached, all), &entries| (reached + usize::from(entries > 0), all + 1))
}

pub fn data(coverage: &Coverage) -> Value {
    let [mut for_packages, mut for_classes, mut for_methods] = [PACKAGES, CLASSES, METHODS].map(Budget);
    let packages = coverage.packages.iter().map_while(|(package, classes)| {
        let head = for_packages.admit(|| (name(package), tally(classes.values()), classes.len()))?;
        let classes = classes.iter().map_while(|(class, methods)| {
            let head = for_classes.admit(|| (name(class), tally([methods])))?;
            let list = || methods.iter().map(|(member, entries)| (name(&signature(member)), entries)).collect::<Vec<_>>();
            Some(json!([head.0, head.1, for_methods.admit(list)]))
        });
        Some(json!({ "name": head.0, "tally": head.1, "classCount": head.2, "classes": classes.collect::<Vec<_>>() }))
    });
    json!({
        "packages": packages.collect::<Vec<_>>(),
        "packageCount": coverage.packages.len(),
        "tally": tally(coverage.packages.values().flat_map(|classes| classes.values())),
        "hasCounts": coverage.has_counts,
    })
}
