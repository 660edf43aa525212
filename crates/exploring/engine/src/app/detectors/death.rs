//! A process that ends with no crash on record.

use tapswarm_core::{Action, Crash, CrashKind};

use super::finding::finding;
use crate::app::trail::Spot;

#[derive(Default)]
pub(in crate::app) struct Deaths {
    is_unexpected: bool,
}

impl Deaths {
    /// Some apps end their process when Back closes them.
    pub(in crate::app) fn notice(&mut self, action: &Action) {
        self.is_unexpected = !matches!(
            action,
            Action::Launch | Action::Background { .. } | Action::Back | Action::Key { .. }
        );
    }

    pub(in crate::app) fn expect_one(&mut self) {
        self.is_unexpected = false;
    }

    pub(in crate::app) fn judge(&self, spot: &Spot) -> Option<Crash> {
        let message =
            "the app may have called exit, or Android may have run out of memory".to_owned();
        self.is_unexpected.then(|| {
            finding(
                CrashKind::Death,
                "The app died without a crash",
                &spot.key.to_string(),
                spot.name.clone(),
                message,
            )
        })
    }
}
