//! Findings that an app logs while it goes on running.

use std::time::Duration;

use tapswarm_core::CrashKind;

use crate::frames::{self, Frame, frame_text};
use crate::reader::LogPosition;
use crate::record::{Finding, Record};
use crate::report::MAX_REPORT_BYTES;
use crate::runtimes::{self, RuntimeError};
use crate::text::{field, starts_with_any};

const MAX_OPEN: usize = 16;
/// A report that has not grown for this long is whole, and no crash has come of it.
const PAUSE: Duration = Duration::from_secs(1);
/// Apps also log errors that they have handled, but seldom ones of these kinds.
const SCRIPT_ERRORS: &[&str] = &[
    "TypeError",
    "ReferenceError",
    "RangeError",
    "SyntaxError",
    "Unhandled",
    "Uncaught",
    "Possible Unhandled",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Flutter,
    ReactNative,
    WebView,
    /// .NET or Unity. Its exceptions are no findings, and only explain a signal that follows.
    Managed,
    StrictMode,
    LeakCanary,
}

#[derive(Debug)]
struct OpenReport {
    source: Source,
    pid: Option<u32>,
    tag: String,
    text: String,
    last_line: LogPosition,
}

#[derive(Debug, Default)]
pub(crate) struct Detectors {
    open: Vec<OpenReport>,
}

/// With the pid that logged it.
pub(crate) type Found = Vec<(Option<u32>, Finding)>;

impl Source {
    fn started_by(tag: &str, text: &str) -> Option<Self> {
        let is_exception = || {
            text.contains("UNHANDLED EXCEPTION")
                || text
                    .split(':')
                    .next()
                    .is_some_and(|word| word.ends_with("Exception") && !word.contains(' '))
        };
        match tag {
            "flutter"
                if text.contains("Unhandled Exception:")
                    || text.contains("EXCEPTION CAUGHT BY") =>
            {
                Some(Self::Flutter)
            }
            "ReactNativeJS"
                if starts_with_any(text.trim_start_matches(['[', '{', ' ']), SCRIPT_ERRORS)
                    || text.starts_with("Error: Uncaught") =>
            {
                Some(Self::ReactNative)
            }
            "chromium" if text.contains(":CONSOLE") && text.contains("] \"Uncaught ") => {
                Some(Self::WebView)
            }
            "Unity" | "mono-rt" | "MonoDroid" | "DOTNET" if is_exception() => Some(Self::Managed),
            "StrictMode" if text.starts_with("StrictMode policy violation") => {
                Some(Self::StrictMode)
            }
            "LeakCanary" if text.ends_with(" APPLICATION LEAKS") => Some(Self::LeakCanary),
            _ => None,
        }
    }
}

impl Detectors {
    pub fn read(&mut self, pid: Option<u32>, tag: &str, message: &str, now: LogPosition) -> Found {
        let own = self.open.iter().position(|open| open.pid == pid && open.tag == tag);
        let source = Source::started_by(tag, message.trim_start());
        // .NET names the exception below its heading.
        let goes_on = |open: &OpenReport| {
            source.is_none() || (open.source == Source::Managed && !open.text.contains("at "))
        };
        if let Some(open) = own.map(|at| &mut self.open[at]).filter(|open| goes_on(open)) {
            if open.text.len() < MAX_REPORT_BYTES && open.takes(message) {
                open.text.extend(["\n", message]);
                open.last_line = now;
            }
            return Vec::new();
        }
        let Some(source) = source else { return Vec::new() };
        let closed =
            own.or((self.open.len() == MAX_OPEN).then_some(0)).map(|at| self.open.remove(at));
        self.open.push(OpenReport {
            source,
            pid,
            tag: tag.to_owned(),
            text: message.trim_start().to_owned(),
            last_line: now,
        });
        closed.into_iter().flat_map(OpenReport::findings).collect()
    }

    /// A runtime's error that a crash follows at once is that crash's cause, and no finding of its own.
    pub fn explain(&mut self, record: &mut Record) {
        let is_cause = |open: &OpenReport| {
            record.pid.is_some() && open.pid == record.pid && open.error().is_some()
        };
        let Some(at) = self.open.iter().rposition(is_cause) else { return };
        let (finding, open) = (&mut record.finding, &self.open[at]);
        if let Some((_, RuntimeError { traits, location })) =
            open.error().filter(|_| finding.kind == CrashKind::Native)
        {
            let former = std::mem::replace(&mut finding.traits, traits);
            finding.former_traits.get_or_insert(former);
            finding.location = location.or(finding.location.take());
            finding.stack = format!("{}\n\n{}", open.text, finding.stack);
        }
        if record.is_full && finding.kind != CrashKind::Anr {
            self.open.remove(at);
        }
    }

    /// `keeps` holds back the reports of a process whose tombstone is still to come.
    pub fn expire(&mut self, now: LogPosition, keeps: impl Fn(Option<u32>) -> bool) -> Found {
        let whole =
            self.open.extract_if(.., |open| now.is_past(open.last_line, PAUSE) && !keeps(open.pid));
        whole.flat_map(OpenReport::findings).collect()
    }

