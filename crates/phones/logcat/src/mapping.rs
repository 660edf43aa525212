//! Gives an obfuscated crash its real names, and the signature that goes with them.

use proguard::{ProguardCache, ProguardMapping};
use tapswarm_core::{Crash, CrashKind};

use crate::record::Finding;
use crate::report::trace_below_headings;
use crate::runtimes::RuntimeError;
use crate::text::between;
use crate::{anr, detectors, java};

#[derive(Debug, thiserror::Error)]
#[error("it is not an R8 or ProGuard mapping; give the build's mapping.txt")]
pub struct MappingError;

/// An R8 or ProGuard mapping file, indexed.
pub struct Mapping(Vec<u8>);

impl Mapping {
    pub fn parse(text: &[u8]) -> Result<Self, MappingError> {
        let mapping =
            ProguardMapping::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
        let mut index = Vec::new();
        ProguardCache::write(&mapping, &mut index).map_err(|_| MappingError)?;
        let is_usable = mapping.summary().class_count() > 0 && ProguardCache::parse(&index).is_ok();
        is_usable.then_some(Self(index)).ok_or(MappingError)
    }

    /// `trace` starts with its exception, if it has one.
    pub fn retrace_text(&self, trace: &str) -> String {
        let retraced =
            ProguardCache::parse(&self.0).ok().and_then(|cache| cache.remap_stacktrace(trace).ok());
        retraced.unwrap_or_else(|| trace.to_owned())
    }

    pub fn retrace(&self, crash: Crash) -> Crash {
        let finding = match crash.kind {
            CrashKind::Java => {
                let below = trace_below_headings(&crash.stack);
                let (headings, trace) =
                    (&crash.stack[..crash.stack.len() - below.len()], self.retrace_text(below));
                let stack = format!("{headings}{}", trace.trim_end());
                java::finding(&self.with_real_members(&trace), &crash.package, &stack)
            }
            CrashKind::Anr => Some(anr::finding(
                &crash.message,
                &crash.package,
                self.retrace_text(&crash.stack).trim_end(),
            )),
            CrashKind::StrictMode => {
                let stack = self.retrace_text(&crash.stack);
                let RuntimeError { traits, location } = detectors::strict_mode(&stack).1;
                let (error, message) = (crash.error.clone(), String::new());
                Some(Finding {
                    kind: crash.kind,
                    error,
                    message,
                    location,
                    stack,
                    traits,
                    former_traits: None,
                })
            }
            _ => None,
        };
        // One without frames was signed by other means, which stand.
        match finding.filter(|found| found.location.is_some()) {
            Some(found) => Crash { message: crash.message, ..found.signed(&crash.package) },
            None => crash,
        }
    }

    /// A null pointer's message names a member, and its signature holds that name.
    fn with_real_members(&self, trace: &str) -> String {
        let Ok(index) = ProguardCache::parse(&self.0) else { return trace.to_owned() };
        let renamed = |line: &str| {
            let quoted =
                between(line.split_once("NullPointerException: Attempt to ")?.1, "'", "'")?;
            let (class, member) = quoted.split('(').next()?.rsplit(' ').next()?.rsplit_once('.')?;
            let real_class = index.remap_class(class)?;
            // The index has no fields, nor methods that share an obfuscated name.
            let method = index.remap_method(class, member).filter(|_| quoted.contains('('));
            Some(line.replacen(quoted, method.map_or(real_class, |(_, name)| name), 1))
        };
        trace.lines().map(|line| renamed(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
    }
}
