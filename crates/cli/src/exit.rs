//! Exit statuses, and the errors that lead to them.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use tapswarm_config::ConfigError;
use tapswarm_core::explain;

use crate::terminal;

/// Parsers quote what they refuse, and one line of it can be a whole file.
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Clean = 0,
    Crashes = 1,
    BadInput = 2,
    Trouble = 3,
}

impl Exit {
    /// Skips the exit handlers of ONNX Runtime and OpenSSL. They free what a thread that was given
    /// up on, such as one that waits for Kafka, may still use or free again.
    pub fn end_process(self) -> ! {
        // Nobody is left to tell of a failure.
        let _ = io::stdout().flush();
        signal_hook::low_level::exit(self as i32)
    }
}

/// An error, and whether the user's input or the surroundings are to blame.
#[derive(Debug)]
pub struct Failure {
    exit: Exit,
    error: anyhow::Error,
}

impl Failure {
    pub fn bad_input(message: impl Display) -> Self {
        Self { exit: Exit::BadInput, error: anyhow::anyhow!("{message}") }
    }

    pub fn trouble(message: impl Display) -> Self {
        Self { exit: Exit::Trouble, error: anyhow::anyhow!("{message}") }
    }

    pub fn lacks_feature(feature: &str) -> Self {
        Self::bad_input(format_args!(
            "this tapswarm was built without the Cargo feature `{feature}`; `make build` builds \
             it with every feature"
        ))
    }

    #[cfg(feature = "fleet")]
    pub fn into_trouble(self) -> Self {
        Self { exit: Exit::Trouble, ..self }
    }

    /// Adds a line of advice, unless the input is to blame.
    pub fn advising(self, advice: &str) -> Self {
        match self.exit {
            Exit::Trouble => Self::trouble(format!("{}\n{advice}", explain(&*self.error))),
            _ => self,
        }
    }

    pub fn report(self) -> Exit {
        let lines: Vec<_> = explain(&*self.error).lines().map(abridged).collect();
        terminal::tell_error(lines.join("\n"));
        self.exit
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        let is_trouble = matches!(error, ConfigError::NoTemporaryFile(_));
        Self { exit: if is_trouble { Exit::Trouble } else { Exit::BadInput }, error: error.into() }
    }
}

/// The place is at a line's start, and the cause at its end.
fn abridged(line: &str) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line.to_owned();
    }
    let [head, tail] = [MAX_LINE_BYTES / 2, line.len() - MAX_LINE_BYTES / 2]
        .map(|at| line.floor_char_boundary(at));
    format!("{} … {}", &line[..head], &line[tail..])
}

pub trait OrFailure<T> {
    fn or_bad_input(self) -> Result<T, Failure>;
    fn or_trouble(self) -> Result<T, Failure>;
    /// Blames what a file holds.
    fn or_bad_file(self, path: &Path) -> Result<T, Failure>;
}

impl<T, E: Into<anyhow::Error>> OrFailure<T> for Result<T, E> {
    fn or_bad_input(self) -> Result<T, Failure> {
        self.map_err(|error| Failure { exit: Exit::BadInput, error: error.into() })
    }

    fn or_trouble(self) -> Result<T, Failure> {
        self.map_err(|error| Failure { exit: Exit::Trouble, error: error.into() })
    }

    fn or_bad_file(self, path: &Path) -> Result<T, Failure> {
        self.map_err(|error| error.into().context(format!("cannot use {}", path.display())))
            .or_bad_input()
    }
}
