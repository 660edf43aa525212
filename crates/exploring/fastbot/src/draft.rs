//! The campaign file as it grows, and what could not go into it.

use std::fmt::Display;

use serde::Serialize;
use tapswarm_core::Package;
use tapswarm_steering::Steering;

/// Fastbot has no secrets, so no `${name}` stands for one.
pub(crate) const NO_SECRETS: &dyn Fn(&str) -> bool = &|_| false;

#[derive(Default, Serialize)]
pub(crate) struct Draft {
    pub(crate) package: Option<Package>,
    pub(crate) clear_data: Option<bool>,
    pub(crate) grant_permissions: Option<bool>,
    pub(crate) steering: Steering,
    /// The file that is being read.
    #[serde(skip)]
    pub(crate) file: String,
    #[serde(skip)]
    pub(crate) left_out: Vec<String>,
    #[serde(skip)]
    pub(crate) has_links_off: bool,
}

impl Draft {
    pub(crate) fn leave_out(&mut self, line: usize, why: impl Display) {
        self.left_out.push(format!("{}:{line}: {why}", self.file).replace(char::is_control, " "));
    }

    pub(crate) fn keep<T>(&mut self, line: usize, read: Result<T, String>) -> Option<T> {
        read.map_err(|why| self.leave_out(line, why)).ok()
    }
}
