//! `coverage/`: JaCoCo's execution data, a file for each trace.

use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::trace::Record;
use tapswarm_core::{ClassHits, ExecutionData};

use crate::COVERAGE_FOLDER;
use crate::digest::{Campaign, TraceFiles};

/// Returns the files' paths inside `dir`.
pub fn write(campaign: &Campaign, files: &TraceFiles, dir: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for places in campaign.steering.coverage.chunk_by(|a, b| a.trace == b.trace) {
        let trace = Path::new(&files.name(places[0].trace)).with_extension("exec");
        let name = format!("{COVERAGE_FOLDER}/{}", trace.file_name().unwrap_or_default().display());
        fs::create_dir_all(dir.join(COVERAGE_FOLDER))?;
        let mut merged = ExecutionData::default();
        for place in places {
            if let Some(Record::Coverage(record)) = files.record(*place) {
                for hits in ClassHits::read(&STANDARD.decode(record.jacoco).unwrap_or_default()) {
                    merged.add(&hits);
                }
            }
        }
        fs::write(dir.join(&name), merged.to_file())?;
        names.push(name);
    }
    Ok(names)
}
