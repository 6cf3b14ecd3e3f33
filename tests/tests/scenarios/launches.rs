//! Each way to tell `java` where a program is. The recording is then moved, and the working directory deleted.

use std::fs;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wiretap_tests::{Program, Run, Sandbox, copy_files};

use crate::repetition;

const MAIN_CLASS: &str = "launched.Launched";
const BOTH_JARS: &str = "app.jar:lib/library.jar";

pub fn jar(sandbox: &Sandbox) -> Result<()> {
    pack_application(sandbox)?;
    replays(sandbox, &["-jar", "app.jar", "one"], "library 1.5")
}

pub fn argument_file(sandbox: &Sandbox) -> Result<()> {
    pack_application(sandbox)?;
    let arguments = format!("# a comment\n-Dstamp=\"two words\"\n-cp {BOTH_JARS}\n{MAIN_CLASS} one\n");
    fs::write(sandbox.path("arguments"), arguments)?;
    replays(sandbox, &["@arguments", "two"], "[one, two] two words")
}

pub fn java_agent(sandbox: &Sandbox) -> Result<()> {
    pack_application(sandbox)?;
    pack(sandbox, &classes_of(sandbox, "stamper/Stamper")?, "Premain-Class: stamper.Stamper\n", "agent.jar")?;
    replays(sandbox, &["-javaagent:agent.jar=option", "-cp", BOTH_JARS, MAIN_CLASS], "stamped 1.5")
}

pub fn wildcard(sandbox: &Sandbox) -> Result<()> {
    pack_application(sandbox)?;
    fs::rename(sandbox.path("app.jar"), sandbox.path("lib/app.jar"))?;
    replays(sandbox, &["-cp", "lib/*", MAIN_CLASS], "lib/app.jar")
}

/// The application is an exploded module, and the library an automatic one.
pub fn module_path(sandbox: &Sandbox) -> Result<()> {
    pack_library(sandbox)?;
    let (module, descriptor) = (sandbox.path("modules/app"), "module app {}");
    copy_files(classes_of(sandbox, "launched/Launched")?.path(), &module)?;
    copy_files(Program::compile(sandbox.jdk, "module-info", descriptor, &[])?.classes(), &module)?;
    let main = format!("app/{MAIN_CLASS}");
    replays(sandbox, &["-p", "modules:lib", "--add-modules", "library", "-m", &main], "modules:lib")
}

/// `evidence` is output that shows that the launch had its effect.
fn replays(sandbox: &Sandbox, arguments: &[&str], evidence: &str) -> Result<()> {
    let mut java = sandbox.command(sandbox.jdk.tool("java"));
    let recorded = java.arg(sandbox.product.agent_flag("")).args(arguments).succeed()?;
    ensure!(recorded.stdout.contains(evidence), "expected '{evidence}'\n{recorded}");

    let elsewhere = Sandbox::new(sandbox.jdk)?;
    fs::rename(sandbox.path("_wiretap"), elsewhere.path("moved"))?;
    fs::remove_dir_all(sandbox.root())?;
    let replayed = elsewhere.run_without_effects(elsewhere.tools(&["replay", "moved"]))?;
    ensure!(!sandbox.root().exists(), "the replay made the working directory again\n{replayed}");
    repetition::require_same_results(&replayed, &recorded)
}

fn pack_application(sandbox: &Sandbox) -> Result<()> {
    pack_library(sandbox)?;
    let manifest = format!("Main-Class: {MAIN_CLASS}\nClass-Path: lib/library.jar\n");
    pack(sandbox, &classes_of(sandbox, "launched/Launched")?, &manifest, "app.jar")
}

fn pack_library(sandbox: &Sandbox) -> Result<()> {
    let contents = classes_of(sandbox, "library/Library")?;
    fs::write(contents.path().join("library/note.txt"), fastrand::u64(..).to_string())?;
    fs::create_dir(sandbox.path("lib"))?;
    pack(sandbox, &contents, "Implementation-Version: 1.5\n", "lib/library.jar")
}

/// A copy, to which resources may be added.
fn classes_of(sandbox: &Sandbox, name: &str) -> Result<TempDir> {
    let copy = TempDir::new()?;
    copy_files(Program::named(sandbox.jdk, &format!("scenarios/{name}"))?.classes(), copy.path())?;
    Ok(copy)
}

fn pack(sandbox: &Sandbox, contents: &TempDir, manifest: &str, jar: &str) -> Result<()> {
    fs::write(sandbox.path("manifest"), manifest)?;
    let mut tool = sandbox.command(sandbox.jdk.tool("jar"));
    tool.args(["cfm", jar, "manifest", "-C"]).arg(contents.path()).arg(".").succeed().map(drop)
}
