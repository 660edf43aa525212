//! Which of the app's methods and lines any phone has covered, and when the first one did.

use serde::Serialize;
use tapswarm_core::trace::CodeRecord;
use tapswarm_core::{CodePackage, IdRuns, MAX_CODE_IDS};

use crate::CodeSummary;

const NEVER: u64 = u64::MAX;

pub struct Code {
    packages: Vec<CodePackage>,
    /// By id, when each was first covered.
    methods: Vec<u64>,
    lines: Vec<u64>,
}

#[derive(Serialize)]
pub struct PackageCoverage<'c> {
    pub name: &'c str,
    #[serde(flatten)]
    pub code: CodeSummary,
}

impl Code {
    /// Nothing beyond the size that a phone accepts, which only a damaged trace can claim.
    pub fn of(packages: Vec<CodePackage>) -> Option<Self> {
        let (methods, lines) = CodePackage::totals(&packages);
        (methods.max(lines) <= MAX_CODE_IDS).then(|| Self {
            packages,
            methods: vec![NEVER; methods as usize],
            lines: vec![NEVER; lines as usize],
        })
    }

    pub fn packages(&self) -> &[CodePackage] {
        &self.packages
    }

    pub fn add(&mut self, record: &CodeRecord) {
        cover(&mut self.methods, &record.methods, record.at_ms);
        cover(&mut self.lines, &record.lines, record.at_ms);
    }

    pub fn method_times(&self) -> impl Iterator<Item = u64> {
        times(&self.methods)
    }

    pub fn line_times(&self) -> impl Iterator<Item = u64> {
        times(&self.lines)
    }

    pub fn summary(&self) -> CodeSummary {
        summarize(&self.methods, &self.lines)
    }

    pub fn by_package(&self) -> impl Iterator<Item = PackageCoverage<'_>> {
        let (mut methods, mut lines) = (&self.methods[..], &self.lines[..]);
        self.packages.iter().map(move |package| {
            let own_methods = methods.split_off(..package.methods as usize).unwrap_or_default();
            let own_lines = lines.split_off(..package.lines as usize).unwrap_or_default();
            PackageCoverage { name: &package.name, code: summarize(own_methods, own_lines) }
        })
    }
}

fn cover(first_ms: &mut [u64], ids: &IdRuns, at_ms: u64) {
    // A phone names each id once. A damaged record could name them all, millions of times over.
    for id in ids.below(first_ms.len()).flatten().take(first_ms.len()) {
        first_ms[id] = first_ms[id].min(at_ms);
    }
}

fn times(first_ms: &[u64]) -> impl Iterator<Item = u64> {
    first_ms.iter().copied().filter(|&at_ms| at_ms != NEVER)
}

fn summarize(methods: &[u64], lines: &[u64]) -> CodeSummary {
    CodeSummary {
        methods_covered: times(methods).count() as u64,
        methods_total: methods.len() as u64,
        lines_covered: times(lines).count() as u64,
        lines_total: lines.len() as u64,
    }
}
