//! The inference seam.

use async_trait::async_trait;
use tapswarm_core::ModelName;
use tapswarm_mubot::{Prediction, Request};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum AdviceError {
    /// No answer came in time. The phone goes on without one.
    #[error("{0}")]
    Missed(String),
    /// Whoever was asked does not serve that version. Another worker may.
    #[error("{0}")]
    UnknownModel(String),
}

#[async_trait]
pub trait Advisor: Send + Sync {
    /// Returns within a deadline of its own, and at once while answers are known not to come.
    async fn predict(&self, model: &ModelName, request: Request)
    -> Result<Prediction, AdviceError>;
}
