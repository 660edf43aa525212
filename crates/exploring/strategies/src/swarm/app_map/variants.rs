//! Tells screens of one structure apart by their texts, until those turn out to churn.
//!
//! The first look of a state keeps the state's id, so nothing that was learned goes stale when a
//! second look appears, or when the looks are merged again.

use serde::{Deserialize, Serialize};
use tapswarm_core::{Hasher, StateId};

/// A state with more looks than this shows content, and not places.
pub(super) const MAX_LOOKS: usize = 48;

/// In the order in which they refine a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextScope {
    /// The first text outside any list.
    Title,
    /// All texts.
    Content,
}

#[derive(Debug, Default)]
pub(super) struct ScreenVariants {
    pub(super) details: Vec<u64>,
    pub(super) churns: bool,
}

impl ScreenVariants {
    pub(super) fn state(&self, parent: StateId, scope: TextScope, detail: u64) -> StateId {
        if self.churns || self.details.first().is_none_or(|&first| first == detail) {
            return parent;
        }
        StateId(Hasher::new("look").number(parent.0).number(scope as u64).number(detail).finish())
    }
}
