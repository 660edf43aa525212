//! One log record about a crash. An occurrence usually leaves several.

use tapswarm_core::{Crash, CrashKind, Hasher, Signature};

/// Which part of Android wrote a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reporter {
    /// `am_crash` or `am_anr`.
    Event,
    /// libc's `Fatal signal`.
    Signal,
    /// `FATAL EXCEPTION` of the thread with this id and name.
    Thread(Option<u32>, String),
    Tombstone,
    /// `ANR in` under this tag. Some vendors log it under two.
    AnrBlock(String),
    /// Monkey or xCrash.
    Tool,
}

/// What went wrong, apart from the process in which it did.
#[derive(Debug)]
pub(crate) struct Finding {
    pub kind: CrashKind,
    pub error: String,
    pub message: String,
    pub location: Option<String>,
    pub stack: String,
    /// What identifies the bug: the signature's fields after the kind and the package.
    pub traits: Vec<String>,
    /// Those that release 0.1 signed, where they can differ.
    pub former_traits: Option<Vec<String>>,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub reporter: Reporter,
    pub pid: Option<u32>,
    /// Empty where the record does not say.
    pub process: String,
    /// False for a notice that a fuller report usually accompanies.
    pub is_full: bool,
    pub finding: Finding,
}

impl Record {
    pub fn into_crash(self) -> Crash {
        self.finding.signed(package_of(&self.process))
    }
}

impl Finding {
    pub fn signed(self, package: &str) -> Crash {
        let Self { kind, error, message, location, stack, traits, former_traits } = self;
        // A log need not say whose a finding beyond crashes is.
        let sign =
            |traits: &[String]| sign(kind, if kind.is_crash() { package } else { "" }, traits);
        let signature = sign(&traits);
        let former_signature =
            former_traits.map(|former| sign(&former)).filter(|&former| former != signature);
        Crash {
            kind,
            package: package.to_owned(),
            error,
            message,
            signature,
            former_signature,
            location,
            stack,
        }
    }
}

fn sign(kind: CrashKind, package: &str, traits: &[String]) -> Signature {
    let start = Hasher::new("crash").text(kind.into_str()).text(package);
    Signature(traits.iter().fold(start, |hasher, field| hasher.text(field)).finish())
}

pub(crate) fn package_of(process: &str) -> &str {
    if process.starts_with('/') { process } else { process.split(':').next().unwrap_or(process) }
}
