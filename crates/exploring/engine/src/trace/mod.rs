//! The record stage: what goes into a phone's trace, and how it gets to the disk.

mod code_meter;
mod disk;
mod recorder;
mod unsupported;
mod writer;

pub(crate) use code_meter::coverage_record;
pub(crate) use recorder::StepRecorder;
#[cfg(test)]
pub(crate) use unsupported::UnsupportedTally;
pub(crate) use writer::TraceWriter;
