//! The inference seam.

use async_trait::async_trait;
use tapswarm_core::{Cause, ModelName};

use crate::{Prediction, Request};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum AdviceError {
    /// No answer came in time. The phone goes on without one.
    #[error(transparent)]
    Missed(Cause),
    /// Whoever was asked does not serve that version. Another worker may.
    #[error(transparent)]
    UnknownModel(Cause),
}

#[async_trait]
pub trait Advisor: Send + Sync {
    /// Returns within a deadline of its own, and at once while answers are known not to come.
    async fn predict(&self, model: &ModelName, request: Request)
    -> Result<Prediction, AdviceError>;
}
