//! The model's part in a campaign.

use std::collections::BTreeSet;

use serde::Serialize;
use tapswarm_core::ModelName;
use tapswarm_core::trace::{Advice, ModelRecord};

use crate::words;

#[derive(Default, Serialize)]
pub struct ModelUse {
    /// Traces name the model with its first answer, so this is unknown if none came.
    pub name: Option<ModelName>,
    pub versions: BTreeSet<String>,
    /// The steps for which the model was asked, answered or not.
    pub decisions: u64,
    pub without_model: u64,
}

impl ModelUse {
    pub fn add_record(&mut self, record: ModelRecord) {
        self.name.get_or_insert(record.name);
        self.versions.insert(record.version);
    }

    pub fn add_decision(&mut self, advice: Advice) {
        self.decisions += 1;
        self.without_model += u64::from(advice == Advice::Missed);
    }

    pub fn if_asked(&self) -> Option<&Self> {
        (self.decisions > 0).then_some(self)
    }

    pub fn warning(&self) -> Option<String> {
        (self.without_model > 0).then(|| {
            format!(
                "{} of {} {} made without the model, which did not answer in time",
                words::number(self.without_model),
                words::counted(self.decisions, "decision"),
                if self.without_model == 1 { "was" } else { "were" }
            )
        })
    }
}
