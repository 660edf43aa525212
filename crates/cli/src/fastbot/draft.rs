//! The campaign file as it grows, and what could not go into it.

use std::fmt::Display;

use serde::Serialize;
use tapswarm_core::Package;
use tapswarm_steering::Steering;

#[derive(Default, Serialize)]
pub(super) struct Draft {
    pub(super) package: Option<Package>,
    pub(super) clear_data: Option<bool>,
    pub(super) grant_permissions: Option<bool>,
    pub(super) steering: Steering,
    /// The file that is being read.
    #[serde(skip)]
    pub(super) file: String,
    #[serde(skip)]
    pub(super) left_out: Vec<String>,
    #[serde(skip)]
    pub(super) has_links_off: bool,
}

impl Draft {
    pub(super) fn leave_out(&mut self, line: usize, why: impl Display) {
        self.left_out.push(format!("{}:{line}: {why}", self.file).replace(char::is_control, " "));
    }

    pub(super) fn keep<T>(&mut self, line: usize, read: Result<T, String>) -> Option<T> {
        read.map_err(|why| self.leave_out(line, why)).ok()
    }
}
