//! The files under `traces/`, and the way back to a screen that was read earlier.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tapswarm_core::trace::{
    MAX_RECORD_BYTES, PICTURES_FOLDER, Record, ScreenRecord, TRACES_FOLDER,
};

use crate::ReportError;

/// Several times the lossless screenshot of the largest tablet.
const MAX_PICTURE_BYTES: u64 = 64 << 20;

/// Where a screen's or a script's record starts. They are most of a trace, so only their places are kept.
#[derive(Clone, Copy, Debug)]
pub struct ScreenPlace {
    pub trace: usize,
    pub offset: u64,
}

pub struct TraceFiles {
    folder: PathBuf,
    /// Sorted, so that results do not depend on the file system's order.
    traces: Vec<PathBuf>,
}

impl TraceFiles {
    pub fn find(results: &Path) -> Result<Self, ReportError> {
        let folder = results.join(TRACES_FOLDER);
        let listing = fs::read_dir(&folder).and_then(|entries| {
            entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()
        });
        let mut traces = match listing {
            Ok(paths) => paths,
            Err(error) if is_absence(&error) => Vec::new(),
            Err(source) => return Err(ReportError::Read { path: folder, source }),
        };
        traces.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        traces.sort();
        if traces.is_empty() {
            return Err(ReportError::NoTraces(results.to_owned()));
        }
        Ok(Self { folder, traces })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn count(&self) -> usize {
        self.traces.len()
    }

    /// Relative to the results folder.
    pub fn name(&self, trace: usize) -> String {
        let file = self.traces[trace].file_name().unwrap_or_default();
        format!("{TRACES_FOLDER}/{}", file.display())
    }

    /// `position` follows the bytes consumed.
    pub fn open<'p>(&self, trace: usize, position: &'p Cell<u64>) -> io::Result<impl BufRead + 'p> {
        let path = &self.traces[trace];
        // Opening a named pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        Ok(Positioned { input: BufReader::with_capacity(64 << 10, File::open(path)?), position })
    }

    /// Nothing if the trace was removed or replaced since it was first read.
    pub fn screen(&self, place: ScreenPlace) -> Option<ScreenRecord> {
        if let Record::Screen(screen) = self.record(place)? { Some(screen) } else { None }
    }

    pub fn record(&self, place: ScreenPlace) -> Option<Record> {
        let mut file = File::open(&self.traces[place.trace]).ok()?;
        file.seek(SeekFrom::Start(place.offset)).ok()?;
        let mut input = BufReader::new(file.take(MAX_RECORD_BYTES));
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() && input.read_until(b'\n', &mut line).ok()? > 0 {}
        serde_json::from_slice(&line).ok()
    }

    /// The path of a picture that a trace names, or why it is refused. Neither the name nor a link
    /// can lead out of the pictures folder, since what it names is copied into shared results.
    pub fn picture(&self, name: &str) -> Result<PathBuf, &'static str> {
        let is_plain = Path::new(name).file_name().is_some_and(|file| file == name)
            && !name.contains(['\\', ':'])
            && (name.ends_with(".png") || name.ends_with(".jpg"));
        if !is_plain {
            return Err("is not a plain .png or .jpg name");
        }
        let path = self.folder.join(PICTURES_FOLDER).join(name);
        match fs::symlink_metadata(&path) {
            Err(_) => Err("is missing"),
            Ok(file) if !file.is_file() => Err("is not a plain file"),
            Ok(file) if file.len() > MAX_PICTURE_BYTES => Err("is larger than 64 MiB"),
            Ok(_) if File::open(&path).is_err() => Err("cannot be read"),
            Ok(_) => Ok(path),
        }
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

struct Positioned<'p> {
    input: BufReader<File>,
    position: &'p Cell<u64>,
}

impl Read for Positioned<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.position.update(|position| position + length as u64);
        Ok(length)
    }
}

impl BufRead for Positioned<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.input.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.position.update(|position| position + length as u64);
        self.input.consume(length);
    }
}
