//! A report of several lines: what starts one, which lines belong to it and when it is whole.

use crate::frames::frame_text;
use crate::record::{Record, Reporter, package_of};
use crate::text::{between, field, number_after, starts_with_any};
use crate::{anr, java, native};

/// Longer lines are cut. Android's own limit for a log record is about 4 KiB.
pub const MAX_LINE_BYTES: usize = 16 * 1024;
/// A report is closed with what it has once it holds this many lines.
pub const MAX_REPORT_LINES: usize = 4096;
/// A report is closed with what it has once it holds this many bytes.
pub const MAX_REPORT_BYTES: usize = 512 * 1024;
/// Deeper frames are dropped, so that a stack overflow leaves room for the causes below it.
pub(crate) const MAX_THROWABLE_FRAMES: usize = 512;

const XCRASH_TRACE: &str = "java stacktrace:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportFormat {
    Java,
    Tombstone,
    Anr,
    Monkey,
    XcrashJava,
    XcrashAnr,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Open,
    /// The line was the report's last.
    Whole,
    /// The report had ended before this line.
    Refused,
}

#[derive(Debug)]
pub(crate) struct Report {
    form: ReportFormat,
    text: String,
    lines: usize,
    /// Frames since the last line that was not one.
    frame_run: usize,
}

impl ReportFormat {
    /// The kind of report that this line starts. `tag` is empty where the format has none.
    pub fn started_by(tag: &str, message: &str) -> Option<Self> {
        let text = message.trim_start();
        let is_from = |tags: &[&str]| tag.is_empty() || starts_with_any(tag, tags);
        if (is_fatal_heading(text) || is_process_line(text)) && is_from(&["AndroidRuntime"]) {
            Some(Self::Java)
        } else if (is_banner(text) || is_pid_line(text)) && is_from(&["DEBUG", "AEE"]) {
            Some(Self::Tombstone)
        } else if anr_process(text).is_some() && is_from(&["ActivityManager", "ANR", "Anr"]) {
            Some(Self::Anr)
        } else if text.starts_with("CRASH: ") && text.contains(" (pid ") && tag.is_empty() {
            Some(Self::Monkey)
        } else {
            None
        }
    }
}

fn is_fatal_heading(text: &str) -> bool {
    starts_with_any(text, &["FATAL EXCEPTION:", "*** FATAL EXCEPTION IN SYSTEM PROCESS:"])
}

fn is_process_line(text: &str) -> bool {
    text.starts_with("Process: ") && text.contains(", PID: ")
}

fn is_banner(text: &str) -> bool {
    text.starts_with("*** *** *** ***")
}

fn is_pid_line(text: &str) -> bool {
    text.starts_with("pid: ") && text.contains(">>> ")
}

/// The window manager's `ANR in Window{...}` names no process, and need not lead to an ANR.
fn anr_process(text: &str) -> Option<&str> {
    let name = text.strip_prefix("ANR in ")?.split([' ', ',']).next()?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || "._:".contains(c));
    (is_name && (name.contains('.') || name == "system")).then_some(name)
}

impl Report {
    pub fn new(form: ReportFormat, first_line: &str) -> Self {
        Self { form, text: first_line.trim_start().to_owned(), lines: 1, frame_run: 0 }
    }

    pub fn is_java(&self) -> bool {
        self.form == ReportFormat::Java
    }

    pub fn has_frames(&self) -> bool {
        self.frame_run > 0
    }

    /// A line `is_attributed` when its format proves that the report's writer wrote it.
    pub fn add(&mut self, line: &str, is_attributed: bool) -> Progress {
        let text = line.trim_start();
        if self.is_interrupted_by(text, is_attributed) {
            return Progress::Refused;
        }
        let is_frame = match self.form {
            ReportFormat::Tombstone => native::is_frame(text),
            ReportFormat::XcrashAnr => self.frame_run > 0 || text.starts_with(anr::MAIN_THREAD),
            _ => frame_text(text).is_some() || (self.frame_run > 0 && text.starts_with("... ")),
        };
        if self.frame_run > 0 {
            match self.form {
                ReportFormat::XcrashAnr if anr::ends_thread(text) => return Progress::Refused,
                _ if is_frame => {}
                _ if text.is_empty() && !is_attributed => return Progress::Open,
                ReportFormat::Tombstone => return Progress::Refused,
                _ if is_attributed
                    || starts_with_any(text, &["at ", "Caused by", "Suppressed"]) => {}
                // The rest of a frame that a terminal wrapped.
                _ if !self.text.ends_with(')')
                    && text.ends_with(')')
                    && !text.contains(['(', ' ']) =>
                {
                    self.text.push_str(text);
                    return Progress::Open;
                }
                _ => return Progress::Refused,
            }
        }
        self.frame_run = if is_frame { self.frame_run + 1 } else { 0 };
        match (self.form, text) {
            (ReportFormat::Tombstone, "Crash type: 'java'") => self.form = ReportFormat::XcrashJava,
            (ReportFormat::Tombstone, "Crash type: 'anr'") => self.form = ReportFormat::XcrashAnr,
            _ => {}
        }
        if self.frame_run <= MAX_THROWABLE_FRAMES {
            self.text.push('\n');
            self.text.push_str(line);
            self.lines += 1;
        }
        let is_whole = self.lines >= MAX_REPORT_LINES
            || self.text.len() >= MAX_REPORT_BYTES
            || (self.form == ReportFormat::Anr
                && starts_with_any(text, &["Reason:", "Load:", "CPU usage"]));
        if is_whole { Progress::Whole } else { Progress::Open }
    }

