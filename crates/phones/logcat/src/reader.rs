//! Follows a log line by line, keeping the reports of different writers apart.

use std::time::Duration;

use tapswarm_core::{Component, Crash, CrashKind};

use crate::detectors::{Detectors, Found};
use crate::line::{Line, Prefix};
use crate::line_event::{LineEvent, notice};
use crate::occurrences::Occurrences;
use crate::record::{Record, Reporter};
use crate::report::{MAX_LINE_BYTES, Progress, Report, ReportFormat};

/// One more closes the oldest with what it has.
pub const MAX_OPEN_REPORTS: usize = 32;
/// A report that has not grown for this long, by the log's own clock, is whole.
const REPORT_PAUSE: Duration = Duration::from_secs(3);
/// Stands in for any wait in a log without times.
const PATIENCE_LINES: u64 = 20_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogEvent {
    /// Once for each occurrence, and before the death of its process.
    Crash { crash: Crash, pid: Option<u32> },
    /// Something other than a crash. Its package is empty where the log does not say.
    Finding { finding: Crash, pid: Option<u32> },
    /// An activity came to the front. Android often says so more than once.
    Resumed(Component),
    /// `process` keeps its `:suffix`.
    ProcessDied { process: String, pid: u32 },
}

/// A place in the log.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LogPosition {
    line: u64,
    time: Option<Duration>,
}

impl LogPosition {
    pub fn time_from(self, other: Self) -> Option<Duration> {
        Some(self.time?.abs_diff(other.time?))
    }

