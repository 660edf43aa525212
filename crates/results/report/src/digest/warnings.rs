//! A bounded list of what could not be read.

use std::fmt::Display;

use crate::words;

const MAX_LISTED: usize = 50;
/// So that one file of rubbish does not hide the trouble in the others.
const MAX_LISTED_PER_FILE: usize = 5;

#[derive(Default)]
pub struct Warnings {
    listed: Vec<(String, String)>,
    unlisted: u64,
}

impl Warnings {
    /// `file` is relative to the results folder.
    pub fn add(&mut self, file: &str, problem: impl Display) {
        let of_this_file = self.listed.iter().filter(|(other, _)| other == file).count();
        if self.listed.len() < MAX_LISTED && of_this_file < MAX_LISTED_PER_FILE {
            self.listed.push((file.to_owned(), problem.to_string()));
        } else {
            self.unlisted += 1;
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let listed =
            self.listed.iter().map(|(file, problem)| words::line(&format!("{file}: {problem}")));
        let rest = (self.unlisted > 0)
            .then(|| format!("and {}", words::counted(self.unlisted, "more warning")));
        listed.chain(rest).collect()
    }
}
