//! What a runner's replies have told, kept until the step loop asks. Crashes are read from the log
//! by the same reader as a phone's, and so get the same signatures.

use std::collections::VecDeque;
use std::mem;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::Unsupported;
use tapswarm_core::trace::IncidentKind;
use tapswarm_device::Apk;
use tapswarm_logcat::{LogEvent, LogReader, with_anr_trace};
use tapswarm_phone::{LoggedCrash, News};

use crate::runner::Reply;

const CONTEXT_LINES: usize = 400;
const MAX_CONTEXT_LINE_BYTES: usize = 1024;
/// Of each kind of news. Only an app that forges replies gets near it.
const MAX_UNTOLD: usize = 256;
const MAX_UNTOLD_COVERAGE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct RunnerLog {
    /// The app's package, and its processes that are named otherwise.
    processes: Vec<String>,
    reader: LogReader,
    context: VecDeque<String>,
    news: News,
    /// JaCoCo's files, joined.
    coverage: Vec<u8>,
}

impl RunnerLog {
    pub fn new(apk: &Apk) -> Self {
        let processes = apk.processes.iter().cloned().chain([apk.package.to_string()]).collect();
        Self { processes, ..Self::default() }
    }

    pub fn note(&mut self, reply: &mut Reply) {
        let anr_trace = reply.anr_trace.as_deref().unwrap_or_default();
        for line in reply.log.iter().flat_map(|lines| lines.lines()) {
            self.news.log_lines += 1;
            let kept = &line[..line.floor_char_boundary(MAX_CONTEXT_LINE_BYTES)];
            self.context.push_back(format!("{kept}\n"));
            self.context.drain(..self.context.len().saturating_sub(CONTEXT_LINES));
            let events = self.reader.push(line);
            self.note_crashes(events, anr_trace);
        }
        // A report never spans two replies.
        let events = self.reader.flush();
        self.note_crashes(events, anr_trace);
        reply.unsupported.drain(..).for_each(|unsupported| self.note_unsupported(unsupported));
        if let Some(Ok(hits)) = reply.exec.take().map(|exec| STANDARD.decode(exec))
            && self.coverage.len() < MAX_UNTOLD_COVERAGE_BYTES
        {
            self.coverage.extend(hits);
        }
    }

    fn note_crashes(&mut self, events: Vec<LogEvent>, anr_trace: &str) {
        for event in events {
            let (crash, pid) = match event {
                LogEvent::Crash { crash, pid } | LogEvent::Finding { finding: crash, pid } => {
                    (crash, pid)
                }
                LogEvent::ProcessDied { .. } => {
                    self.news.has_died_silently = true;
                    continue;
                }
                LogEvent::Resumed(_) => continue,
            };
            if self.processes.contains(&crash.package)
                && self.news.crashes.len() < MAX_UNTOLD / if crash.kind.is_crash() { 1 } else { 2 }
            {
                let log = self.context.iter().map(String::as_str).collect();
                let crash = with_anr_trace(crash, pid, anr_trace);
                self.news.crashes.push(LoggedCrash { crash, log });
            }
        }
    }

    pub fn note_unsupported(&mut self, unsupported: Unsupported) {
        if self.news.unsupported.len() < MAX_UNTOLD {
            self.news.unsupported.push(unsupported);
        }
    }

    pub fn note_restart(&mut self, why: String) {
        if self.news.incidents.len() < MAX_UNTOLD {
            self.news.incidents.push((IncidentKind::AgentRestarted, why));
        }
    }

    /// For an end that the phone itself has ordered.
    pub fn excuse_death(&mut self) {
        self.news.has_died_silently = false;
    }

    pub fn take_news(&mut self) -> News {
        let News { crashes, unsupported, incidents, .. } = &self.news;
        let is_explained = crashes.iter().any(|logged| logged.crash.kind.is_crash())
            || !unsupported.is_empty()
            || !incidents.is_empty();
        self.news.has_died_silently &= !is_explained;
        mem::take(&mut self.news)
    }

    pub fn take_coverage(&mut self) -> Vec<u8> {
        mem::take(&mut self.coverage)
    }
}
