//! Where a replay waits for its debugger.

use std::net::{Ipv4Addr, TcpListener};
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// `[HOST:]PORT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Address> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let port = port.parse().ok().with_context(|| format!("'{port}' is not a port from 0 to 65535"))?;
        let host = match host {
            "" => Ipv4Addr::LOCALHOST.to_string(),
            // As in JDWP's own addresses.
            "*" => Ipv4Addr::UNSPECIFIED.to_string(),
            _ => host.trim_matches(['[', ']']).to_owned(),
        };
        Ok(Address { host, port })
    }
}

impl Address {
    pub(super) fn listen(&self) -> Result<TcpListener> {
        let Address { host, port } = self;
        TcpListener::bind((&**host, *port))
            .with_context(|| format!("cannot wait for a debugger on port {port} of {host}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_loopback_unless_given() {
        for (text, host) in
            [("5005", "127.0.0.1"), (":5005", "127.0.0.1"), ("[::1]:5005", "::1"), ("*:5005", "0.0.0.0")]
        {
            assert_eq!(text.parse::<Address>().unwrap(), Address { host: host.into(), port: 5005 });
        }
    }

    #[test]
    fn a_bad_port_is_named() {
        for (text, port) in [("localhost", "'localhost'"), ("a:65536", "'65536'"), ("a:", "''")] {
            assert!(text.parse::<Address>().unwrap_err().to_string().contains(port), "{text}");
        }
    }
}
