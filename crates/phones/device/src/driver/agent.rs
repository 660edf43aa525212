//! The driver that talks to openatx's uiautomator2 agent, which stays resident on the phone.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tapswarm_core::{MAX_DUMP_DEPTH, PINCH_REACH, Point};
use tapswarm_phone::{ImageFormat, PhoneError, Screenshot};
use tokio::io::AsyncReadExt;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::rpc;
use super::seam::{
    Driver, DriverError, Input, LONG_TAP_MS, SWIPE_MS, automation_is_held, swipe_ms,
};
use crate::adb::{Device, Output, ShellCommand, Stream};

const REMOTE_JAR: &str = "/data/local/tmp/u2.jar";
const START: &str = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p";
const START_DEADLINE: Duration = Duration::from_secs(30);
const STOP_DEADLINE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);
/// Android takes a moment to notice that UiAutomation's last holder has died.
const HANDOVER_PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(1)];
const MAX_START_OUTPUT_BYTES: u64 = 64 << 10;

const TAP_MS: u32 = 20;
const SWIPE_STEP_MS: u32 = 5;
/// The agent's default of 50 cuts off React Native and Compose screens.
const DUMP_DEPTH: usize = MAX_DUMP_DEPTH / 2;
const JPEG_QUALITY: u8 = 50;
const MASK_CLASS_NAME_MATCHES: u32 = 0x20;
const MASK_FOCUSED: u32 = 0x02_0000;

pub(super) struct AgentDriver {
    device: Device,
    /// Holds the agent's shell stream, whose end ends the agent. Empty for an agent that was
    /// running already.
    process: JoinSet<Output>,
}

impl AgentDriver {
    pub async fn start(device: &Device, jar: Option<&Path>) -> Result<Self, PhoneError> {
        let Some(jar) = jar.filter(|jar| jar.is_file()) else {
            let place = jar.map(|jar| format!(" at {}", jar.display())).unwrap_or_default();
            return Err(PhoneError::refused(format!(
                "there is no uiautomator2 agent{place}; get it with `tapswarm agent fetch`"
            )));
        };
        let mut driver = Self { device: device.clone(), process: JoinSet::new() };
        if rpc::is_alive(device).await {
            return Ok(driver);
        }
        device.push(jar, REMOTE_JAR).await?;
        let mut pauses = HANDOVER_PAUSES.into_iter();
        while let Some(last_words) = driver.launch().await? {
            let text = last_words.text();
            let is_held = text.contains("already registered") || text.contains("Killed");
            if let Some(pause) = pauses.next().filter(|_| is_held) {
                sleep(pause).await;
                continue;
            }
            device.probe().await?;
            return Err(PhoneError::refused(if is_held {
                automation_is_held(device).await
            } else {
                format!("the agent quit as it started: {}", last_words.excerpt())
            }));
        }
        Ok(driver)
    }

    /// Returns the agent's output if it quit.
    async fn launch(&mut self) -> Result<Option<Output>, PhoneError> {
        let script = ShellCommand::new(START, &[&rpc::PORT]);
        self.process.spawn(drain(self.device.spawn("starting the agent", &script).await?));
        let started = async {
            loop {
                if let Some(ended) = self.process.try_join_next() {
                    return Ok(Some(ended?));
                }
                if rpc::is_alive(&self.device).await {
                    return Ok(None);
                }
                sleep(POLL).await;
            }
        };
        self.device.within("starting the agent", START_DEADLINE, started).await
    }

    async fn call(&self, method: &str, params: Value) -> Result<Value, DriverError> {
        rpc::call(&self.device, method, params).await
    }

    async fn act(&self, method: &str, params: Value) -> Result<(), DriverError> {
        match self.call(method, params).await? {
            Value::Bool(false) => Err(rpc::failed(method, "Android did not accept the event")),
            _ => Ok(()),
        }
    }

    async fn tap(&self, at: Point, hold_ms: u32) -> Result<(), DriverError> {
        self.act("click", json!([at.x, at.y, hold_ms])).await
    }

