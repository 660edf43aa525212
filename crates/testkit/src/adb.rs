//! A real adb server of a test's own.

use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;

use tempfile::TempDir;

use crate::{Process, free_port, tool, wait_until};

pub struct AdbServer {
    port: u16,
    home: TempDir,
    process: Option<Process>,
}

impl AdbServer {
    pub fn start() -> Self {
        let mut server = Self {
            port: free_port(),
            home: TempDir::new().expect("a temporary folder"),
            process: None,
        };
        server.restart();
        server
    }

    /// Kills the server and starts another on the same port. It knows no TCP devices.
    pub fn restart(&mut self) {
        self.process = None;
        self.process = Some(Process::spawn(self.command().args(["nodaemon", "server"])));
        wait_until("the adb server listens", || {
            TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
        });
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The `adb` client, pointed at this server.
    pub fn command(&self) -> Command {
        let mut command = Command::new(tool("adb"));
        self.configure(&mut command);
        command
    }

    /// Points any adb client at this server.
    pub fn configure<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .env("ANDROID_ADB_SERVER_PORT", self.port.to_string())
            .env("HOME", self.home.path())
            // Keeps the server from looking for emulators and phones that are not the test's.
            .env("ADB_LOCAL_TRANSPORT_MAX_PORT", "0")
            .env("ADB_MDNS", "0")
            .env_remove("ADB_SERVER_SOCKET")
            .env_remove("ANDROID_ADB_SERVER_ADDRESS")
            .env_remove("ANDROID_SERIAL")
    }

    /// Runs `adb connect` to a loopback port and returns the device's serial.
    pub fn connect(&self, device_port: u16) -> String {
        let serial = format!("127.0.0.1:{device_port}");
        wait_until("the server lists the device", || {
            self.command().args(["connect", &serial]).output().expect("adb runs");
            let devices = self.command().arg("devices").output().expect("adb runs");
            String::from_utf8_lossy(&devices.stdout)
                .lines()
                .any(|line| line.starts_with(&format!("{serial}\t")))
        });
        serial
    }
}
