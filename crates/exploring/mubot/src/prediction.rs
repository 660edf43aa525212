//! A model's answer, and how likely it makes each target.

use std::sync::Arc;

use tapswarm_core::{Random, Rect, Size};

use crate::Mixture;
use crate::features::fractions;
use crate::mixture::draw;

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Of the bundle that answered.
    pub version: Arc<str>,
    pub mixture: Mixture,
    /// The widget scorer's logit for each of the request's cues.
    pub scores: Vec<f32>,
    /// The power that the mixture's density has beside those scores.
    pub mixture_power: f32,
}

impl Prediction {
    /// The logarithms of [`Self::shares`], up to a constant. Unlikely targets stay apart here.
    pub fn logits(&self, targets: &[Rect], screen: Size) -> Vec<f64> {
        let power = if self.scores.is_empty() { 1.0 } else { f64::from(self.mixture_power) };
        let unscored = self.scores.iter().copied().reduce(f32::min).unwrap_or(0.0);
        let logit = |(index, target): (usize, &Rect)| {
            let density = self.mixture.density(fractions(target.center(), screen));
            let score = self.scores.get(index).copied().unwrap_or(unscored);
            f64::from(score) + power * density.max(f64::MIN_POSITIVE).ln()
        };
        targets.iter().enumerate().map(logit).collect()
    }

    /// The chance that a person touches each of the request's `targets`. They sum to 1.
    pub fn shares(&self, targets: &[Rect], screen: Size) -> Vec<f32> {
        let logits = self.logits(targets, screen);
        let highest = logits.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = logits.iter().map(|logit| (logit - highest).exp()).sum();
        logits.iter().map(|logit| ((logit - highest).exp() / total) as f32).collect()
    }

    /// An index into `targets`, drawn by [`Self::shares`].
    pub fn draw_target(&self, targets: &[Rect], screen: Size, random: &mut Random) -> usize {
        draw(self.shares(targets, screen).into_iter(), random)
    }
}
