//! What the log has told so far.

use std::collections::VecDeque;
use std::time::Duration;

use tapswarm_core::{Component, CrashKind};
use tapswarm_logcat::{LogEvent, LogReader};
use tapswarm_phone::LoggedCrash;

use super::clock::{Clock, LogTime};
use super::cursor::Cursor;

/// A report is written in one go.
const REPORT_SILENCE: Duration = Duration::from_millis(300);
/// Android announces a native crash or an ANR, and then takes seconds to collect the stacks.
pub(super) const LATE_REPORT_SILENCE: Duration = Duration::from_secs(15);
const CONTEXT_LINES: usize = 400;
const MAX_CONTEXT_LINE_BYTES: usize = 1024;
/// An app in a crash loop can fill this only if nobody asks for news.
const MAX_UNTOLD_CRASHES: usize = 256;

pub(super) struct PendingCrash {
    pub logged: LoggedCrash,
    /// Set while an ANR's stack is still looked for.
    pub anr_pid: Option<u32>,
    pub searches: u32,
}

pub(super) struct CrashLog {
    clock: Clock,
    /// The app's package, and its processes that are named otherwise.
    processes: Vec<String>,
    reader: LogReader,
    context: VecDeque<String>,
    pub cursor: Cursor,
    pub resumed: Option<Component>,
    pub crashes: Vec<PendingCrash>,
    pub untold_lines: u64,
    /// The app's process, if it has ended with no crash on record.
    pub silent_death: Option<u32>,
    /// The driver itself has just stopped the app.
    pub expects_death: bool,
    last_crashed: Option<u32>,
}

impl CrashLog {
    pub fn new(clock: Clock, start: LogTime, processes: Vec<String>) -> Self {
        Self {
            clock,
            processes,
            reader: LogReader::new(),
            context: VecDeque::new(),
            cursor: Cursor::after(start),
            resumed: None,
            crashes: Vec::new(),
            untold_lines: 0,
            silent_death: None,
            expects_death: true,
            last_crashed: None,
        }
    }

    pub fn push(&mut self, line: &str) {
        // Lines without a time are logcat's own, such as the dividers between buffers.
        if !self.clock.stamp(line).is_some_and(|stamp| self.cursor.advance(stamp, line)) {
            return;
        }
        self.untold_lines += 1;
        if self.context.len() == CONTEXT_LINES {
            self.context.pop_front();
        }
        self.context.push_back(line[..line.floor_char_boundary(MAX_CONTEXT_LINE_BYTES)].to_owned());
        let events = self.reader.push(line);
        self.note(events);
    }

    pub fn is_mid_report(&self) -> bool {
        self.reader.is_mid_report()
    }

    /// How long a quiet log must stay so for an open report to count as whole.
    pub fn silence_that_ends_a_report(&self) -> Duration {
        if self.reader.is_awaiting_report() { LATE_REPORT_SILENCE } else { REPORT_SILENCE }
    }

    /// Takes a report that has not ended for complete.
    pub fn flush(&mut self) {
        let events = self.reader.flush();
        self.note(events);
    }

    fn note(&mut self, events: Vec<LogEvent>) {
        for event in events {
            match event {
                LogEvent::Resumed(component) => self.resumed = Some(component),
                LogEvent::Crash { crash, pid } | LogEvent::Finding { finding: crash, pid }
                    if self.processes.contains(&crash.package)
                        && self.crashes.len()
                            < MAX_UNTOLD_CRASHES / if crash.kind.is_crash() { 1 } else { 2 } =>
                {
                    if crash.kind.is_crash() {
                        (self.silent_death, self.last_crashed) = (None, pid);
                    }
                    let anr_pid = pid.filter(|_| crash.kind == CrashKind::Anr);
                    let log =
                        self.context.iter().flat_map(|line| [line.trim_start(), "\n"]).collect();
                    self.crashes.push(PendingCrash {
                        logged: LoggedCrash { crash, log },
                        anr_pid,
                        searches: 0,
                    });
                }
                LogEvent::ProcessDied { process, pid }
                    if self.processes.first() == Some(&process)
                        && !self.expects_death
                        && self.last_crashed != Some(pid)
                        && !self
                            .crashes
                            .iter()
                            .any(|untold| untold.logged.crash.kind.is_crash()) =>
                {
                    self.silent_death = Some(pid);
                }
                _ => {}
            }
        }
    }
}
