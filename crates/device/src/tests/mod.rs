//! Tests that cross modules, and what all tests share.

mod apk;
mod output;
mod quirks;
mod scripted;
mod support;

pub(crate) use support::{seeded, write_zip};