    fn is_interrupted_by(&self, text: &str, is_attributed: bool) -> bool {
        match ReportFormat::started_by("", text) {
            // The dying thread logs this, with another stack, if it cannot reach the system.
            None => self.is_java() && text == "Error reporting crash",
            Some(ReportFormat::Java) if is_process_line(text) => !self.is_java() || self.lines > 1,
            Some(ReportFormat::Tombstone) if is_pid_line(text) && self.frame_run == 0 => false,
            // An exception's message can quote another report.
            Some(form) => !is_attributed || form == self.form,
        }
    }

    /// `pid`, `tid` and `tag` are those of the log's writer.
    pub fn into_record(self, pid: Option<u32>, tid: Option<u32>, tag: &str) -> Option<Record> {
        let text = self.text.trim_end();
        let heading = text.lines().next()?;
        let (pid, process) = self.subject(pid);
        let process = process.unwrap_or_default();
        let package = package_of(process);
        let after = |label| Some(text.split_once(label)?.1.split_once('\n')?.1);
        let (reporter, full) = match self.form {
            ReportFormat::Java => {
                let thread = heading.split_once(':').map_or("", |(_, name)| name.trim());
                let trace = trace_below_headings(text);
                (Reporter::Thread(tid, thread.to_owned()), java::finding(trace, package, text))
            }
            ReportFormat::Tombstone => (Reporter::Tombstone, Some(native::finding(text, process)?)),
            ReportFormat::Anr => {
                let reason = field(text, "Reason:").unwrap_or_default();
                (Reporter::AnrBlock(tag.to_owned()), Some(anr::finding(reason, package, text)))
            }
            ReportFormat::Monkey => {
                let trace = after("Build Time:");
                (Reporter::Tool, trace.and_then(|trace| java::finding(trace, package, text)))
            }
            ReportFormat::XcrashJava => {
                let trace = after(XCRASH_TRACE);
                (Reporter::Tool, trace.and_then(|trace| java::finding(trace, package, text)))
            }
            ReportFormat::XcrashAnr => (Reporter::Tool, Some(anr::finding("", package, text))),
        };
        let is_full = full.is_some();
        let finding = full.unwrap_or_else(|| {
            let message = field(text, "Long Msg:").unwrap_or_default();
            match field(text, "Short Msg:") {
                Some("Native crash") => native::from_description(message, text),
                class => java::without_frames(class.unwrap_or("Unknown exception"), message, text),
            }
        });
        Some(Record { reporter, pid, process: process.to_owned(), is_full, finding })
    }

    /// The pid and the name of the process that the report is about.
    pub fn subject(&self, writer: Option<u32>) -> (Option<u32>, Option<&str>) {
        let text = self.text.as_str();
        let heading = text.lines().next().unwrap_or_default();
        match self.form {
            ReportFormat::Java if heading.contains("IN SYSTEM PROCESS:") => {
                (writer, Some("system_server"))
            }
            ReportFormat::Java => {
                let line = text.lines().take(2).map(str::trim).find(|line| is_process_line(line));
                let pid = line.and_then(|line| number_after(line, "PID:"));
                (pid.or(writer), line.and_then(|line| between(line, "Process: ", ",")))
            }
            ReportFormat::Anr => {
                (field(text, "PID:").and_then(|pid| pid.parse().ok()), anr_process(heading))
            }
            ReportFormat::Monkey => {
                (number_after(heading, "(pid "), between(heading, "CRASH: ", " "))
            }
            ReportFormat::Tombstone | ReportFormat::XcrashJava | ReportFormat::XcrashAnr => {
                let line = field(text, "pid:").unwrap_or_default();
                (number_after(line, ""), between(line, ">>> ", " <<<"))
            }
        }
    }
}

pub(crate) fn trace_below_headings(mut text: &str) -> &str {
    loop {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        let line = line.trim_start();
        if !(is_fatal_heading(line) || starts_with_any(line, &["Process: ", "PID: "])) {
            return text;
        }
        text = rest;
    }
}
