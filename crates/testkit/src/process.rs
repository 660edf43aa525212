//! Child processes that end with their test, and the ports that they listen on.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::NamedTempFile;

/// Only there to end a test that hangs, so it is generous.
const PATIENCE: Duration = Duration::from_secs(180);
/// Below the range from which Linux picks the ports of outgoing connections.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

/// Killed when dropped. Its output is kept, and shown if the test fails.
pub struct Process {
    child: Child,
    output: NamedTempFile,
    name: String,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let output = NamedTempFile::new().expect("a temporary file");
        let sink =
            || File::options().append(true).open(output.path()).expect("the temporary file opens");
        let name = format!("{command:?}");
        let spawned = command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn();
        Self { child: spawned.unwrap_or_else(|error| panic!("{name}: {error}")), output, name }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Standard output and standard error so far, interleaved.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path()).expect("the output is readable"))
            .into_owned()
    }

    /// `signal` is a name that `kill` knows, such as `INT` or `STOP`.
    pub fn signal(&self, signal: &str) {
        let sent = Command::new("sh")
            .args(["-c", r#"kill -s "$0" "$1""#, signal, &self.id().to_string()])
            .status();
        assert!(sent.expect("sh runs").success(), "could not signal {}", self.name);
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child can be polled")
    }

    pub fn wait(&mut self) -> ExitStatus {
        let mut status = None;
        wait_until("the process exits", || {
            status = self.exit_status();
            status.is_some()
        });
        status.expect("it exited")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            let output = self.output();
            let tail: Vec<_> = output.lines().rev().take(60).collect();
            eprintln!(
                "--- {}\n{}",
                self.name,
                tail.into_iter().rev().collect::<Vec<_>>().join("\n")
            );
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, is_true: impl FnMut() -> bool) {
    assert!(comes_true(is_true), "gave up waiting until {what}");
}

pub(crate) fn comes_true(mut is_true: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_true() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(25));
    }
    true
}

pub fn free_port() -> u16 {
    free_ports(1)
}

/// The first of `count` consecutive loopback ports that no other test on this machine will get.
/// Later calls give higher ports, so phones' serials sort in the order in which they were started.
pub fn free_ports(count: u16) -> u16 {
    // The locks last as long as this process, so a server can restart on its port.
    static RESERVATIONS: Mutex<(u16, Vec<File>)> = Mutex::new((PORTS.start, Vec::new()));
    let folder = env::temp_dir().join("tapswarm-test-ports");
    fs::create_dir_all(&folder).expect("the temporary folder is writable");
    let reserve = |port: u16| {
        let lock = File::create(folder.join(port.to_string())).ok()?;
        lock.try_lock().ok()?;
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok().map(|_| lock)
    };
    let (next, held) = &mut *RESERVATIONS.lock().expect("no test panics while reserving");
    for first in *next..PORTS.end {
        if let Some(locks) = (first..first + count).map(reserve).collect::<Option<Vec<_>>>() {
            held.extend(locks);
            *next = first + count;
            return first;
        }
    }
    panic!("no {count} free ports");
}
