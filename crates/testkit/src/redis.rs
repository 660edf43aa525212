//! A real Redis server of a test's own.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Process, free_port, tool, wait_until};

pub struct RedisServer {
    port: u16,
    arguments: Vec<String>,
    /// Declared before `folder`, so that it ends before its files go.
    process: Option<Process>,
    folder: TempDir,
}

impl RedisServer {
    /// With an append-only file that is written before each reply, so [`Self::kill`] loses nothing.
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// `arguments` come last, so they override the defaults.
    pub fn with(arguments: &[&str]) -> Self {
        let mut server = Self {
            port: free_port(),
            arguments: arguments.iter().map(|&argument| argument.to_owned()).collect(),
            process: None,
            folder: TempDir::new().expect("a temporary folder"),
        };
        server.restart();
        server
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Where it keeps its files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills the server, starts another on the same port and files, and waits until it has loaded them.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = Command::new(tool("redis-server"));
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--save", ""]);
        // Under `everysec`, a busy disk makes Redis put off the write itself.
        command.args(["--appendonly", "yes", "--appendfsync", "no"]);
        command.arg("--dir").arg(self.folder()).args(&self.arguments);
        let process = self.process.insert(Process::spawn(&mut command));
        wait_until("Redis is ready", || {
            assert_eq!(process.exit_status(), None, "Redis has exited");
            process.output().contains("eady to accept connections")
        });
    }

    /// `signal` is a name that `kill` knows, such as `STOP` or `CONT`.
    pub fn signal(&self, signal: &str) {
        self.process.as_ref().expect("Redis is running").signal(signal);
    }
}
