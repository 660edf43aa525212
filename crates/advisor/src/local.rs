//! Inference in the phones' own process.

use async_trait::async_trait;
use parking_lot::Mutex;
use tapswarm_core::ModelName;
use tapswarm_mubot::{Prediction, Request};

use crate::{AdviceError, Advisor, Models};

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
        let missed = |why: String| AdviceError::Missed(why);
        answers.map_err(|it| missed(it.to_string()))?.pop().ok_or_else(|| missed(String::new()))
    }
}
