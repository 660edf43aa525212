//! Reads a log that someone has saved or pasted.

use serde::Deserialize;

use crate::frames::frame_text;
use crate::line::Line;
use crate::{LogEvent, LogReader};

const CRASH_HEADINGS: [&str; 3] = [": FATAL EXCEPTION", ": ANR in ", ": Fatal signal "];

#[derive(Debug, thiserror::Error)]
pub enum NotALog {
    #[error(
        "no line of it is in one of logcat's formats; save it with `adb logcat -d > phone.log`"
    )]
    Text,
    #[error(
        "it mentions a crash, but those lines have extra text around logcat's own prefix; save \
         it with `adb logcat -d > phone.log`"
    )]
    Wrapped,
    #[error("it is JSON, and not a .logcat file of Android Studio: {0}")]
    Json(serde_json::Error),
}

/// Android Studio's `.logcat` file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    logcat_messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    header: Header,
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    pid: u32,
    tid: u32,
    tag: String,
    timestamp: Timestamp,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Timestamp {
    seconds: u64,
    nanos: u32,
}

/// Everything in a log of any of the formats that `docs/reference/crashes.md` lists.
pub fn read_log(text: &str) -> Vec<LogEvent> {
    let mut reader = LogReader::new();
    let mut events: Vec<_> = text.lines().flat_map(|line| reader.push(line)).collect();
    events.extend(reader.flush());
    events
}

/// Refuses a file in which it could have seen no crash.
pub fn read_saved_log(text: &str) -> Result<Vec<LogEvent>, NotALog> {
    // Chats and trackers turn spaces into these.
    let text = text.replace(['\u{a0}', '\u{202f}', '\u{2007}'], " ");
    if text.trim_start().starts_with('{') {
        let export: Export = serde_json::from_str(&text).map_err(NotALog::Json)?;
        return Ok(read_log(
            &export.logcat_messages.iter().flat_map(Message::lines).collect::<String>(),
        ));
    }
    let events = read_log(&text);
    let is_readable = |line| match Line::parse(line) {
        Line::Bare(text) => frame_text(text).is_some(),
        Line::Prefixed(..) | Line::Heading(_) | Line::Divider => true,
    };
    if events.is_empty() && !text.lines().any(is_readable) {
        Err(NotALog::Text)
    } else if !events.iter().any(|event| matches!(event, LogEvent::Crash { .. }))
        && CRASH_HEADINGS.iter().any(|heading| text.contains(heading))
    {
        Err(NotALog::Wrapped)
    } else {
        Ok(events)
    }
}

impl Message {
    fn lines(&self) -> impl Iterator<Item = String> {
        let Header { pid, tid, tag, timestamp: Timestamp { seconds, nanos } } = &self.header;
        self.message
            .lines()
            .map(move |line| format!("{seconds}.{nanos:09} {pid} {tid} I {tag}: {line}\n"))
    }
}
