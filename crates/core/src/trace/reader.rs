//! Reads a trace, even one that is damaged or still being written.

use std::io::{self, BufRead, Read};
use std::mem;

use super::{Header, MAX_RECORD_BYTES, Record, TRACE_FORMAT};
use crate::Versioned;

#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    #[error("cannot be read")]
    Io(#[from] io::Error),
    #[error("line {line} is not a trace record")]
    Record { line: u64, source: serde_json::Error },
    #[error("line {line} is longer than {} MiB", MAX_RECORD_BYTES >> 20)]
    TooLong { line: u64 },
    #[error("it does not start with a trace header")]
    NoHeader,
    #[error(
        "it has trace format {0}, and this tapswarm reads format {TRACE_FORMAT}; upgrade tapswarm"
    )]
    NewerFormat(u32),
}

/// Reads a trace's records in order. A last line that was cut short is not an error, and reading
/// can go on after a [`TraceError::Record`] or a [`TraceError::TooLong`].
pub struct TraceReader<R> {
    input: R,
    line: u64,
    buffer: Vec<u8>,
    /// The rest of a line that is too long is skipped only if reading goes on: it may never end.
    is_mid_line: bool,
}

impl<R: BufRead> TraceReader<R> {
    /// Reads the header; the iterator yields what follows it.
    pub fn open(input: R) -> Result<(Header, Self), TraceError> {
        let mut reader = Self { input, line: 0, buffer: Vec::new(), is_mid_line: false };
        let first = reader.next();
        match serde_json::from_slice(&reader.buffer) {
            Ok(Versioned { format }) if format > TRACE_FORMAT => {
                return Err(TraceError::NewerFormat(format));
            }
            _ => {}
        }
        match first.transpose()? {
            Some(Record::Header(header)) => Ok((header, reader)),
            _ => Err(TraceError::NoHeader),
        }
    }
}

impl<R: BufRead> Iterator for TraceReader<R> {
    type Item = Result<Record, TraceError>;

    fn next(&mut self) -> Option<Self::Item> {
        if mem::take(&mut self.is_mid_line)
            && let Err(error) = self.input.skip_until(b'\n')
        {
            return Some(Err(error.into()));
        }
        loop {
            self.buffer.clear();
            self.line += 1;
            let line = self.line;
            match self.input.by_ref().take(MAX_RECORD_BYTES).read_until(b'\n', &mut self.buffer) {
                Ok(0) => return None,
                Ok(length)
                    if length as u64 == MAX_RECORD_BYTES && !self.buffer.ends_with(b"\n") =>
                {
                    self.is_mid_line = true;
                    return Some(Err(TraceError::TooLong { line }));
                }
                Ok(_) if self.buffer.trim_ascii().is_empty() => continue,
                Ok(_) => {}
                Err(error) => return Some(Err(error.into())),
            }
            return match serde_json::from_slice(&self.buffer) {
                Ok(record) => Some(Ok(record)),
                Err(_) if !self.buffer.ends_with(b"\n") => None,
                Err(source) => Some(Err(TraceError::Record { line, source })),
            };
        }
    }
}
