//! A rack with a real adb server connected to its first phone.

use std::process::{Command, Output};

use tapswarm_testkit::{AdbServer, free_ports, wait_until};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::tests::fixture::notes;
use crate::{RackOptions, TcpRack};

pub struct RackFixture {
    pub server: AdbServer,
    pub serial: String,
    pub rack: TcpRack,
    pub folder: TempDir,
    _runtime: Runtime,
}

impl RackFixture {
    pub fn new(options: RackOptions) -> Self {
        let first_port = free_ports(options.phones as u16);
        let runtime = Runtime::new().unwrap();
        let starting = TcpRack::start(notes(), RackOptions { first_port, ..options });
        let (rack, server) = (runtime.block_on(starting).unwrap(), AdbServer::start());
        let serial = server.connect(first_port);
        Self { server, serial, rack, folder: TempDir::new().unwrap(), _runtime: runtime }
    }

    pub fn ready(options: RackOptions) -> Self {
        let fixture = Self::new(options);
        fixture.wait_for("device");
        fixture
    }

    pub fn wait_for(&self, state: &str) {
        let line = format!("{}\t{state}", self.serial);
        wait_until(&line, || self.text(&["devices"]).contains(&line));
    }

    /// Runs in [`Self::folder`].
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.server.command();
        command.current_dir(&self.folder).args(["-s", &self.serial]).args(arguments);
        command
    }

    pub fn adb(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Both outputs, whatever the exit status.
    pub fn text(&self, arguments: &[&str]) -> String {
        let Output { stdout, stderr, .. } = self.adb(arguments);
        String::from_utf8([stdout, stderr].concat()).unwrap()
    }

    pub fn shell(&self, script: &str) -> String {
        self.text(&["shell", script])
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(name), content).unwrap();
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
