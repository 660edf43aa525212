//! Asks the model, and records when its answers start, stop or come from another bundle.

use std::sync::Arc;

use tapswarm_core::trace::{IncidentKind, ModelRecord, Record};
use tapswarm_mubot::{AdviceError, Advisor, Prediction, Request};
use tokio::time::Instant;
use tracing::{Instrument, Span};

use crate::halt::Halt;
use crate::metrics::METRICS;
use crate::trace::StepRecorder;

/// While workers are being upgraded, some may lack a version. This many refusals and no answer
/// mean that none has it.
const MAX_REFUSALS: u32 = 20;

#[derive(Default)]
pub(crate) struct ModelClient {
    version: Option<Arc<str>>,
    refusals: u32,
    is_missing: bool,
}

impl ModelClient {
    /// Nothing if no answer came in time.
    pub(crate) async fn ask(
        &mut self,
        advisor: &dyn Advisor,
        request: Request,
        recorder: &mut StepRecorder<'_>,
        span: Span,
    ) -> Result<Option<Prediction>, Halt> {
        let (model, asked) = (&recorder.shard.settings().model, Instant::now());
        let answer = advisor.predict(model, request).instrument(span).await;
        METRICS.questions.add(1);
        METRICS.missed_deadlines.add(answer.is_err().into());
        let was_missing = std::mem::replace(&mut self.is_missing, answer.is_err());
        match &answer {
            Ok(Prediction { version, .. }) => {
                METRICS.round_trips.time(asked.elapsed());
                if self.version.replace(version.clone()) != self.version {
                    let record = ModelRecord { name: model.clone(), version: version.to_string() };
                    recorder.trace.write(Record::Model(record))?;
                }
            }
            Err(error) => {
                self.refusals += u32::from(matches!(error, AdviceError::UnknownModel(_)));
                if self.refusals >= MAX_REFUSALS && self.version.is_none() {
                    return Err(Halt::Unfit(error.to_string()));
                } else if !was_missing {
                    recorder.incident(IncidentKind::ModelUnreachable, error)?;
                }
            }
        }
        Ok(answer.ok())
    }
}
