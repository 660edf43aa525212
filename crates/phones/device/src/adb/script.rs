//! Command lines for the phone's shell. Outside text enters one only through [`quote`].

use std::borrow::Cow;
use std::fmt::Display;

/// Commands that run one after another in a single round trip, whatever their exit statuses.
#[derive(Clone, Debug, Default, derive_more::Display)]
pub(crate) struct ShellCommand(String);

impl ShellCommand {
    /// `fixed` is shell syntax; each of `words` reaches the command as one argument.
    pub fn new(fixed: &'static str, words: &[&(dyn Display + Sync)]) -> Self {
        Self::default().then(fixed, words)
    }

    pub fn then(mut self, fixed: &'static str, words: &[&(dyn Display + Sync)]) -> Self {
        if !self.0.is_empty() {
            self.0.push_str("; ");
        }
        self.0.push_str(fixed);
        for word in words {
            self.0.push(' ');
            self.0.push_str(&quote(&word.to_string()));
        }
        // Android 5.0 drops the standard error of `exec:` commands.
        self.0.push_str(" 2>&1");
        self
    }
}

/// NUL is dropped: no argument can hold one, and it would end the request early.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\0', "").replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn a_real_shell_reads_each_word_back(
            words in prop::collection::vec("([ -/:-@\\[-`{-~\n\t\\x00]|q|\\PC|\\$\\(echo q\\)){0,12}", 1..8)
        ) {
            let folder = tempfile::tempdir().unwrap();
            let arguments: Vec<&(dyn Display + Sync)> = words.iter().map(|word| word as _).collect();
            let script = ShellCommand::new(r"printf '%s\0'", &arguments).to_string();
            let output = Command::new("sh").args(["-c", &script]).current_dir(&folder).output();
            let expected: String = words.iter().map(|word| word.replace('\0', "") + "\0").collect();
            prop_assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), expected);
        }
    }
}
