//! `coverage/`: JaCoCo's execution data, a file for each trace.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::trace::Record;

use crate::COVERAGE_FOLDER;
use crate::digest::{Campaign, TraceFiles};

/// Returns the files' paths inside `dir`. JaCoCo reads files that are joined as it reads one.
pub fn write(campaign: &Campaign, files: &TraceFiles, dir: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for places in campaign.steering.coverage.chunk_by(|a, b| a.trace == b.trace) {
        let trace = Path::new(&files.name(places[0].trace)).with_extension("exec");
        let name = format!("{COVERAGE_FOLDER}/{}", trace.file_name().unwrap_or_default().display());
        fs::create_dir_all(dir.join(COVERAGE_FOLDER))?;
        let mut file = File::create(dir.join(&name))?;
        for place in places {
            if let Some(Record::Coverage(record)) = files.record(*place) {
                file.write_all(&STANDARD.decode(record.jacoco).unwrap_or_default())?;
            }
        }
        names.push(name);
    }
    Ok(names)
}
