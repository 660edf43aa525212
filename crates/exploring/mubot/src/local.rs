//! Inference in the phones' own process.

use async_trait::async_trait;
use parking_lot::Mutex;
use tapswarm_core::{Cause, ModelName};

use crate::{AdviceError, Advisor, Models, Prediction, Request};

pub struct LocalAdvisor(Mutex<Models>);

impl LocalAdvisor {
    pub fn new(models: Models) -> Self {
        Self(Mutex::new(models))
    }
}

#[async_trait]
impl Advisor for LocalAdvisor {
    /// Blocks for a few milliseconds at most. On another thread, answers would come back in an
    /// order that differs from run to run.
    async fn predict(
        &self,
        model: &ModelName,
        request: Request,
    ) -> Result<Prediction, AdviceError> {
        let answers = self.0.lock().select(model.version())?.predict(&[&request]);
        let answer = answers.map_err(|error| AdviceError::Missed(Cause::of(error)))?.pop();
        answer.ok_or_else(|| AdviceError::Missed("the model gave no answer".into()))
    }
}
