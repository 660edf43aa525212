//! How high a model ranks the widgets that people chose.

use serde::Serialize;
use tapswarm_mubot::{Predictor, RuntimeError};

use crate::Trace;

/// The share of steps whose chosen widget was among the first one, three and ten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Ranks {
    pub top1: f64,
    pub top3: f64,
    pub top10: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Scoreboard {
    /// Taps, long taps and typing that landed in one of several clickable widgets.
    pub steps: u32,
    pub uniform: Ranks,
    /// The paper's network alone.
    pub mubot: Ranks,
    pub default: Ranks,
}

impl Scoreboard {
    pub fn add(&mut self, trace: &Trace, predictor: &mut Predictor) -> Result<(), RuntimeError> {
        for (step, request) in trace.requests() {
            let Some(chosen) = step.chosen() else { continue };
            for mut prediction in predictor.predict(&[&request])? {
                let (targets, size) = (&step.targets, step.layout.size);
                self.steps += 1;
                self.uniform.add(&vec![0.0; targets.len()], chosen, self.steps);
                self.default.add(&prediction.logits(targets, size), chosen, self.steps);
                prediction.scores.clear();
                self.mubot.add(&prediction.logits(targets, size), chosen, self.steps);
            }
        }
        Ok(())
    }
}

impl Ranks {
    /// Takes in step number `steps`, counted from 1. Ties share the credit.
    pub(crate) fn add(&mut self, logits: &[f64], chosen: usize, steps: u32) {
        let above = logits.iter().filter(|&&logit| logit > logits[chosen]).count() as f64;
        let tied = logits.iter().filter(|&&logit| logit == logits[chosen]).count() as f64;
        for (mean, top) in [(&mut self.top1, 1.0), (&mut self.top3, 3.0), (&mut self.top10, 10.0)] {
            *mean += (((top - above) / tied).clamp(0.0, 1.0) - *mean) / f64::from(steps);
        }
    }
}
