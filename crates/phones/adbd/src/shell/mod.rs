//! A small POSIX shell. It really expands and runs what it is given, so bad quoting shows.

mod expand;
mod interpreter;
mod parser;
mod pipe;
mod syntax;
mod words;

pub(crate) use interpreter::{Exit, MAX_TEXT_BYTES, Shell};
pub(crate) use pipe::{Chunk, Sink, Source, pipe};
