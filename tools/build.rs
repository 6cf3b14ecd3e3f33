//! Builds the agent for the executable to carry, where `cargo install` would deliver that alone.
//!
//! An ordinary build leaves the agent beside the executable, and embeds nothing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the agent is built from.
const SOURCES: [&str; 10] = [
    "Cargo.lock",
    "Cargo.toml",
    "agent",
    "bytecode",
    "explore",
    "findings",
    "history",
    "java-shim",
    "recorders",
    "text",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let workspace = Path::new("..");
    // Cargo leaves this file in the checkouts that it makes for `--git`.
    let is_installed_from_git = workspace.join(".cargo-ok").exists();
    let library = if is_installed_from_git || cfg!(feature = "embed-agent") {
        fs::read(build_agent(workspace, &out.join("agent"))).expect("the agent was built")
    } else {
        Vec::new()
    };
    fs::write(out.join("agent.bin"), library).expect("OUT_DIR is writable");
}

/// Returns the library's path. `folder` must not be the outer build's, which that holds locked.
fn build_agent(workspace: &Path, folder: &Path) -> PathBuf {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    let variable = |name| env::var(name).expect("Cargo sets this for build scripts");
    let (target, profile) = (variable("TARGET"), variable("PROFILE"));
    let status = Command::new(variable("CARGO"))
        .args(["build", "--locked", "--package", "libwiretap", "--target", &target])
        .args((profile == "release").then_some("--release"))
        .envs([("CARGO_TARGET_DIR", folder), ("CARGO_BUILD_BUILD_DIR", folder)])
        .current_dir(workspace)
        .status()
        .expect("cargo starts");
    assert!(status.success(), "the agent does not build");
    let name = if variable("CARGO_CFG_TARGET_OS") == "macos" { "libwiretap.dylib" } else { "libwiretap.so" };
    folder.join(target).join(profile).join(name)
}
