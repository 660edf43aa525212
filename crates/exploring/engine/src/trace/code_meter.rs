//! Keeps of a phone's hits only what is news, so that a trace grows with coverage and not with time.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::trace::{CodeRecord, CoverageRecord, Record};
use tapswarm_core::{ClassHits, CodeMap, CodePackage, ExecutionData};

use crate::step::RanCode;

pub(crate) struct CodeMeter {
    map: Arc<CodeMap>,
    probes: ExecutionData,
    /// By id, whether each is covered.
    methods: Vec<bool>,
    lines: Vec<bool>,
}

/// What one file of execution data says.
pub(crate) struct CodeReading {
    /// For the trace; none if the file holds nothing new.
    pub(crate) records: Vec<Record>,
    pub(crate) ran: RanCode,
}

impl CodeMeter {
    pub(crate) fn new(map: Arc<CodeMap>) -> Self {
        let (methods, lines) = CodePackage::totals(map.packages());
        let (methods, lines) = (vec![false; methods as usize], vec![false; lines as usize]);
        Self { map, probes: ExecutionData::default(), methods, lines }
    }

    pub(crate) fn read(&mut self, file: &[u8], at_ms: u64) -> CodeReading {
        let mut known: Vec<_> =
            ClassHits::read(file).filter_map(|hits| self.map.recognize(hits)).collect();
        let covered = || known.iter().flat_map(|hits| self.map.covered(hits));
        let methods = distinct(covered().flat_map(|(methods, _)| methods));
        let ran = RanCode {
            methods: methods.iter().filter_map(|&id| self.map.method_key(id)).collect(),
            lines: match self.lines.is_empty() {
                true => methods,
                false => distinct(covered().flat_map(|(_, lines)| lines)),
            },
        };

        known.retain(|hits| self.probes.add(hits));
        let (mut methods, mut lines) = (Vec::new(), Vec::new());
        for (method_ids, line_ids) in known.iter().flat_map(|hits| self.map.covered(hits)) {
            methods.extend(mark(&mut self.methods, method_ids));
            lines.extend(mark(&mut self.lines, line_ids));
        }
        let code = (!methods.is_empty() || !lines.is_empty()).then(|| {
            Record::Code(CodeRecord { at_ms, methods: methods.into(), lines: lines.into() })
        });
        CodeReading { records: coverage_record(&known).into_iter().chain(code).collect(), ran }
    }
}

fn distinct<'i>(ids: impl Iterator<Item = &'i u32>) -> Vec<u32> {
    let mut ids: Vec<_> = ids.copied().collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// Yields the ids that were not marked before. A map holds none beyond its totals.
fn mark(covered: &mut [bool], ids: &[u32]) -> impl Iterator<Item = u32> {
    ids.iter().copied().filter(|&id| !std::mem::replace(&mut covered[id as usize], true))
}

pub(crate) fn coverage_record(classes: &[ClassHits]) -> Option<Record> {
    let record = || CoverageRecord { jacoco: STANDARD.encode(ClassHits::write(classes)) };
    (!classes.is_empty()).then(|| Record::Coverage(record()))
}
