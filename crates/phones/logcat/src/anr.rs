//! Reads why an app was not responding, and where its main thread was.

use tapswarm_core::{Component, Crash, CrashKind};

use crate::frames::{self, Frame, frame_text};
use crate::record::Finding;
use crate::report::{MAX_LINE_BYTES, MAX_THROWABLE_FRAMES};
use crate::text::{between, field, number_after, shape};

const INPUT: &str = "Input dispatching timed out";
const BROADCAST: &str = "Broadcast of Intent";
const SERVICE: &str = "Executing service";
const FOREGROUND: &str = "Service.startForeground() not called";
/// Words in Android's reason, and the kind of ANR that they mean.
const KINDS: &[(&str, &str)] = &[
    (INPUT, INPUT),
    ("keyDispatchingTimedOut", INPUT),
    (BROADCAST, BROADCAST),
    ("executing service", SERVICE),
    ("did not then call Service.startForeground", FOREGROUND),
    ("ContentProvider not responding", "ContentProvider not responding"),
    ("No response to onStartJob", "No response to onStartJob"),
    ("No response to onStopJob", "No response to onStopJob"),
    ("failed to complete startup", "Failed to complete startup"),
    ("App requested", "App requested"),
];
const OTHER_KIND: &str = "Application not responding";
pub(crate) const MAIN_THREAD: &str = "\"main\" ";

/// `report` may hold the main thread's stack.
pub(crate) fn finding(reason: &str, package: &str, report: &str) -> Finding {
    let kind = KINDS.iter().find(|(words, _)| reason.contains(words));
    let kind = kind.map_or(OTHER_KIND, |(_, kind)| kind);
    let printed = main_thread(report.lines()).into_iter().filter_map(frame_text);
    let frames: Vec<_> = printed.filter_map(Frame::parse).collect();
    // Blocked code is one bug, whichever timeout notices it first.
    let traits = |frames: &[Frame]| match &frames::telling(frames, package)[..] {
        [] => [kind.to_owned()].into_iter().chain(subject(kind, reason)).collect(),
        telling => telling.iter().map(|frame| frame.name.clone()).collect(),
    };
    Finding {
        kind: CrashKind::Anr,
        error: kind.to_owned(),
        message: reason.to_owned(),
        location: frames::location(&frames, package),
        stack: report.to_owned(),
        traits: traits(&frames::lasting(&frames)),
        former_traits: Some(traits(&frames)),
    }
}

/// The service or receiver that timed out.
fn subject(kind: &str, reason: &str) -> Option<String> {
    let class = |text: &str| Component::parse(text).map(|component| component.class);
    match kind {
        BROADCAST => between(reason, "cmp=", " ")
            .and_then(class)
            .or_else(|| between(reason, "act=", " ").map(str::to_owned)),
        SERVICE | FOREGROUND => reason.split([' ', ',', '}']).find_map(class),
        OTHER_KIND => Some(shape(reason)),
        _ => None,
    }
}

/// Adds the main thread's stack to an ANR and signs it by that stack.
///
/// `dropbox` is the output of `dumpsys dropbox --print data_app_anr`. The newest entry for `pid`
/// counts. Without one, and for other kinds of crash, `crash` comes back as it is.
pub fn with_anr_trace(crash: Crash, pid: Option<u32>, dropbox: &str) -> Crash {
    let Some(pid) = pid.filter(|_| crash.kind == CrashKind::Anr) else {
        return crash;
    };
    // An entry also dumps other processes, after the one that it is about.
    let is_about_pid = |entry: &&str| {
        let named = field(entry, "PID:").and_then(|pid| pid.parse().ok());
        named.or_else(|| number_after(entry, "----- pid ")) == Some(pid)
    };
    let Some(entry) = dropbox.rsplit("\n====================").find(is_about_pid) else {
        return crash;
    };
    let own_dumps = entry.split("----- pid ").filter(|dump| number_after(dump, "") == Some(pid));
    let Some(thread) = own_dumps.map(|dump| main_thread(dump.lines())).find(|t| !t.is_empty())
    else {
        return crash;
    };
    let record = crash.stack.split(MAIN_THREAD).next().unwrap_or_default().trim_end();
    let report = format!("{record}\n\n{}", thread.join("\n"));
    finding(&crash.message, &crash.package, &report).signed(&crash.package)
}

fn main_thread<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut lines = lines.map(str::trim_end).skip_while(|line| !line.starts_with(MAIN_THREAD));
    let heading = lines.next();
    let body = lines.take_while(|line| !ends_thread(line)).take(MAX_THROWABLE_FRAMES);
    let cut = |line: &'a str| &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    heading.into_iter().chain(body).map(cut).collect()
}

pub(crate) fn ends_thread(line: &str) -> bool {
    line.is_empty() || line.starts_with('"') || line.starts_with("-----")
}
