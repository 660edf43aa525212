//! Has a phone replay and shorten the campaign's crashes.

mod trials;
mod worker;

pub(crate) use worker::TriageWorker;
