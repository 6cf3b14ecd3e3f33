//! Each real solver, and ones that are missing, hang, die or lie.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;
use wiretap_tests::{Run, Sandbox};

use crate::{DEBIAN_SOLVERS, program, require};

#[test]
fn each_solver_refutes_and_proves() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    for solver in DEBIAN_SOLVERS {
        for (case, verdict) in [("same_index_invalid", "false"), ("grouping", "true"), ("counter", "true")] {
            let report = require(
                &sandbox,
                verdict,
                &[&program(&format!("oox/{case}.oox")), "-i0", "--solver", solver],
            )?;
            assert_ne!(report["statistics"]["smt_calls"], 0);
        }
    }
    Ok(())
}

#[test]
fn without_a_solver_the_message_says_what_to_install() -> Result<()> {
    let (sandbox, case) = (Sandbox::primary()?, program("oox/clamp.oox"));
    let without_any = sandbox.tools(&["verify", &case]).env("PATH", sandbox.root()).run()?;
    without_any.with_status(2)?.require_mention_of(&["apt-get install z3"])?;
    sandbox
        .tools(&["verify", &case, "--cvc4-arg", "./nothing"])
        .run()?
        .with_status(2)?
        .require_mention_of(&["./nothing"])
}

#[test]
fn a_solver_that_misbehaves_gives_unknown() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let lie = r#"while read -r line; do case "$line" in *check-sat*) echo sat;; *get-*) echo '((a 0) (b 0) (c 0))';; esac; done"#;
    for (name, script, reason) in [
        ("hangs", "exec sleep 600", "time limit"),
        ("dies", "exit 1", "died"),
        ("shrugs", "echo unknown; exec cat >/dev/null", "answered unknown"),
        ("lies", lie, "model that is wrong"),
    ] {
        fs::write(sandbox.path(name), format!("#!/bin/sh\n{script}\n"))?;
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o700))?;
        let limit = if name == "hangs" { "-t0.3" } else { "-t60" };
        let report = require(
            &sandbox,
            "unknown",
            &[&program("oox/clamp.oox"), limit, "--z3-arg", &format!("./{name}")],
        )?;
        assert!(report["reason"].to_string().contains(reason), "{name}: {report}");
    }
    Ok(())
}
