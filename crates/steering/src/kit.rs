//! What hosts need of a campaign besides its spec. It can be large, so it travels as a file.

use serde::{Deserialize, Serialize};
use tapswarm_core::{Replay, Versioned};

use crate::{Steering, SteeringError};

const KIT_FORMAT: u32 = 1;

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

#[derive(Debug, thiserror::Error)]
pub enum KitError {
    #[error(
        "it has kit format {0}, and this tapswarm reads format {KIT_FORMAT}; upgrade this host"
    )]
    NewerFormat(u32),
    /// Exploring without a rule that this host cannot read could do harm.
    #[error("{0}; upgrade this host")]
    Unknown(#[from] serde_json::Error),
    #[error(transparent)]
    Unsound(#[from] SteeringError),
}

impl Kit {
    pub fn parse(json: &[u8]) -> Result<Self, KitError> {
        let Versioned { format } = serde_json::from_slice(json)?;
        if format > KIT_FORMAT {
            return Err(KitError::NewerFormat(format));
        }
        let kit: Self = serde_json::from_slice(json)?;
        kit.steering.validate(None, &|_| true)?;
        Ok(kit)
    }
}

impl Default for Kit {
    fn default() -> Self {
        let (steering, regressions, collects_coverage) = Default::default();
        Self { format: KIT_FORMAT, steering, regressions, collects_coverage }
    }
}
