//! Why users' visits could not be read.

use std::io;

use tapswarm_core::trace::TraceError;

#[derive(Debug, thiserror::Error)]
pub enum VisitsError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Trace(#[from] TraceError),
    #[error("{name}")]
    InFile { name: String, source: Box<Self> },
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    #[error("it is not a table with a column of activities and a column of visits")]
    NoTable,
    #[error("it is a workbook or another binary file; save the table as CSV")]
    Binary,
    #[error("it holds no .jsonl or .json trace")]
    NoTraces,
    #[error("it counts no visit to any activity")]
    NoVisits,
    #[error("it has format {0}, and this tapswarm reads format 1; upgrade tapswarm")]
    Format(u32),
    #[error("it is over the limit of {0} {1}")]
    OverLimit(u64, &'static str),
}
