//! One entry of the log.

use jiff::Timestamp;

pub const SYSTEM_SERVER_PID: u32 = 563;
pub const APP_UID: u32 = 10_154;
pub const FINGERPRINT: &str =
    "tapswarm/simulator/simulator:13/TQ3A.230901.001/10750268:user/release-keys";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Main,
    Events,
    System,
    Crash,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub buffer: Buffer,
    pub time: Timestamp,
    pub pid: u32,
    pub tid: u32,
    /// One of `VDIWEF`.
    pub priority: char,
    pub tag: String,
    /// May have many lines, which logcat prints with a prefix each.
    pub message: String,
}

impl Record {
    pub fn new(
        buffer: Buffer,
        time: Timestamp,
        pid: u32,
        priority: char,
        tag: &str,
        message: impl Into<String>,
    ) -> Self {
        // The system logs from its binder threads, and an app from its main thread.
        let tid = if pid == SYSTEM_SERVER_PID { pid + 31 } else { pid };
        Self { buffer, time, pid, tid, priority, tag: tag.to_owned(), message: message.into() }
    }

    pub fn event(time: Timestamp, tag: &str, message: String) -> Self {
        Self::new(Buffer::Events, time, SYSTEM_SERVER_PID, 'I', tag, message)
    }

    /// In logcat's default format.
    pub fn threadtime(&self) -> String {
        let Self { pid, tid, priority, tag, .. } = self;
        let time = self.time.strftime("%m-%d %H:%M:%S%.3f");
        self.framed(&format!("{time} {pid:5} {tid:5} {priority} {tag:<8}: "), "")
    }

    pub fn framed(&self, prefix: &str, suffix: &str) -> String {
        let lines = self.message.strip_suffix('\n').unwrap_or(&self.message).split('\n');
        lines.flat_map(|line| [prefix, line, suffix, "\n"]).collect()
    }
}
