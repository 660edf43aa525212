//! What gets typed into fields.

use std::collections::VecDeque;

use rand::RngExt;
use tapswarm_core::{Flags, Random, Screen};

const REMEMBERED_TEXTS: usize = 300;
const MAX_REMEMBERED_BYTES: usize = 80;

/// Ordinary values, and ones that parsers and layouts tend to trip over.
const FUZZ_TEXTS: [&str; 16] = [
    "hello",
    "tester@example.com",
    "https://example.com/a?b=c",
    "42",
    "0",
    "-1",
    "3.14",
    "99999999999999999999",
    " ",
    "a b  c",
    "%1$s %d",
    "'\"<b>&\\",
    "Zoë Straße",
    "你好世界",
    "مرحبا",
    "👍🏽🎉",
];

pub(crate) fn fuzz_text(random: &mut Random) -> String {
    FUZZ_TEXTS[random.random_range(0..FUZZ_TEXTS.len())].to_owned()
}

/// Texts that the app has shown lately: its own words make good search terms.
#[derive(Default)]
pub(crate) struct SeenTexts(VecDeque<String>);

impl SeenTexts {
    /// Takes one text from the screen, so that a wordy screen does not push out all others.
    pub(crate) fn sample_from(&mut self, screen: &Screen<'_>, random: &mut Random) {
        let worded = || {
            screen
                .front_nodes()
                .filter(|(_, node)| node.has_label() && !node.flags.contains(Flags::EDITABLE))
        };
        let count = worded().count();
        let Some((_, node)) = worded().nth(random.random_range(0..count.max(1))) else { return };
        let text = node.public_text();
        if !text.trim().is_empty()
            && text.len() <= MAX_REMEMBERED_BYTES
            && !text.contains(char::is_control)
        {
            if self.0.len() == REMEMBERED_TEXTS {
                self.0.pop_front();
            }
            self.0.push_back(text.into_owned());
        }
    }

    pub(crate) fn pick(&self, random: &mut Random) -> Option<String> {
        self.0.get(random.random_range(0..self.0.len().max(1))).cloned()
    }
}
