//! What hosts need of a campaign besides its spec. It can be large, so it travels as a file.

use serde::{Deserialize, Serialize};
use tapswarm_core::Replay;

use crate::Steering;

pub const KIT_FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kit {
    pub format: u32,
    pub steering: Steering,
    pub regressions: Vec<Regression>,
    pub collects_coverage: bool,
}

/// The way to a baseline's crash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regression {
    pub replay: Replay,
    /// The runs without the crash that show it to be gone.
    pub attempts: u32,
}

impl Default for Kit {
    fn default() -> Self {
        let (steering, regressions, collects_coverage) = Default::default();
        Self { format: KIT_FORMAT, steering, regressions, collects_coverage }
    }
}
