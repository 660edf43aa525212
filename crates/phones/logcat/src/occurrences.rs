//! Merges the records of one occurrence into one crash, and follows processes' lives to do so.

use std::collections::VecDeque;
use std::time::Duration;

use tapswarm_core::CrashKind;

use crate::reader::{LogEvent, LogPosition};
use crate::record::{Record, Reporter, package_of};

const MAX_OCCURRENCES: usize = 256;
const MAX_WITNESSES: usize = 16;
const MAX_PROCESSES: usize = 512;
/// Records further apart than this are about different occurrences.
const SAME_OCCURRENCE: Duration = Duration::from_secs(60);
/// How long a notice waits for its report. Android dumps many processes before it logs `ANR in`.
const WAIT_FOR_ANR_REPORT: Duration = Duration::from_secs(30);
const WAIT_FOR_CRASH_REPORT: Duration = Duration::from_secs(10);

#[derive(Debug)]
struct Occurrence {
    is_anr: bool,
    pid: Option<u32>,
    process: String,
    reporters: Vec<Reporter>,
    began: LogPosition,
    has_died: bool,
    /// The best record so far, until the crash is emitted.
    waiting: Option<Record>,
}

#[derive(Debug)]
struct Process {
    pid: u32,
    name: String,
    /// Set from the first record of its death to the second: whether the first was the event.
    died_by_event: Option<bool>,
}

#[derive(Debug, Default)]
pub(crate) struct Occurrences {
    recent: VecDeque<Occurrence>,
    processes: VecDeque<Process>,
}

impl Occurrence {
    fn includes(&self, record: &Record, now: LogPosition) -> bool {
        let is_same_process = match (self.pid, record.pid) {
            (Some(known), Some(new)) => known == new,
            _ if self.process.is_empty() || record.process.is_empty() => {
                // libc's line may not name its process, and a native `am_crash` has no pid.
                self.waiting
                    .as_ref()
                    .is_some_and(|first| first.finding.error == record.finding.error)
            }
            _ => self.process == record.process,
        };
        // A process can hang again, but each of its threads dies only once.
        let may_repeat = !self.is_anr
            && !self.has_died
            && self.pid.is_some()
            && record.pid.is_some()
            && matches!(record.reporter, Reporter::Event | Reporter::Signal);
        let is_nameless_thread =
            matches!(record.reporter, Reporter::Thread(..)) && record.pid.is_none();
        is_same_process
            && self.is_anr == (record.finding.kind == CrashKind::Anr)
            && !is_nameless_thread
            && now.time_from(self.began).is_none_or(|gap| gap <= SAME_OCCURRENCE)
            && (may_repeat || !self.reporters.contains(&record.reporter))
    }

    fn emit(&mut self, events: &mut Vec<LogEvent>) {
        if let Some(mut record) = self.waiting.take() {
            record.process.clone_from(&self.process);
            events.push(LogEvent::Crash { crash: record.into_crash(), pid: self.pid });
        }
    }
}

impl Occurrences {
    pub fn add(&mut self, mut record: Record, now: LogPosition, events: &mut Vec<LogEvent>) {
        // libc knows a thread's name only, which the app can change.
        if (record.process.is_empty() || record.reporter == Reporter::Signal)
            && let Some(process) = self.processes.iter().find(|known| Some(known.pid) == record.pid)
        {
            record.process.clone_from(&process.name);
        }
        let known = self.recent.iter().rposition(|known| known.includes(&record, now));
        let is_new = known.is_none();
        let index = known.unwrap_or_else(|| self.begin(&record, now, events));
        let occurrence = &mut self.recent[index];
        occurrence.pid = occurrence.pid.or(record.pid);
        if occurrence.process.is_empty() || (record.is_full && !record.process.is_empty()) {
            occurrence.process.clone_from(&record.process);
        }
        if occurrence.reporters.len() < MAX_WITNESSES {
            occurrence.reporters.push(record.reporter.clone());
        }
        let is_full = record.is_full;
        if is_new || (is_full && occurrence.waiting.is_some()) {
            occurrence.waiting = Some(record);
        }
        if is_full {
            occurrence.emit(events);
        }
    }

    fn begin(&mut self, record: &Record, now: LogPosition, events: &mut Vec<LogEvent>) -> usize {
        if self.recent.len() == MAX_OCCURRENCES
            && let Some(mut oldest) = self.recent.pop_front()
        {
            oldest.emit(events);
        }
        self.recent.push_back(Occurrence {
            is_anr: record.finding.kind == CrashKind::Anr,
            pid: record.pid,
            process: record.process.clone(),
            reporters: Vec::new(),
            began: now,
            has_died: false,
            waiting: None,
        });
        self.recent.len() - 1
    }

    pub fn started(&mut self, name: &str, pid: u32, events: &mut Vec<LogEvent>) {
        // Whatever had this pid before is gone.
        self.recent.retain_mut(|occurrence| {
            let is_stale = occurrence.pid == Some(pid);
            if is_stale {
                occurrence.emit(events);
            }
            !is_stale
        });
        self.remember(Process { pid, name: name.to_owned(), died_by_event: None });
    }

    pub fn died(&mut self, name: &str, pid: u32, is_event: bool, events: &mut Vec<LogEvent>) {
        for occurrence in &mut self.recent {
            if occurrence.pid.map_or(occurrence.process == name, |known| known == pid) {
                name.clone_into(&mut occurrence.process);
                occurrence.has_died = true;
                occurrence.emit(events);
            }
        }
        let is_echo = self
            .processes
            .iter()
            .any(|known| known.pid == pid && known.died_by_event == Some(!is_event));
        if !is_echo {
            events.push(LogEvent::ProcessDied { process: name.to_owned(), pid });
        }
        let died_by_event = (!is_echo).then_some(is_event);
        self.remember(Process { pid, name: name.to_owned(), died_by_event });
    }

    fn remember(&mut self, process: Process) {
        self.processes.retain(|known| known.pid != process.pid);
        if self.processes.len() == MAX_PROCESSES {
            self.processes.pop_front();
        }
        self.processes.push_back(process);
    }

    /// Emits the notices whose reports are overdue.
    pub fn expire(&mut self, now: LogPosition, events: &mut Vec<LogEvent>) {
        for occurrence in self.recent.iter_mut().filter(|known| known.waiting.is_some()) {
            let wait = if occurrence.is_anr { WAIT_FOR_ANR_REPORT } else { WAIT_FOR_CRASH_REPORT };
            if now.is_past(occurrence.began, wait) {
                occurrence.emit(events);
            }
        }
    }

    pub fn flush(&mut self, events: &mut Vec<LogEvent>) {
        self.recent.iter_mut().for_each(|occurrence| occurrence.emit(events));
    }

    /// Empty for a process whose start the log does not hold.
    pub fn package_of(&self, pid: Option<u32>) -> &str {
        self.processes
            .iter()
            .find(|known| Some(known.pid) == pid)
            .map_or("", |known| package_of(&known.name))
    }

    pub fn is_waiting(&self) -> bool {
        self.recent.iter().any(|occurrence| occurrence.waiting.is_some())
    }
}
