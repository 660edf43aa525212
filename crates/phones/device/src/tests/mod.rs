//! Tests that cross modules, and what all tests share.

mod apk;
mod contract;
mod faults;
mod output;
mod quirks;
mod real_ways;
mod rig;
mod scripted;
mod support;

pub(crate) use support::{seeded, write_zip};
