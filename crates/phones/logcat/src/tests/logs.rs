//! Builds logs the way a phone writes them.

use tapswarm_core::Crash;

use crate::{LogEvent, read_log};

pub const APP: &str = "org.pantry.app";
const SYSTEM_SERVER: u32 = 600;
const CRASH_DUMP: u32 = 9000;

pub const TRACE: &str = "\
java.lang.RuntimeException: Unable to start activity: shelf 12 is gone
\tat android.app.ActivityThread.performLaunchActivity(ActivityThread.java:3449)
\tat android.os.Looper.loop(Looper.java:223)
Caused by: java.lang.IllegalStateException: shelf 12 is gone
\tat org.pantry.app.Shelves.find(Shelves.java:41)
\tat org.pantry.app.ShelfActivity.onCreate(ShelfActivity.java:27)
\tat android.app.Activity.performCreate(Activity.java:8000)
\t... 2 more";

pub const SEGV: &str = "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x10";
pub const BACKTRACE: &[&str] = &[
    "/apex/com.android.runtime/lib64/bionic/libc.so (memcpy+96) (BuildId: 0a1b)",
    "/data/app/~~Qx==/org.pantry.app-Zk==/lib/arm64/libscan.so (scan::Row::copy(int)+44)",
    "/data/app/~~Qx==/org.pantry.app-Zk==/lib/arm64/libscan.so (Java_org_pantry_Scan_read+12)",
];
pub const INPUT_REASON: &str = "Input dispatching timed out (5e1f org.pantry.app/.ShelfActivity \
                                (server) is not responding. Waited 5003ms for MotionEvent)";

/// One log record, which can span lines.
#[derive(Clone, Debug)]
pub struct Entry {
    pub second: u32,
    pub pid: u32,
    pub tid: u32,
    pub tag: &'static str,
    pub text: String,
}

impl Entry {
    pub fn new(pid: u32, tag: &'static str, text: impl Into<String>) -> Self {
        Self { second: 0, pid, tid: pid, tag, text: text.into() }
    }

    pub fn at(self, second: u32) -> Self {
        Self { second, ..self }
    }

    /// In `logcat -v epoch`, as a campaign reads it.
    pub fn lines(&self) -> Vec<String> {
        let Self { second, pid, tid, tag, text } = self;
        let time = 1_700_000_000 + second;
        let line = |text| format!("{time:19}.250 {pid:5} {tid:5} E {tag:8}: {text}");
        text.split('\n').map(line).collect()
    }
}

pub fn system(tag: &'static str, text: impl Into<String>) -> Entry {
    Entry::new(SYSTEM_SERVER, tag, text)
}

pub fn fatal(process: &str, pid: u32, trace: &str) -> Entry {
    let text = format!("FATAL EXCEPTION: main\nProcess: {process}, PID: {pid}\n{trace}");
    Entry::new(pid, "AndroidRuntime", text)
}

pub fn am_crash(pid: u32) -> Entry {
    let error = "java.lang.IllegalStateException,shelf 12, top, is gone,Shelves.java,41";
    system("am_crash", format!("[{pid},0,{APP},952680262,{error}]"))
}

pub fn fatal_signal(pid: u32) -> Entry {
    Entry::new(pid, "libc", format!("Fatal {SEGV} in tid {pid} ({APP}), pid {pid} ({APP})"))
}

/// `cause` is the signal's line and whatever follows it before the registers.
pub fn tombstone(pid: u32, cause: &str, frames: &[&str]) -> Entry {
    let mut text = format!(
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***\nABI: 'arm64'\n\
         pid: {pid}, tid: {pid}, name: scanner  >>> {APP} <<<\nuid: 10123\n{cause}\n    \
         x0  0000000000000010  x1  0000007fd1c2a0b8\n\nbacktrace:"
    );
    for (index, frame) in frames.iter().enumerate() {
        text += &format!("\n      #{index:02} pc {:016x}  {frame}", pid as usize * 64 + index);
    }
    Entry::new(CRASH_DUMP, "DEBUG", text)
}

pub fn am_anr(pid: u32, reason: &str) -> Entry {
    system("am_anr", format!("[0,{pid},{APP},952680262,{reason}]"))
}

pub fn anr_block(pid: u32, reason: &str) -> Entry {
    let load = "Load: 1.2 / 0.9 / 0.8\nCPU usage from 0ms to 5120ms later:";
    system("ActivityManager", format!("ANR in {APP}\nPID: {pid}\nReason: {reason}\n{load}"))
}

pub fn died(pid: u32) -> Entry {
    system("ActivityManager", format!("Process {APP} (pid {pid}) has died: fg  TOP"))
}

pub fn log(entries: &[Entry]) -> String {
    entries.iter().flat_map(Entry::lines).map(|line| line + "\n").collect()
}

pub fn crashes_among(events: Vec<LogEvent>) -> Vec<Crash> {
    let crash = |event| match event {
        LogEvent::Crash { crash, .. } => Some(crash),
        _ => None,
    };
    events.into_iter().filter_map(crash).collect()
}

pub fn crashes(text: &str) -> Vec<Crash> {
    crashes_among(read_log(text))
}

#[track_caller]
pub fn only_crash(text: &str) -> Crash {
    let mut found = crashes(text);
    assert_eq!(found.len(), 1, "{found:#?}\nin\n{text:.4000}");
    found.remove(0)
}

/// An exception with these frames, called from the main looper.
pub fn trace(exception: &str, frames: &[&str]) -> String {
    let frames = frames.iter().chain(&["android.os.Looper.loop"]);
    frames.fold(exception.to_owned(), |text, frame| format!("{text}\n\tat {frame}(SourceFile:7)"))
}

#[track_caller]
pub fn java_crash(trace: &str) -> Crash {
    only_crash(&log(&[fatal(APP, 4242, trace)]))
}

#[track_caller]
pub fn assert_all_differ(crashes: &[Crash]) {
    for (index, crash) in crashes.iter().enumerate() {
        for other in &crashes[..index] {
            assert_ne!(crash.signature, other.signature, "\n{}\n\n{}", crash.stack, other.stack);
        }
    }
}

#[track_caller]
pub fn assert_same_bug(one: &Crash, other: &Crash) {
    assert_ne!(one.stack, other.stack, "the two logs do not differ");
    assert_eq!(one.signature, other.signature, "\n{}\n\n{}", one.stack, other.stack);
}
