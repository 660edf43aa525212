//! One phone's shell and agent, without adb in between.

use std::fs;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tapswarm_testkit::agent_jar;
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

use crate::android::{Device, DeviceState, Image};
use crate::shell::{Shell, Source, pipe};
use crate::tests::fixture::{PACKAGE, notes};
use crate::{Fault, RackOptions, agent};

pub const START_AGENT: &str = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main";

/// Its clock is paused, so waiting takes no time.
pub struct Console {
    pub phone: DeviceState,
    runtime: Runtime,
    connected: watch::Sender<()>,
}

impl Console {
    pub fn new(api_level: u32) -> Self {
        let image = Image::new(notes(), RackOptions { api_level, ..Default::default() });
        Self {
            phone: Arc::new(Mutex::new(Device::boot(Arc::new(image), 0))),
            runtime: Builder::new_current_thread()
                .enable_time()
                .start_paused(true)
                .build()
                .unwrap(),
            connected: watch::Sender::default(),
        }
    }

    pub fn launched() -> Self {
        let console = Self::new(33);
        console.text(&format!("am start -n {PACKAGE}/.Home"));
        console
    }

    pub fn with_agent() -> Self {
        let console = Self::launched();
        let jar = fs::read(agent_jar()).unwrap();
        console.phone.lock().files.write("/data/local/tmp/u2.jar", jar).unwrap();
        console.text(&format!("{START_AGENT} >/dev/null 2>&1 & sleep 1"));
        console
    }

    /// Both outputs as they came, and the exit status.
    pub fn run(&self, script: &str) -> (String, u8) {
        let ((host, output), stdin) = (pipe(), Source::of(Vec::new()));
        let shell =
            Shell::new(Arc::clone(&self.phone), stdin, host, true, self.connected.subscribe());
        let session = async { tokio::join!(output.read(usize::MAX), shell.session(script, false)) };
        let (bytes, status) = self.runtime.block_on(session);
        (String::from_utf8_lossy(&bytes).into_owned(), status)
    }

    pub fn text(&self, script: &str) -> String {
        self.run(script).0
    }

    pub fn dump(&self) -> String {
        self.text("uiautomator dump /dev/tty")
    }

    pub fn inject(&self, fault: Fault) {
        self.phone.lock().inject(fault);
    }

    /// All that the agent answers before it hangs up.
    pub fn http(&self, request: &str) -> String {
        let ((mut near, far), mut response) = (duplex(1 << 16), String::new());
        let asking = async {
            near.write_all(request.as_bytes()).await.unwrap();
            near.read_to_string(&mut response).await.unwrap();
        };
        let _ =
            self.runtime.block_on(async { tokio::join!(asking, agent::serve(far, &self.phone)) });
        response
    }

    pub fn post(&self, content_type: &str, body: &str) -> Value {
        let head = format!("Content-Type: {content_type}\r\nContent-Length: {}", body.len());
        let response = self.http(&format!("POST /jsonrpc/0 HTTP/1.1\r\n{head}\r\n\r\n{body}"));
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    pub fn call(&self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.post("application/json; charset=UTF-8", &request.to_string())
    }
}
