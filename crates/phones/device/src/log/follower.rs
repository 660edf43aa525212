//! The phone's side of the log: what it asks, and how long it waits.

use std::time::Duration;

use tapswarm_core::{Component, Crash};
use tapswarm_logcat::with_anr_trace;
use tapswarm_phone::{LoggedCrash, PhoneError};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::clock::Clock;
use super::crash_log::{CrashLog, LATE_REPORT_SILENCE};
use super::stream;
use crate::adb::{Device, QUICK, ShellCommand};
use crate::output::dropbox;

const CATCH_UP_DEADLINE: Duration = Duration::from_secs(5);
/// Android writes an ANR to the drop box after logging it, and not at all if there are many.
const MAX_ANR_SEARCHES: u32 = 5;
const ANR_SEARCH_PAUSE: Duration = Duration::from_millis(300);
const NEWEST_ANR_ENTRIES: usize = 3;

pub(crate) struct Follower {
    device: Device,
    clock: Clock,
    journal: watch::Sender<CrashLog>,
    /// Dropping it ends the task and its `logcat`.
    task: JoinSet<()>,
}

impl Follower {
    /// Reports the crashes of `processes` and their `:suffix`es, from now on.
    pub async fn start(
        device: Device,
        api_level: u32,
        processes: Vec<String>,
    ) -> Result<Self, PhoneError> {
        let clock = Clock::of(api_level);
        let output =
            device.run("reading the clock", &clock.newest_record_and_date(), QUICK).await?;
        let start = clock.present(&output.text()).ok_or_else(|| {
            PhoneError::failed(format!("cannot read the phone's clock: {}", output.excerpt()))
        })?;
        let journal = watch::Sender::new(CrashLog::new(clock, start, processes));
        let mut follower = Self { device, clock, journal, task: JoinSet::new() };
        follower.restart().await;
        Ok(follower)
    }

    /// Leaves a stream that may be dead without knowing it, and goes on from the same place.
    pub async fn restart(&mut self) {
        self.task.shutdown().await;
        self.task.spawn(stream::follow(self.device.clone(), self.clock, self.journal.clone()));
    }

    pub fn resumed(&self) -> Option<Component> {
        self.journal.borrow().resumed.clone()
    }

    pub fn take_line_count(&self) -> u64 {
        let mut count = 0;
        self.journal.send_if_modified(|journal| {
            count = std::mem::take(&mut journal.untold_lines);
            false
        });
        count
    }

    pub fn expect_death(&self, is_expected: bool) {
        self.journal.send_modify(|journal| {
            (journal.expects_death, journal.silent_death) = (is_expected, None)
        });
    }

    pub fn take_silent_death(&self) -> Option<u32> {
        let mut pid = None;
        self.journal.send_modify(|journal| pid = journal.silent_death.take());
        pid
    }

    pub fn set_resumed(&self, component: Component) {
        self.journal.send_modify(|journal| journal.resumed = Some(component));
    }

    /// Waits until the stream has brought everything that the phone has logged so far.
    pub async fn catch_up(&mut self) -> Result<(), PhoneError> {
        let output = self.device.run("reading the log", &self.clock.newest_record(), QUICK).await?;
        let text = output.text();
        let newest = text.lines().rev().find_map(|line| Some((self.clock.stamp(line)?, line)));
        let Some((stamp, line)) = newest else { return Ok(()) };
        let mut journal = self.journal.subscribe();
        let passed = journal.wait_for(|journal| journal.cursor.has_passed(stamp, line));
        if timeout(CATCH_UP_DEADLINE, passed).await.is_err() {
            self.restart().await;
            let passed = journal.wait_for(|journal| journal.cursor.has_passed(stamp, line));
            drop(timeout(CATCH_UP_DEADLINE, passed).await);
        }
        Ok(())
    }

    /// A crash stays in the journal until the moment of return, so cancelling loses none.
    pub async fn crashes(&mut self, thorough: bool) -> Vec<LoggedCrash> {
        // A report that a lost connection cut is finished after the reconnection.
        if thorough && self.catch_up().await.is_ok() {
            self.finish_report().await;
        }
        while self.search_anr_stacks(thorough).await && thorough {
            sleep(ANR_SEARCH_PAUSE).await;
        }
        let mut told = Vec::new();
        self.journal.send_modify(|journal| {
            let complete = journal.crashes.extract_if(.., |untold| untold.anr_pid.is_none());
            told.extend(complete.map(|untold| untold.logged));
        });
        told
    }

    async fn finish_report(&self) {
        let mut journal = self.journal.subscribe();
        let ended = async {
            loop {
                let silence = match journal.borrow_and_update() {
                    journal if journal.is_mid_report() => journal.silence_that_ends_a_report(),
                    _ => return,
                };
                if timeout(silence, journal.changed()).await.is_err() {
                    return;
                }
            }
        };
        drop(timeout(LATE_REPORT_SILENCE, ended).await);
        self.journal.send_modify(CrashLog::flush);
    }

    /// Looks once for each stack that is missing, and returns whether any still is.
    async fn search_anr_stacks(&self, is_urgent: bool) -> bool {
        let is_waiting =
            || self.journal.borrow().crashes.iter().any(|crash| crash.anr_pid.is_some());
        if !is_waiting() {
            return false;
        }
        let entries = self.newest_anr_entries().await;
        self.journal.send_modify(|journal| {
            for untold in &mut journal.crashes {
                let Some(pid) = untold.anr_pid else { continue };
                let crash = &untold.logged.crash;
                let traced = entries.iter().flatten().find_map(|entry| traced(crash, pid, entry));
                untold.searches += u32::from(entries.is_ok());
                let is_hopeless =
                    untold.searches >= MAX_ANR_SEARCHES || entries.is_err() && is_urgent;
                if traced.is_some() || is_hopeless {
                    untold.anr_pid = None;
                }
                if let Some(traced) = traced {
                    untold.logged.crash = traced;
                }
            }
        });
        is_waiting()
    }

    /// Entries are picked from the list, since printing all of them can take many megabytes.
    async fn newest_anr_entries(&self) -> Result<Vec<String>, PhoneError> {
        let what = "reading the drop box";
        let listing =
            self.device.run(what, &ShellCommand::new("dumpsys dropbox", &[]), QUICK).await?;
        let listing = listing.text();
        let newest: Vec<_> = dropbox::anr_entries(&listing).take(NEWEST_ANR_ENTRIES).collect();
        let mut entries = Vec::new();
        for [date, time, tag] in newest {
            let script = ShellCommand::new("dumpsys dropbox --print", &[&date, &time, &tag]);
            entries.push(self.device.run(what, &script, QUICK).await?.text().into_owned());
        }
        Ok(entries)
    }
}

fn traced(crash: &Crash, pid: u32, entry: &str) -> Option<Crash> {
    Some(with_anr_trace(crash.clone(), Some(pid), entry)).filter(|traced| traced != crash)
}
