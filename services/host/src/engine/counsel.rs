//! A shard's dealings with the model, and what its trace says of them.

use std::sync::Arc;

use tapswarm_advisor::{AdviceError, Advisor};
use tapswarm_core::ModelName;
use tapswarm_core::trace::{Incident, IncidentKind, ModelRecord, Record};
use tapswarm_mubot::{Prediction, Request};
use tokio::time::Instant;

use super::halt::Halt;
use crate::metrics::METRICS;

/// While workers are being upgraded, some may lack a version. This many refusals and no answer
/// mean that none has it.
const MAX_REFUSALS: u32 = 20;

#[derive(Default)]
pub(super) struct Counsel {
    version: Option<Arc<str>>,
    refusals: u32,
    is_missing: bool,
}

impl Counsel {
    /// Returns the answer, if one came, and a record if something has changed.
    pub(super) async fn ask(
        &mut self,
        advisor: &dyn Advisor,
        model: &ModelName,
        request: Request,
        at_ms: u64,
    ) -> Result<(Option<Prediction>, Option<Record>), Halt> {
        let asked = Instant::now();
        let answer = advisor.predict(model, request).await;
        METRICS.questions.add(1);
        METRICS.missed_deadlines.add(answer.is_err().into());
        let was_missing = std::mem::replace(&mut self.is_missing, answer.is_err());
        match answer {
            Ok(prediction) => {
                METRICS.round_trips.time(asked.elapsed());
                let earlier = self.version.replace(prediction.version.clone());
                let record = (earlier != self.version).then(|| {
                    let version = prediction.version.to_string();
                    Record::Model(ModelRecord { name: model.clone(), version })
                });
                Ok((Some(prediction), record))
            }
            Err(error) => {
                self.refusals += u32::from(matches!(error, AdviceError::UnknownModel(_)));
                if self.refusals >= MAX_REFUSALS && self.version.is_none() {
                    return Err(Halt::Unfit(error.to_string()));
                }
                let kind = IncidentKind::ModelUnreachable;
                let incident =
                    || Record::Incident(Incident { at_ms, kind, detail: error.to_string() });
                Ok((None, (!was_missing).then(incident)))
            }
        }
    }
}
