//! Writes a planted crash as Android would. Whatever differs between two occurrences on a real
//! phone differs here too: pids, addresses, ids in messages, and the lines in between.

use jiff::Timestamp;
use rand::RngExt;
use tapswarm_core::{Component, CrashKind, Hasher, Random};

use super::{APP_UID, Buffer, FINGERPRINT, Record, SYSTEM_SERVER_PID};
use crate::model::PlantedCrash;
use crate::system_screens::short_name;

/// `ApplicationInfo.flags` of an ordinary app.
const APP_FLAGS: u32 = 0x3888_3e44;
const MAIN_THREAD_ROOT: [&str; 4] = [
    "android.app.ActivityThread.main(ActivityThread.java:7872)",
    "java.lang.reflect.Method.invoke(Native Method)",
    "com.android.internal.os.RuntimeInit$MethodAndArgsCaller.run(RuntimeInit.java:548)",
    "com.android.internal.os.ZygoteInit.main(ZygoteInit.java:936)",
];

/// The process that fails.
pub struct FailingProcess {
    pub activity: Component,
    pub pid: u32,
    pub time: Timestamp,
}

pub struct CrashReport {
    pub records: Vec<Record>,
    pub dropbox: DropboxEntry,
}

/// The only place where the shell can read an ANR's stack.
pub struct DropboxEntry {
    pub tag: &'static str,
    pub time: Timestamp,
    pub text: String,
}

impl DropboxEntry {
    /// As `dumpsys dropbox --print` shows it.
    pub fn printed(&self) -> String {
        let Self { tag, time, text } = self;
        let (rule, time) = ("=".repeat(40), time.strftime("%Y-%m-%d %H:%M:%S"));
        format!("{rule}\n{time} {tag} (text, {} bytes)\n{text}\n", text.len())
    }
}

impl CrashReport {
    pub fn new(crash: &PlantedCrash, victim: &FailingProcess, random: &mut Random) -> Self {
        let mut writer = Writer { crash, victim, random, records: Vec::new() };
        writer.noise();
        let (tag, details) = match crash.kind {
            CrashKind::Native => ("data_app_native_crash", writer.native()),
            CrashKind::Anr => ("data_app_anr", writer.anr()),
            _ => ("data_app_crash", writer.java()),
        };
        let FailingProcess { activity: Component { package, .. }, pid, time } = victim;
        let text = format!(
            "Process: {package}\nPID: {pid}\nUID: {APP_UID}\nFlags: {APP_FLAGS:#x}\n\
             Package: {package} v1 (1.0)\nForeground: Yes\n{details}\n"
        );
        Self { records: writer.records, dropbox: DropboxEntry { tag, time: *time, text } }
    }
}

struct Writer<'w> {
    crash: &'w PlantedCrash,
    victim: &'w FailingProcess,
    random: &'w mut Random,
    records: Vec<Record>,
}

