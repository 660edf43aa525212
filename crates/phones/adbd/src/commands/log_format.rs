//! How logcat prints a record.

use tapswarm_simulator::log::{Buffer, Record, SYSTEM_SERVER_PID};

use crate::android::NOUGAT;

pub(super) const BUFFERS: [(&str, Buffer); 4] = [
    ("main", Buffer::Main),
    ("events", Buffer::Events),
    ("system", Buffer::System),
    ("crash", Buffer::Crash),
];
const LAYOUTS: [&str; 8] =
    ["brief", "long", "process", "raw", "tag", "thread", "threadtime", "time"];
/// With the API level that brought each.
const MODIFIERS: [(&str, u32); 7] = [
    ("printable", 23),
    ("usec", 23),
    ("epoch", NOUGAT),
    ("uid", NOUGAT),
    ("UTC", NOUGAT),
    ("year", NOUGAT),
    ("zone", NOUGAT),
];

pub(super) struct LogFormat<'f> {
    layout: &'f str,
    modifiers: Vec<&'f str>,
}

impl<'f> LogFormat<'f> {
    /// Fails with the name that this release does not know.
    pub fn of(names: impl Iterator<Item = &'f str>, api_level: u32) -> Result<Self, &'f str> {
        let layout = if api_level >= 23 { "threadtime" } else { "brief" };
        let mut format = Self { layout, modifiers: Vec::new() };
        for name in names {
            if LAYOUTS.contains(&name) {
                format.layout = name;
            } else if MODIFIERS.iter().any(|(known, since)| *known == name && api_level >= *since) {
                format.modifiers.push(name);
            } else {
                return Err(name);
            }
        }
        Ok(format)
    }

    fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    fn time(&self, record: &Record) -> String {
        let fraction = record.time.strftime(if self.has("usec") { "%.6f" } else { "%.3f" });
        if self.has("epoch") {
            return format!("{:19}{fraction}", record.time.as_second());
        }
        let date = if self.has("year") { "%Y-%m-%d %H:%M:%S" } else { "%m-%d %H:%M:%S" };
        let zone = if self.has("zone") || self.has("UTC") { " +0000" } else { "" };
        format!("{}{fraction}{zone}", record.time.strftime(date))
    }

    pub fn print(&self, record: &Record) -> String {
        let (Record { pid, tid, priority, tag, message, .. }, time) = (record, self.time(record));
        let uid = match (self.has("uid"), *pid) {
            (false, _) => "",
            (true, ..=SYSTEM_SERVER_PID) => " 1000:",
            (true, _) => "10154:",
        };
        let prefix = match self.layout {
            "long" => {
                return format!(
                    "[ {time} {uid}{pid:5}:{tid:5} {priority}/{tag:<8} ]\n{message}\n\n"
                );
            }
            "process" => {
                return record.framed(&format!("{priority}({uid}{pid:5}) "), &format!("  ({tag})"));
            }
            "brief" => format!("{priority}/{tag:<8}({uid}{pid:5}): "),
            "raw" => String::new(),
            "tag" => format!("{priority}/{tag:<8}: "),
            "thread" => format!("{priority}({uid}{pid:5}:{tid:5}) "),
            "time" => format!("{time} {priority}/{tag:<8}({uid}{pid:5}): "),
            _ => format!("{time} {}{pid:5} {tid:5} {priority} {tag:<8}: ", uid.replace(':', " ")),
        };
        record.framed(&prefix, "")
    }
}