    pub fn flush(&mut self) -> Found {
        self.open.drain(..).flat_map(OpenReport::findings).collect()
    }

    pub fn is_mid_report(&self) -> bool {
        !self.open.is_empty()
    }
}

impl OpenReport {
    /// An app's own chatter has the same tag as its errors, and must not keep a report open.
    fn takes(&self, line: &str) -> bool {
        let is_frame = starts_with_any(
            line.trim_start(),
            &["#", "at ", "in ", "<asynchronous", "This error is located"],
        ) || line.contains('@');
        let is_early = self.text.lines().count() < 12 && !self.text.contains("\n#");
        match self.source {
            Source::WebView => false,
            Source::StrictMode | Source::LeakCanary => true,
            Source::Flutter | Source::ReactNative | Source::Managed => is_frame || is_early,
        }
    }

    /// Its words, and what identifies it.
    fn error(&self) -> Option<(&str, RuntimeError)> {
        let mut lines = self.text.lines();
        let heading = lines.next()?;
        match self.source {
            Source::Flutter => {
                // The framework's banner is followed by a line of context, and then by the error.
                let unhandled =
                    heading.split_once("Unhandled Exception:").map(|(_, words)| words.trim());
                let words = unhandled
                    .or_else(|| lines.find(|line| line.ends_with(':')).and(lines.next()))
                    .unwrap_or(heading);
                Some((words, runtimes::dart(words, &self.text)))
            }
            Source::ReactNative => {
                let words =
                    if heading.ends_with(':') { lines.next().unwrap_or(heading) } else { heading };
                let words = words.trim_matches(['[', ']', '{', ' ']);
                Some((
                    words,
                    runtimes::script(&format!("{words}{}", self.text.split_once(words)?.1)),
                ))
            }
            Source::WebView => {
                let (words, source) =
                    heading.split_once("] \"Uncaught ")?.1.rsplit_once("\", source: ")?;
                Some((
                    words,
                    RuntimeError { location: Some(source.to_owned()), ..runtimes::script(words) },
                ))
            }
            Source::Managed => Some((heading, runtimes::dotnet(&self.text)?)),
            Source::StrictMode | Source::LeakCanary => None,
        }
    }

    fn findings(self) -> Found {
        let finding =
            |kind, error: &str, message: &str, stack: &str, RuntimeError { traits, location }| {
                let [error, message, stack] = [error, message, stack].map(str::to_owned);
                (
                    self.pid,
                    Finding { kind, error, message, location, stack, traits, former_traits: None },
                )
            };
        let unhandled = |kind| {
            let (words, identity) = self.error()?;
            let (error, message) = words.split_once(": ").unwrap_or((words, ""));
            Some(finding(kind, error, message, &self.text, identity))
        };
        match self.source {
            Source::Flutter => Vec::from_iter(unhandled(CrashKind::Dart)),
            Source::ReactNative | Source::WebView => {
                Vec::from_iter(unhandled(CrashKind::Javascript))
            }
            Source::Managed => Vec::new(),
            Source::StrictMode => {
                let (violation, identity) = strict_mode(&self.text);
                vec![finding(
                    CrashKind::StrictMode,
                    violation,
                    self.text.lines().next().unwrap_or_default(),
                    &self.text,
                    identity,
                )]
            }
            Source::LeakCanary => {
                let of_app = self.text.split(" LIBRARY LEAKS").next().unwrap_or_default();
                let leak = |trace: &str| {
                    let class = field(trace, "╰→ ")?.split(' ').next()?;
                    // LeakCanary's own signature is of the references that it suspects.
                    let traits = vec![class.to_owned(), trace.lines().next()?.trim().to_owned()];
                    Some(finding(
                        CrashKind::Leak,
                        class,
                        "It is still held after it was destroyed.",
                        trace,
                        RuntimeError { traits, location: None },
                    ))
                };
                of_app.split("Signature: ").skip(1).filter_map(leak).collect()
            }
        }
    }
}

/// Android 9 renamed `StrictMode$StrictModeDiskReadViolation` to `DiskReadViolation`.
pub(crate) fn strict_mode(report: &str) -> (&str, RuntimeError) {
    let violation =
        report.split([' ', '.', '$', ':', '\n']).find(|word| word.ends_with("Violation"));
    let violation = violation.map_or("Violation", |name| name.trim_start_matches("StrictMode"));
    let frames: Vec<_> = report.lines().filter_map(frame_text).filter_map(Frame::parse).collect();
    let frames = frames::lasting(&frames);
    let names = frames::telling(&frames, "").into_iter().map(|frame| frame.name.clone());
    (
        violation,
        RuntimeError {
            traits: [violation.to_owned()].into_iter().chain(names).collect(),
            location: frames::location(&frames, ""),
        },
    )
}