impl Writer<'_> {
    fn log(&mut self, buffer: Buffer, pid: u32, priority: char, tag: &str, message: String) {
        self.records.push(Record::new(buffer, self.victim.time, pid, priority, tag, message));
    }

    fn event(&mut self, tag: &str, message: String) {
        self.records.push(Record::event(self.victim.time, tag, message));
    }

    fn noise(&mut self) {
        for _ in 0..self.random.random_range(0..3) {
            let number = self.random.random_range(31..900);
            let (pid, priority, tag, message) = match number % 3 {
                0 => (self.victim.pid, 'I', "Choreographer", format!("Skipped {number} frames!")),
                1 => (402, 'D', "wificond", format!("Scan finished in {number} ms")),
                _ => (811, 'W', "StatusBar", format!("Slow layout pass: {number} ms")),
            };
            self.log(Buffer::Main, pid, priority, tag, message);
        }
    }

    fn frames(&self, indent: &str) -> String {
        let frames = self.crash.frames.iter().map(String::as_str).chain(MAIN_THREAD_ROOT);
        frames.map(|frame| format!("\n{indent}at {frame}")).collect()
    }

    fn java(&mut self) -> String {
        let FailingProcess { activity: Component { package, .. }, pid, .. } = self.victim;
        let error = &self.crash.error;
        let (item, object) = (self.random.random_range(10..99_999), self.random.random::<u32>());
        let (class, message) = match error.split_once(": ") {
            Some((class, message)) => (class, message.to_owned()),
            None => (&**error, format!("Cannot bind item {item} of {package}.Row@{object:x}")),
        };
        let stack = format!("{class}: {message}{}", self.frames("\t"));
        self.log(Buffer::Main, *pid, 'D', "AndroidRuntime", "Shutting down VM".to_owned());
        let report = format!("FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}\n{stack}");
        self.log(Buffer::Crash, *pid, 'E', "AndroidRuntime", report);
        let place = self.crash.frames.first().and_then(|frame| frame.rsplit_once('('));
        let (file, line) = (place.and_then(|(_, at)| at.trim_end_matches(')').split_once(':')))
            .unwrap_or(("Unknown Source", "0"));
        let fields = format!("[{pid},0,{package},{APP_FLAGS},{class},{message},{file},{line}]");
        self.event("am_crash", fields);
        format!("Build: {FINGERPRINT}\n\n{stack}")
    }

    fn native(&mut self) -> String {
        let FailingProcess { activity: Component { package, .. }, pid, time } = self.victim;
        let name = &self.crash.error;
        let address = format!("{:#018x}", self.random.random_range(0x70_u64 << 32..0x7f << 32));
        let (number, code, description, address) = match name.as_str() {
            "SIGABRT" => (6, "-1 (SI_QUEUE)", "Aborted", "--------"),
            "SIGILL" => (4, "1 (ILL_ILLOPC)", "Illegal instruction", &*address),
            "SIGTRAP" => (5, "1 (TRAP_BRKPT)", "Trap", &*address),
            "SIGBUS" => (7, "1 (BUS_ADRALN)", "Bus error", &*address),
            "SIGFPE" => (8, "1 (FPE_INTDIV)", "Floating point exception", &*address),
            _ => (11, "1 (SEGV_MAPERR)", "Segmentation fault", &*address),
        };
        let signal = format!("signal {number} ({name}), code {code}, fault addr {address}");
        // The kernel keeps the last 15 bytes of a thread's name.
        let thread = &package[package.len().saturating_sub(15)..];
        let fatal = format!("Fatal {signal} in tid {pid} ({thread}), pid {pid} ({thread})");
        self.log(Buffer::Crash, *pid, 'F', "libc", fatal);
        let mut lines = vec![
            ["***"; 16].join(" "),
            format!("Build fingerprint: '{FINGERPRINT}'"),
            "Revision: '0'".to_owned(),
            "ABI: 'arm64'".to_owned(),
            format!("Timestamp: {}+0000", time.strftime("%Y-%m-%d %H:%M:%S%.9f")),
            format!("Cmdline: {package}"),
            format!("pid: {pid}, tid: {pid}, name: {thread}  >>> {package} <<<"),
            format!("uid: {APP_UID}"),
            signal,
        ];
        for first in [0, 4] {
            let register = |at| format!("  x{at}  {:016x}", self.random.random::<u64>() >> 25);
            lines.push(format!("  {}", (first..first + 4).map(register).collect::<String>()));
        }
        lines.push("backtrace:".to_owned());
        lines.extend(self.backtrace());
        // Another process, crash_dump, writes the tombstone, one record for each line.
        let dumper = pid + self.random.random_range(20..60);
        for line in &lines {
            self.log(Buffer::Crash, dumper, 'F', "DEBUG", line.clone());
            if self.random.random_ratio(1, 5) {
                self.noise();
            }
        }
        let fields = format!("0,{package},{APP_FLAGS},Native crash,{description},unknown,0");
        self.event("am_crash", format!("[{SYSTEM_SERVER_PID},{fields}]"));
        format!("Build: {FINGERPRINT}\n\n{}", lines.join("\n"))
    }

    fn backtrace(&mut self) -> Vec<String> {
        let package = &self.victim.activity.package;
        let (outer, inner) =
            (self.random.random::<u128>() >> 40, self.random.random::<u128>() >> 40);
        let line = |(index, frame): (usize, &String)| {
            let library = frame.split(' ').next().unwrap_or(frame);
            let folder = match library {
                _ if library.starts_with('/') => String::new(),
                "libc.so" | "libm.so" => "/apex/com.android.runtime/lib64/bionic/".to_owned(),
                "libart.so" => "/apex/com.android.art/lib64/".to_owned(),
                _ => format!("/data/app/~~{outer:022x}==/{package}-{inner:022x}==/lib/arm64/"),
            };
            // A backtrace counts from the start of the library, so this is the same at each run.
            let offset = Hasher::new("pc").text(frame).finish() & 0xf_fffc;
            let build = Hasher::new("build").text(library).finish();
            format!("      #{index:02} pc {offset:016x}  {folder}{frame} (BuildId: {build:016x})")
        };
        self.crash.frames.iter().enumerate().map(line).collect()
    }

    fn anr(&mut self) -> String {
        let FailingProcess { activity, pid, time } = self.victim;
        let (package, name) = (&activity.package, short_name(activity));
        let (window, waited) =
            (self.random.random::<u32>() >> 4, self.random.random_range(5000..5020));
        let reason = match self.crash.error.as_str() {
            input @ "Input dispatching timed out" => format!(
                "{input} ({window:x} {activity} (server) is not responding. \
                 Waited {waited}ms for MotionEvent)"
            ),
            other => other.to_owned(),
        };
        self.event("am_anr", format!("[0,{pid},{package},{APP_FLAGS},{reason}]"));
        self.noise();
        let busy = self.random.random_range(60..95);
        let usage = format!(
            "CPU usage from 0ms to {waited}ms later:\n  \
             {busy}% {pid}/{package}: {busy}% user + 0% kernel / faults: 912 minor\n  \
             3.1% {SYSTEM_SERVER_PID}/system_server: 2% user + 1.1% kernel\n\
             {}% TOTAL: {busy}% user + 4% kernel",
            busy + 4
        );
        let report = format!(
            "ANR in {package} ({name})\nPID: {pid}\nReason: {reason}\nParent: {name}\n\
             Load: 1.{busy} / 0.9 / 0.71\n{usage}"
        );
        self.log(Buffer::System, SYSTEM_SERVER_PID, 'E', "ActivityManager", report);
        format!(
            "Activity: {name}\nSubject: {reason}\nBuild: {FINGERPRINT}\n\n{usage}\n\n\
             ----- pid {pid} at {time}+0000 -----\nCmd line: {package}\n\
             Build fingerprint: '{FINGERPRINT}'\nABI: 'arm64'\n\nDALVIK THREADS (2):\n\
             \"main\" prio=5 tid=1 Runnable\n  \
             | group=\"main\" sCount=0 ucsCount=0 flags=0 obj={window:#x}\n  \
             | sysTid={pid} nice=-10 cgrp=top-app sched=0/0\n  \
             | held mutexes= \"mutator lock\"(shared held){frames}\n\n\
             \"FinalizerDaemon\" daemon prio=5 tid=9 Waiting\n  \
             at java.lang.Object.wait(Native method)\n  \
             at java.lang.Daemons$FinalizerDaemon.runInternal(Daemons.java:300)\n  \
             at java.lang.Thread.run(Thread.java:1012)\n\n----- end {pid} -----",
            time = time.strftime("%Y-%m-%d %H:%M:%S%.9f"),
            frames = self.frames("  "),
        )
    }
}
