//! Standard output for results, and standard error for everything else.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::MultiProgress;
use tapswarm_telemetry::SPANS;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt, registry};

use crate::exit::{Failure, OrFailure};

const LOG_VARIABLE: &str = "TAPSWARM_LOG";

pub static IS_JSON: AtomicBool = AtomicBool::new(false);

/// Whatever else is written steps around the bars drawn here.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A reader that has gone, as `head` does, is no failure and must not change the exit status.
pub fn print(text: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout().lock(), "{}", harmless(text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.or_trouble(),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<(), Failure> {
    print(format_args!("{value:#}"))
}

pub fn tell(text: impl Display) {
    // There is nowhere left to report this write's failure.
    let _ = AroundBars.write_all(format!("{}\n", harmless(text)).as_bytes());
}

/// Apps and phones write some of our text, and must not get to command the terminal. The escapes
/// are JSON's, so JSON stays valid.
fn harmless(text: impl Display) -> String {
    let mut safe = String::new();
    for c in text.to_string().chars() {
        match c {
            '\n' | '\t' => safe.push(c),
            _ if c.is_control() => safe.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => safe.push(c),
        }
    }
    safe
}

/// For a command, whose log has no times, and none of the coordinator's bookkeeping.
pub fn start_log() {
    let filter = log_filter("warn,tapswarm=info,tapswarm_coordinator=warn", false);
    let log = fmt::layer().with_writer(|| AroundBars).with_ansi(has_colours()).with_target(false);
    registry().with(filter).with(log.without_time()).init();
}

/// A process's last words. In a JSON log they are an entry like any other.
pub fn tell_error(text: impl Display) {
    if IS_JSON.load(Ordering::Relaxed) {
        tracing::error!("{text}");
    } else {
        tell(format_args!("error: {text}"));
    }
}

pub fn log_filter(usual: &str, exports_spans: bool) -> EnvFilter {
    let wanted = EnvFilter::try_from_env(LOG_VARIABLE).unwrap_or_else(|_| EnvFilter::new(usual));
    let level = if exports_spans { "info" } else { "off" };
    wanted.add_directive(format!("{SPANS}={level}").parse().expect("the directive is well formed"))
}

pub fn has_colours() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

struct AroundBars;

impl Write for AroundBars {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