    pub fn is_past(self, earlier: Self, wait: Duration) -> bool {
        match self.time.zip(earlier.time) {
            Some((now, then)) => now > then + wait,
            None => self.line - earlier.line > PATIENCE_LINES,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Writer {
    pid: Option<u32>,
    tid: Option<u32>,
    tag: String,
}

#[derive(Debug)]
struct OpenReport {
    writer: Writer,
    report: Report,
    last_line: LogPosition,
}

/// Reads a log as it is written. Its memory is bounded whatever comes in.
#[derive(Debug, Default)]
pub struct LogReader {
    now: LogPosition,
    /// The writer of the latest prefix, to whom lines without one belong.
    writer: Writer,
    is_under_heading: bool,
    open: Vec<OpenReport>,
    occurrences: Occurrences,
    detectors: Detectors,
}

impl LogReader {
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes one line without its newline, and returns what it completes.
    pub fn push(&mut self, line: &str) -> Vec<LogEvent> {
        let mut events = Vec::new();
        self.now.line += 1;
        match Line::parse(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]) {
            Line::Heading(prefix) => {
                self.follow(prefix, &mut events);
                self.is_under_heading = true;
            }
            Line::Prefixed(prefix, message) => {
                self.follow(prefix, &mut events);
                self.is_under_heading = false;
                self.read(message, true, &mut events);
            }
            Line::Divider => {}
            // The long format ends each record with an empty line.
            Line::Bare("") if self.is_under_heading => {}
            Line::Bare(message) => self.read(message, self.is_under_heading, &mut events),
        }
        let now = self.now;
        self.close_where(|open| now.is_past(open.last_line, REPORT_PAUSE), &mut events);
        self.occurrences.expire(now, &mut events);
        let is_dying =
            |pid| self.occurrences.is_waiting() || self.open.iter().any(|open| open.pid() == pid);
        let found = self.detectors.expire(now, is_dying);
        self.tell(found, &mut events);
        events
    }

    /// Emits what is still open, for when the log has gone quiet or ended. Reading can go on, and
    /// later records of a flushed occurrence give no second crash.
    pub fn flush(&mut self) -> Vec<LogEvent> {
        let mut events = Vec::new();
        self.close_where(|_| true, &mut events);
        self.occurrences.flush(&mut events);
        let found = self.detectors.flush();
        self.tell(found, &mut events);
        events
    }

    /// Whether [`flush`](Self::flush) has something to close.
    pub fn is_mid_report(&self) -> bool {
        !self.open.is_empty() || self.is_awaiting_report() || self.detectors.is_mid_report()
    }

    /// Whether a crash has been announced and its report has yet to come. A tombstone can follow
    /// `Fatal signal` by seconds, and `ANR in` can follow `am_anr` by more, so a short silence is
    /// then no reason to flush.
    pub fn is_awaiting_report(&self) -> bool {
        self.occurrences.is_waiting()
    }

    fn follow(&mut self, prefix: Prefix, events: &mut Vec<LogEvent>) {
        let Prefix { time, pid, tid, tag } = prefix;
        self.now.time = time;
        (self.writer.pid, self.writer.tid) = (pid, tid);
        tag.clone_into(&mut self.writer.tag);
        // A thread logs its exception in one go, and then has its process killed. `chatty` stands
        // in for repeated lines.
        let has_moved_on = |open: &OpenReport| {
            open.report.is_java()
                && pid.is_some()
                && (open.writer.pid, open.writer.tid) == (pid, tid)
                && (tid.is_some() || tag == "Process")
                && tag != open.writer.tag
                && tag != "chatty"
        };
        self.close_where(has_moved_on, events);
    }

    fn tell(&self, found: Found, events: &mut Vec<LogEvent>) {
        for (pid, finding) in found {
            events.push(LogEvent::Finding {
                finding: finding.signed(self.occurrences.package_of(pid)),
                pid,
            });
        }
    }

    fn read(&mut self, message: &str, is_attributed: bool, events: &mut Vec<LogEvent>) {
        let found = self.detectors.read(self.writer.pid, &self.writer.tag, message, self.now);
        self.tell(found, events);
        if let Some(index) = self.open.iter().position(|open| open.writer == self.writer) {
            let open = &mut self.open[index];
            open.last_line = self.now;
            let progress = open.report.add(message, is_attributed && !self.writer.tag.is_empty());
            if progress != Progress::Open {
                self.close(index, events);
            }
            if progress != Progress::Refused {
                return;
            }
        }
        // Android Studio indents a record's later lines in place of repeating the prefix.
        let has_tag = is_attributed || message.starts_with("    ");
        let tag = if has_tag { self.writer.tag.as_str() } else { "" };
        if let Some(form) = ReportFormat::started_by(tag, message) {
            if self.open.len() == MAX_OPEN_REPORTS {
                self.close(0, events);
            }
            let report = Report::new(form, message);
            self.open.push(OpenReport { writer: self.writer.clone(), report, last_line: self.now });
        } else if let Some(notice) = notice(tag, self.writer.pid.filter(|_| has_tag), message) {
            self.take_notice(notice, events);
        }
    }

    fn take_notice(&mut self, notice: LineEvent, events: &mut Vec<LogEvent>) {
        match notice {
            LineEvent::Resumed(component) => events.push(LogEvent::Resumed(component)),
            LineEvent::Started { process, pid } => self.occurrences.started(process, pid, events),
            LineEvent::Crash(mut record) => {
                self.close_where(|open| open.is_ended_by(&record), events);
                self.detectors.explain(&mut record);
                self.occurrences.add(record, self.now, events);
            }
            LineEvent::Died { process, pid, is_event } => {
                self.close_where(|open| open.pid() == Some(pid), events);
                self.occurrences.died(process, pid, is_event, events);
            }
        }
    }

    fn close_where(&mut self, is_whole: impl Fn(&OpenReport) -> bool, events: &mut Vec<LogEvent>) {
        while let Some(index) = self.open.iter().position(&is_whole) {
            self.close(index, events);
        }
    }

    fn close(&mut self, index: usize, events: &mut Vec<LogEvent>) {
        let closed = self.open.remove(index);
        // The first thread to die is the cause, even if a later one's report ends sooner.
        if self.open[..index].iter().any(|earlier| earlier.dies_with(&closed)) {
            return;
        }
        let OpenReport { writer, report, last_line } = closed;
        if let Some(mut record) = report.into_record(writer.pid, writer.tid, &writer.tag) {
            self.detectors.explain(&mut record);
            self.occurrences.add(record, last_line, events);
        }
    }
}

impl OpenReport {
    fn pid(&self) -> Option<u32> {
        self.report.subject(self.writer.pid).0
    }

    fn dies_with(&self, other: &Self) -> bool {
        self.report.is_java()
            && other.report.is_java()
            && self.pid().is_some_and(|pid| other.pid() == Some(pid))
    }

    /// The activity manager hears of a crash only after its report has been logged.
    fn is_ended_by(&self, record: &Record) -> bool {
        let (pid, process) = self.report.subject(self.writer.pid);
        record.reporter == Reporter::Event
            && record.finding.kind != CrashKind::Anr
            && self.report.has_frames()
            && record.pid.map_or(process == Some(&record.process), |known| Some(known) == pid)
    }
}
