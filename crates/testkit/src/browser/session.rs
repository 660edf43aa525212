//! Starts Chromium or Firefox, and speaks WebDriver BiDi to it.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;

use crate::{Process, free_port, tool, wait_until};

const PATIENCE: Duration = Duration::from_secs(180);

const CHROMIUM_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const FIREFOX_PREFERENCES: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
"#;

pub(super) struct Session {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// Uncaught exceptions, and what the page logged as an error.
    pub(super) errors: Vec<String>,
    _process: Process,
    _profile: TempDir,
}

impl Session {
    pub(super) fn chromium() -> Self {
        let (profile, port) = (TempDir::new().expect("a temporary folder"), free_port());
        let mut flags = Vec::from(CHROMIUM_FLAGS.map(str::to_owned));
        // Over a pipe, Chromium ends when its driver does.
        flags.push("--remote-debugging-pipe".to_owned());
        flags.push(format!("--user-data-dir={}", profile.path().display()));
        // It has no sandbox for root.
        if fs::metadata(profile.path()).expect("it exists").uid() == 0 {
            flags.push("--no-sandbox".to_owned());
        }
        let mut driver = Command::new(tool("chromedriver"));
        driver.arg(format!("--port={port}")).env("TMPDIR", profile.path());
        let options = json!({"goog:chromeOptions": {"binary": tool("chromium"), "args": flags}});
        Self::connect(Process::spawn(&mut driver), port, options, profile)
    }

    pub(super) fn firefox() -> Self {
        let (profile, port) = (TempDir::new().expect("a temporary folder"), free_port());
        fs::write(profile.path().join("user.js"), FIREFOX_PREFERENCES).expect("it is writable");
        let mut firefox = Command::new(tool("firefox-esr"));
        firefox.args(["--headless", "--no-remote", "--remote-debugging-port", &port.to_string()]);
        firefox.arg("--profile").arg(profile.path()).env("HOME", profile.path());
        Self::connect(Process::spawn(&mut firefox), port, json!({}), profile)
    }

    fn connect(process: Process, port: u16, capabilities: Value, profile: TempDir) -> Self {
        let open = || {
            let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
            stream.set_read_timeout(Some(PATIENCE)).and(stream.set_nodelay(true)).ok()?;
            Some(tungstenite::client(format!("ws://127.0.0.1:{port}/session"), stream).ok()?.0)
        };
        let mut socket = None;
        wait_until("the browser listens", || {
            socket = open();
            socket.is_some()
        });
        let (socket, errors) = (socket.expect("it is open"), Vec::new());
        let mut session = Self { socket, last_id: 0, errors, _process: process, _profile: profile };
        session.call("session.new", json!({"capabilities": {"alwaysMatch": capabilities}}));
        session.call("session.subscribe", json!({"events": ["log.entryAdded"]}));
        session
    }

    #[track_caller]
    pub(super) fn call(&mut self, method: &str, params: Value) -> Value {
        self.attempt(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// For a call that may meet a page as it goes away.
    pub(super) fn attempt(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let request = json!({"id": self.last_id, "method": method, "params": params});
        self.socket.send(request.to_string().into()).expect("the browser listens");
        loop {
            let data = self.socket.read().expect("the browser answers").into_data();
            let mut message: Value = serde_json::from_slice(&data).unwrap_or_default();
            if message["id"] == self.last_id {
                return match message["type"] == "success" {
                    true => Ok(message["result"].take()),
                    false => Err(message["message"].take()),
                };
            } else if message["params"]["level"] == "error" {
                self.errors.push(message["params"]["text"].to_string());
            }
        }
    }
}

/// A script's result as plain JSON.
pub(super) fn plain(remote: &Value) -> Value {
    let items = || remote["value"].as_array().into_iter().flatten();
    let entry = |pair: &Value| (pair[0].as_str().unwrap_or_default().to_owned(), plain(&pair[1]));
    match remote["type"].as_str() {
        Some("array") => items().map(plain).collect(),
        Some("object") => Value::Object(items().map(entry).collect()),
        _ => remote["value"].clone(),
    }
}
