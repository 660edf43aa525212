//! Where the adb server listens, by the rules of adb's own client.

use std::fmt;
use std::path::PathBuf;

const DEFAULT_PORT: u16 = 5037;
const LOOPBACK: &str = "127.0.0.1";

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum AddressError {
    #[error(
        "ADB_SERVER_SOCKET is {0:?}; set it to tcp:PORT, tcp:HOST:PORT or localfilesystem:PATH"
    )]
    Socket(String),
    #[error("ANDROID_ADB_SERVER_PORT is {0:?}; set it to a number from 1 to 65535")]
    Port(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ServerAddress {
    Tcp { host: String, port: u16 },
    Unix(PathBuf),
}

impl ServerAddress {
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self, AddressError> {
        let set = |name| variable(name).filter(|value| !value.is_empty());
        if let Some(socket) = set("ADB_SERVER_SOCKET") {
            return Self::from_socket(&socket).ok_or(AddressError::Socket(socket));
        }
        let port = match set("ANDROID_ADB_SERVER_PORT") {
            Some(text) => parse_port(&text).ok_or(AddressError::Port(text))?,
            None => DEFAULT_PORT,
        };
        Ok(Self::tcp(&set("ANDROID_ADB_SERVER_ADDRESS").unwrap_or_default(), port))
    }

    fn from_socket(socket: &str) -> Option<Self> {
        if let Some(path) = socket.strip_prefix("localfilesystem:") {
            return Some(Self::Unix(path.into()));
        }
        let address = socket.strip_prefix("tcp:")?;
        let (host, port) = address.rsplit_once(':').unwrap_or(("", address));
        Some(Self::tcp(host, parse_port(port)?))
    }

    pub fn tcp(host: &str, port: u16) -> Self {
        let host = match host {
            "" | "localhost" => LOOPBACK,
            other => other.trim_start_matches('[').trim_end_matches(']'),
        };
        Self::Tcp { host: host.to_owned(), port }
    }

    /// adb starts a server only on this machine.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Tcp { host, .. } => host == LOOPBACK,
            Self::Unix(_) => true,
        }
    }

    /// The value of adb's `-L` option.
    pub fn socket_spec(&self) -> String {
        match self {
            Self::Tcp { port, .. } if self.is_local() => format!("tcp:{port}"),
            Self::Tcp { .. } => format!("tcp:{self}"),
            Self::Unix(_) => format!("localfilesystem:{self}"),
        }
    }
}

pub(super) fn parse_port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|port| *port != 0)
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(variables: &[(&str, &str)]) -> Result<String, AddressError> {
        let lookup = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        ServerAddress::from_variables(lookup).map(|address| address.to_string())
    }

    #[test]
    fn the_socket_variable_wins_over_address_and_port() {
        let port = ("ANDROID_ADB_SERVER_PORT", "6000");
        let host = ("ANDROID_ADB_SERVER_ADDRESS", "rack.example");
        assert_eq!(found(&[]).unwrap(), "127.0.0.1:5037");
        assert_eq!(found(&[("ANDROID_ADB_SERVER_PORT", "")]).unwrap(), "127.0.0.1:5037");
        assert_eq!(found(&[port]).unwrap(), "127.0.0.1:6000");
        assert_eq!(found(&[port, host]).unwrap(), "rack.example:6000");
        for (socket, address) in [
            ("tcp:7000", "127.0.0.1:7000"),
            ("tcp:localhost:7000", "127.0.0.1:7000"),
            ("tcp:[::1]:7000", "[::1]:7000"),
            ("localfilesystem:/run/adb", "/run/adb"),
        ] {
            assert_eq!(found(&[port, host, ("ADB_SERVER_SOCKET", socket)]).unwrap(), address);
        }
    }

    #[test]
    fn bad_values_are_named() {
        for port in ["0", "65536", "five"] {
            let error = found(&[("ANDROID_ADB_SERVER_PORT", port)]);
            assert_eq!(error, Err(AddressError::Port(port.into())));
        }
        for socket in ["7000", "tcp:host", "vsock:1:2"] {
            let error = found(&[("ADB_SERVER_SOCKET", socket)]);
            assert_eq!(error, Err(AddressError::Socket(socket.into())));
        }
    }
}