    async fn fill_focused_field(&self, text: &str) -> Result<(), DriverError> {
        // `setText` taps what it finds, so it must find nothing but a field.
        let field = json!({
            "mask": MASK_FOCUSED | MASK_CLASS_NAME_MATCHES,
            "focused": true,
            "classNameMatches": ".*(EditText|AutoCompleteTextView)",
            "childOrSibling": [],
            "childOrSiblingSelector": [],
        });
        match self.act("setText", json!([field, text])).await {
            Err(DriverError::Phone(PhoneError::Failed(_))) => {}
            done => return done,
        }
        // Keys reach fields of any class, but Android 13 lays a clipboard preview over the app.
        self.act("clearInputText", json!([])).await?;
        if text.is_empty() {
            return Ok(());
        }
        self.act("setClipboard", json!([null, text])).await?;
        self.act("pasteClipboard", json!([])).await
    }
}

/// Keeps the start of the output and reads the rest, since a full pipe would stall the agent.
async fn drain(mut stream: Stream) -> Output {
    let mut start = Vec::new();
    if (&mut stream).take(MAX_START_OUTPUT_BYTES).read_to_end(&mut start).await.is_ok() {
        let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    }
    Output(start)
}

#[async_trait]
impl Driver for AgentDriver {
    fn name(&self) -> &'static str {
        "agent"
    }

    async fn dump(&mut self) -> Result<Arc<str>, DriverError> {
        let xml = self.call("dumpWindowHierarchy", json!([false, DUMP_DEPTH])).await?;
        xml.as_str()
            .map(Arc::from)
            .ok_or_else(|| rpc::failed("dump", "it returned no UI hierarchy"))
    }

    async fn inject(&mut self, input: Input<'_>) -> Result<(), DriverError> {
        match input {
            Input::Tap(at) => self.tap(at, TAP_MS).await,
            Input::LongTap(at) => self.tap(at, LONG_TAP_MS).await,
            Input::Swipe(from, to) => {
                let steps = swipe_ms(from, to) / SWIPE_STEP_MS;
                self.act("swipe", json!([from.x, from.y, to.x, to.y, steps])).await
            }
            Input::Pinch { at, spreads } => {
                let finger = |by: i32| json!({"x": at.x + by, "y": at.y});
                let (near, far) = (PINCH_REACH / 4, PINCH_REACH);
                let (from, to) = if spreads { (near, far) } else { (far, near) };
                // The fingers go where they are told, so any widget will do.
                let any = json!({"mask": 0, "childOrSibling": [], "childOrSiblingSelector": []});
                let [a, b, c, d] = [-from, from, -to, to].map(finger);
                self.act("gesture", json!([any, a, b, c, d, SWIPE_MS / SWIPE_STEP_MS])).await
            }
            Input::Key(code) => self.act("pressKeyCode", json!([code])).await,
            Input::Fill(text, _) => {
                self.fill_focused_field(text).await.map_err(|error| match error {
                    DriverError::Dead { reason, .. } => {
                        DriverError::Dead { reason, may_have_landed: true }
                    }
                    other => other,
                })
            }
        }
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, DriverError> {
        let answer = self.call("takeScreenshot", json!([1, JPEG_QUALITY])).await?;
        let Some(lines) = answer.as_str().filter(|text| !text.is_empty()) else { return Ok(None) };
        let jpeg = BASE64_STANDARD
            .decode(lines.lines().collect::<String>())
            .map_err(|error| rpc::failed("takeScreenshot", &error.to_string()))?;
        Ok(Some(Screenshot::encoded(ImageFormat::Jpeg, jpeg)))
    }

    async fn stop(&mut self) -> Result<(), PhoneError> {
        self.process.shutdown().await;
        rpc::get(&self.device, "/stop").await;
        let give_up = Instant::now() + STOP_DEADLINE;
        while Instant::now() < give_up && rpc::is_alive(&self.device).await {
            sleep(POLL).await;
        }
        Ok(())
    }
}
