//! `--all`.

use anyhow::Result;
use wiretap_tests::Sandbox;

use crate::{case, check, compiled, marked, protocols, require_marks};

#[test]
fn each_misuse_is_found_and_nothing_else() -> Result<()> {
    let file = case("library/Shelf.java");
    let sandbox = compiled(std::slice::from_ref(&file))?;
    require_marks(&check(&sandbox, &["--all", "--jdk-protocols"])?, &marked(&file, true)?);
    Ok(())
}

#[test]
#[ignore = "takes many seconds"]
fn most_of_a_real_library_is_decided() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for jar in ["/usr/share/java/guava.jar", "/usr/share/java/h2.jar"] {
        let outcome = protocols(&sandbox, &["--all", "--jdk-protocols", "--json", "--class-path", jar])?;
        let methods = outcome.with_status(1)?.json_member("methods")?;
        let [decided, total] = ["decided", "total"].map(|key| methods[key].as_u64().unwrap_or(0));
        assert!(total > 10_000 && decided * 10 >= total * 9, "{jar}: {methods}");
    }
    Ok(())
}
