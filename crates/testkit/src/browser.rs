//! A real Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;
use std::{env, fs, thread};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{tool, wait_until};

const PATIENCE: Duration = Duration::from_secs(180);

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
    /// Uncaught exceptions, and breaches of the content policy.
    pub errors: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().expect("a temporary folder");
        // Chromium reads descriptor 3 and writes 4. It has no sandbox for root.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1"#])
            .arg(tool("chromium"))
            .args(["--headless", "--disable-gpu", "--remote-debugging-pipe", "--no-first-run"])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
            ])
            .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args(
                (fs::metadata(profile.path()).expect("it exists").uid() == 0)
                    .then_some("--no-sandbox"),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Chromium starts");
        let (output, (sender, messages)) =
            (process.stdout.take().expect("a pipe"), sync_channel(1024));
        thread::spawn(move || {
            let messages = BufReader::new(output).split(0).map_while(Result::ok);
            messages
                .filter_map(|it| serde_json::from_slice(&it).ok())
                .try_for_each(|it| sender.send(it))
        });
        let mut browser = Self {
            process,
            messages,
            last_id: 0,
            session: None,
            errors: Vec::new(),
            _profile: profile,
        };
        let target =
            browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attach = json!({"targetId": target, "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call("Log.enable", json!({}));
        browser.resize(1280, 800);
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        let input = self.process.stdin.as_mut().expect("a pipe");
        input.write_all(format!("{request}\0").as_bytes()).expect("Chromium listens");
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("Chromium answers");
            if message["id"] == self.last_id {
                return message["result"].take();
            } else if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["source"] == "security"
            {
                self.errors.push(message["params"].to_string());
            }
        }
    }

    pub fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": "about:blank"}));
        self.call("Page.navigate", json!({"url": url}));
    }

    /// Goes on inside the page's one sandboxed frame, which Chromium runs in a process of its own.
    pub fn enter_frame(&mut self) {
        let mut frame = Value::Null;
        wait_until("the frame loads", || {
            let targets = self.call("Target.getTargets", json!({}))["targetInfos"].take();
            let found = targets.as_array().into_iter().flatten().find(|it| it["type"] == "iframe");
            frame = found.map_or(Value::Null, |it| it["targetId"].clone());
            found.is_some()
        });
        let attach = json!({"targetId": frame, "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", attach)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.call("Log.enable", json!({}));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// Waits until the page shows these words.
    pub fn read(&mut self, words: &str) {
        // Until its style sheet and script are there, a page shows the words of all its stages.
        let script = format!(
            "document.readyState == 'complete' && document.body.innerText.includes({})",
            json!(words)
        );
        wait_until(&format!("the page says {words:?}"), || self.evaluate(&script) == true);
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, (0.5, 0.5), (0.5, 0.5));
    }

    /// With the mouse, between fractions of an element's width and height.
    pub fn drag(&mut self, selector: &str, from: (f64, f64), to: (f64, f64)) {
        // Chromium drops input to a page that it has not painted yet.
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
        let frame = self.evaluate(&format!(
            "{{ const it = document.querySelector({}); it.scrollIntoView({{block: 'nearest'}}); it.getBoundingClientRect().toJSON() }}",
            json!(selector)
        ));
        let at = |start: &str, length: &str, share: f64| {
            Some(frame[start].as_f64()? + frame[length].as_f64()? * share)
        };
        // One timestamp for both, or a busy machine would make a long press of it.
        let timestamp = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        for (kind, (across, down)) in [("mousePressed", from), ("mouseReleased", to)] {
            let (x, y) = (at("x", "width", across), at("y", "height", down));
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "timestamp": timestamp});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Keeps a picture for people to look at, if `TAPSWARM_SCREENSHOTS` names a folder.
    pub fn photograph(&mut self, name: &str) {
        let Some(folder) = env::var_os("TAPSWARM_SCREENSHOTS").map(PathBuf::from) else { return };
        let shot = self.call("Page.captureScreenshot", json!({}));
        let png = STANDARD.decode(shot["data"].as_str().expect("a picture")).expect("Base64");
        fs::write(folder.join(format!("{name}.png")), png).expect("the folder is writable");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
