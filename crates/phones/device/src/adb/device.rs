//! One phone behind the server: its streams and its shell.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::{MAX_DUMP_BYTES, Serial};
use tapswarm_phone::{Connection, PhoneError};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::server::request;
use super::{Server, ShellCommand, Stream};

/// For a command that a healthy phone finishes within a second or two.
pub(crate) const QUICK: Duration = Duration::from_secs(20);
const PROBE_DEADLINE: Duration = Duration::from_secs(5);
const MAX_OUTPUT_BYTES: usize = 2 * MAX_DUMP_BYTES;
/// What adbd accepts before Android 7, less the terminating NUL.
const MAX_REQUEST_BYTES: usize = 4095;
/// Follows every script, since a stream that is cut looks like one that ended.
const END_MARK: &str = ":tapswarm-end";
const MAX_EXCERPT_CHARS: usize = 300;

#[derive(Clone, Debug)]
pub(crate) struct Device {
    server: Arc<Server>,
    serial: Serial,
}

/// Standard output and standard error. Exit statuses are left out: Android's tools often exit 0
/// when they fail.
#[derive(Debug)]
pub(crate) struct Output(pub Vec<u8>);

impl Output {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    /// One short line for a message, without stack frames.
    pub fn excerpt(&self) -> String {
        let text = self.text();
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("at "));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).take(MAX_EXCERPT_CHARS).collect();
        if words.is_empty() {
            return "no output".to_owned();
        }
        words.join(" ").chars().filter(|c| !c.is_control()).take(MAX_EXCERPT_CHARS).collect()
    }
}

impl Device {
    pub fn new(server: Arc<Server>, serial: Serial) -> Self {
        Self { server, serial }
    }

    pub fn serial(&self) -> &Serial {
        &self.serial
    }

    pub async fn redial(&self) -> Result<(), PhoneError> {
        self.server.redial(&self.serial).await
    }

    /// Opens a service of the phone's adbd. The caller sets the deadline.
    pub async fn open(&self, service: &str) -> io::Result<Stream> {
        if service.len() > MAX_REQUEST_BYTES {
            return Err(io::Error::other("the command is too long for adb"));
        }
        let mut stream = self.server.dial().await.map_err(io::Error::other)?;
        request(&mut stream, &format!("host:transport:{}", self.serial)).await?;
        request(&mut stream, service).await?;
        Ok(stream)
    }

    /// Starts a command that runs until its stream is dropped: `shell:` gives it a terminal, whose
    /// hang-up ends it.
    pub async fn spawn(&self, what: &str, script: &ShellCommand) -> Result<Stream, PhoneError> {
        self.within(what, QUICK, self.open(&format!("shell:{script}"))).await
    }

    /// `what` names the work in messages, such as "reading the battery".
    pub async fn run(
        &self,
        what: &str,
        script: &ShellCommand,
        deadline: Duration,
    ) -> Result<Output, PhoneError> {
        self.within(what, deadline, self.execute(script)).await
    }

    /// Runs `work` under a deadline, and on failure finds out whether the phone is still there.
    pub async fn within<T>(
        &self,
        what: &str,
        deadline: Duration,
        work: impl Future<Output = io::Result<T>>,
    ) -> Result<T, PhoneError> {
        let failure = match timeout(deadline, work).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => format!("{what} failed: {error}"),
            Err(_) => format!("{what} took more than {} s", deadline.as_secs()),
        };
        self.probe().await?;
        Err(PhoneError::Failed(failure.into()))
    }

    /// Fails, always with [`PhoneError::Gone`], unless the phone's shell answers.
    pub async fn probe(&self) -> Result<(), PhoneError> {
        if let Ok(Ok(_)) =
            timeout(PROBE_DEADLINE, self.execute(&ShellCommand::new("true", &[]))).await
        {
            return Ok(());
        }
        let serial = &self.serial;
        let listed = timeout(PROBE_DEADLINE, self.server.connection(serial)).await;
        Err(PhoneError::gone(match listed {
            Ok(Ok(None)) => format!("{serial} is not attached; check its cable and `adb devices`"),
            Ok(Ok(Some(Connection::Unusable(reason)))) => format!("{serial}: {reason}"),
            Ok(Ok(Some(Connection::Ready))) => {
                format!("{serial} is attached but does not answer; plug it in again or restart it")
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the adb server does not answer; run `adb kill-server`".to_owned(),
        }))
    }

    /// `exec:` is the one service that passes bytes unchanged on every release from Android 5.
    async fn execute(&self, script: &ShellCommand) -> io::Result<Output> {
        let stream = self.open(&format!("exec:{script}; echo {END_MARK}")).await?;
        let mut bytes = Vec::new();
        stream.take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut bytes).await?;
        match bytes.trim_ascii_end().strip_suffix(END_MARK.as_bytes()).map(<[u8]>::len) {
            Some(length) => {
                bytes.truncate(length);
                Ok(Output(bytes))
            }
            None if bytes.len() == MAX_OUTPUT_BYTES => Err(io::Error::other(format!(
                "the output is larger than {} MiB",
                MAX_OUTPUT_BYTES >> 20
            ))),
            None => Err(io::Error::other("the output was cut short")),
        }
    }
}
