//! `dumpsys`: of each service's report, the lines that tools read.

mod activity;
mod services;
mod window;

pub(super) use services::run;
