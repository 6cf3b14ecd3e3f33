//! The agents that are compared with a plain run.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use wiretap_tests::{Jdk, Product, Recorder, jacoco_agent};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Configuration {
    Jacoco,
    Wiretap(Recorder),
}

impl Configuration {
    pub const DEFAULT: Self = Self::Wiretap(Recorder::Default);

    pub fn all() -> Vec<Self> {
        [Self::Jacoco].into_iter().chain(Recorder::ALL.map(Self::Wiretap)).collect()
    }

    pub fn agent_flag(self, jdk: &Jdk, product: &Product) -> Result<String> {
        Ok(match self {
            Self::Jacoco => format!("-javaagent:{}", jacoco_agent(jdk)?),
            Self::Wiretap(recorder) => product.agent_flag(recorder.options()),
        })
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Jacoco => out.pad("jacoco"),
            Self::Wiretap(recorder) => recorder.fmt(out),
        }
    }
}

impl FromStr for Configuration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = Self::all();
        let names: Vec<_> = all.iter().map(Self::to_string).collect();
        let index = names.iter().position(|name| name == text);
        index.map(|index| all[index]).ok_or_else(|| format!("the configurations are {}", names.join(", ")))
    }
}
