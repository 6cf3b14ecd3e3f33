//! Where the jar unpacks the native agent.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Program, Run, Sandbox, files_under};

use crate::{REACHABLE_METHODS, jar_flag, java};

/// A JVM whose home and temporary folder are `home` and `tmp` in the sandbox.
fn at_home(sandbox: &Sandbox, program: &Program) -> Result<Command> {
    fs::create_dir_all(sandbox.path("tmp"))?;
    let mut java = java(sandbox, &[&jar_flag()?, REACHABLE_METHODS, "-Djava.io.tmpdir=tmp"], program);
    java.env_remove("XDG_CACHE_HOME").env("HOME", sandbox.path("home"));
    Ok(java)
}

/// The one file under `folder`, which must be the agent in a private folder.
fn unpacked(sandbox: &Sandbox, folder: &str) -> Result<PathBuf> {
    let mut files = files_under(&sandbox.path(folder))?;
    assert_eq!(files.len(), 1, "{files:?}");
    assert!(fs::read(&files[0])? == fs::read(&sandbox.product.agent)?);
    for folder in files[0].ancestors().skip(1).take(2) {
        assert_eq!(fs::metadata(folder)?.mode() & 0o777, 0o700);
    }
    Ok(files.remove(0))
}

#[test]
fn jvms_that_start_at_once_share_one_copy_which_is_reused_and_repaired() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    fs::create_dir(sandbox.path("home"))?;
    let jvms = (0..3).map(|_| at_home(&sandbox, &program)?.start()).collect::<Result<Vec<_>>>()?;
    for jvm in jvms {
        jvm.finish()?.with_status(0)?;
    }
    let library = unpacked(&sandbox, "home/.cache/wiretap")?;

    let inode = fs::metadata(&library)?.ino();
    at_home(&sandbox, &program)?.succeed()?;
    assert_eq!(fs::metadata(&library)?.ino(), inode);

    fs::write(&library, "cut short")?;
    at_home(&sandbox, &program)?.succeed()?;
    unpacked(&sandbox, "home/.cache/wiretap").map(drop)
}

#[test]
fn with_no_home_the_temporary_folder_serves_unless_others_can_write_to_it() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    at_home(&sandbox, &program)?.env_remove("HOME").succeed()?;
    let library = unpacked(&sandbox, "tmp")?;

    let cache = library.ancestors().nth(2).expect("the agent is two folders deep");
    fs::set_permissions(cache, Permissions::from_mode(0o777))?;
    let refused = at_home(&sandbox, &program)?.run()?.with_status(GAVE_UP)?;
    refused.require_mention_of(&["other users can write to", "XDG_CACHE_HOME"])
}
