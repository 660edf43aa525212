//! Which testers have passed the portal's quality checks.
//!
//! The checks count a tester's sessions together. So a session that ended short of them is good
//! after all if a later one, in a trace beside it, has passed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use tapswarm_core::Author;
use tapswarm_core::trace::{Record, ScriptRecord, TraceReader};

use super::files::has_extension;

/// By folder, each of which is read once, and only if it holds a session that failed.
#[derive(Default)]
pub struct PassedTesters(BTreeMap<PathBuf, BTreeSet<String>>);

impl PassedTesters {
    pub(super) fn has(&mut self, tester: &str, trace: &Path) -> bool {
        let folder = trace.with_file_name(".");
        self.0.entry(folder).or_insert_with_key(|folder| passed_in(folder)).contains(tester)
    }
}

/// A trace that cannot be read vouches for nobody, and is refused when its own turn comes.
fn passed_in(folder: &Path) -> BTreeSet<String> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let open = |path| Some(TraceReader::open(BufReader::new(File::open(path).ok()?)).ok()?.1);
    let traces = paths.filter(|path| has_extension(path, "jsonl")).filter_map(open);
    let passed = |record| match record {
        Record::Script(ScriptRecord {
            author: Author::Tester { id, accepted: Some(true) },
            ..
        }) => Some(id),
        _ => None,
    };
    traces.flat_map(|records| records.map_while(Result::ok)).filter_map(passed).collect()
}
