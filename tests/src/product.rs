//! The agent and the command under test.

use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::paths::{files_under, repository, target_dir};
use crate::{Jdk, Run};

/// The two files that a build of Wiretap consists of.
#[derive(Debug)]
pub struct Product {
    /// `libwiretap.so`.
    pub agent: PathBuf,
    /// `wiretap-tools`.
    pub tools: PathBuf,
}

impl Product {
    /// The build in `folder`.
    pub fn at(folder: &Path) -> Result<Self> {
        let find = |name: &str| {
            folder.join(name).canonicalize().with_context(|| format!("no {name} in {}", folder.display()))
        };
        Ok(Self { agent: find(&format!("libwiretap{DLL_SUFFIX}"))?, tools: find("wiretap-tools")? })
    }

    /// The build in `WIRETAP_BUILD_DIR`, or else a release build that is brought up to date on first use.
    pub fn current() -> Result<&'static Self> {
        static CURRENT: LazyLock<Result<Product>> =
            LazyLock::new(|| match env::var_os("WIRETAP_BUILD_DIR") {
                Some(folder) => Product::at(&repository().join(folder)),
                None => Product::build(),
            });
        CURRENT.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// The JVM option that loads the agent with these comma-separated options.
    pub fn agent_flag(&self, options: &str) -> String {
        let separator = if options.is_empty() { "" } else { "=" };
        format!("-agentpath:{}{separator}{options}", self.agent.display())
    }

    /// `wiretap.jar` around the current build's agent, packed anew only if that or the launcher has changed.
    pub fn current_jar() -> Result<&'static Path> {
        static JAR: LazyLock<Result<PathBuf>> = LazyLock::new(|| Product::current()?.pack());
        JAR.as_deref().map_err(|error| anyhow!("{error:#}"))
    }

    fn pack(&self) -> Result<PathBuf> {
        let (launcher, jar) =
            (repository().join("java-shim/launcher"), self.agent.with_file_name("wiretap.jar"));
        let modified = |file: &PathBuf| fs::metadata(file).and_then(|found| found.modified()).ok();
        if files_under(&launcher)?.iter().chain([&self.agent]).map(modified).max() >= Some(modified(&jar)) {
            Jdk::primary().command(launcher.join("pack")).args([&self.agent, &jar]).succeed()?;
        }
        Ok(jar)
    }

    /// Cargo builds no `cdylib` for a test, so we ask for the build that users make.
    fn build() -> Result<Self> {
        let status = Command::new(env!("CARGO"))
            .args(["build", "--release", "--quiet", "--target-dir"])
            .arg(target_dir())
            .current_dir(repository())
            .status()
            .context("cannot start cargo")?;
        ensure!(status.success(), "cargo build --release failed");
        Self::at(&target_dir().join("release"))
    }
}
