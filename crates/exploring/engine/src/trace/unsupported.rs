//! What the app needed and the phone lacks, in a bounded number of short texts.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_core::Unsupported;
use tapswarm_core::trace::UnsupportedRecord;

use crate::halt::Halt;

const MAX_DISTINCT: usize = 200;
const MAX_TEXT_CHARS: usize = 500;

#[derive(Default)]
pub(crate) struct UnsupportedTally {
    known: BTreeSet<Unsupported>,
    /// The last one since the app was in front.
    last: Option<Unsupported>,
}

impl UnsupportedTally {
    /// One record for each distinct one of a step's occurrences.
    pub(crate) fn tally(&mut self, occurrences: Vec<Unsupported>) -> Vec<UnsupportedRecord> {
        let mut counts = BTreeMap::<_, u64>::new();
        for Unsupported { error, location } in occurrences {
            let mut limit =
                Unsupported { error: cut(&error), location: location.as_deref().map(cut) };
            self.last = Some(limit.clone());
            if self.known.len() < MAX_DISTINCT {
                self.known.insert(limit.clone());
            } else if !self.known.contains(&limit) {
                limit = Unsupported::others();
            }
            *counts.entry(limit).or_default() += 1;
        }
        let record = |(unsupported, occurrences)| UnsupportedRecord { unsupported, occurrences };
        counts.into_iter().map(record).collect()
    }

    /// The app is in front, so nothing that it has met so far keeps it from starting.
    pub(crate) fn forget_last(&mut self) {
        self.last = None;
    }

    /// Adds the likely cause to the news that the app never comes to the front.
    pub(crate) fn explain(&self, halt: Halt) -> Halt {
        match (halt, &self.last) {
            (Halt::Unfit(what), Some(limit)) => {
                let cause = limit.to_string().replace(char::is_control, " ");
                Halt::Unfit(format!("{what}, and it needs something that JVM phones lack: {cause}"))
            }
            (halt, _) => halt,
        }
    }
}

fn cut(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}
