//! What the model expects a person to do on one screen.

use std::path::PathBuf;

use serde_json::{Value, json};
use tapswarm_advisor::{Models, RtenRuntime};
use tapswarm_core::{Abstraction, ActionKind, Layout, ModelName, Screen, Target};
use tapswarm_graph::Graph;
use tapswarm_mubot::History;
use tapswarm_mubot::features::{Gesture, GestureKind};
use tapswarm_strategies::{View, scored_targets};

use crate::exit::{Blame, Failure};

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("asks").multiple(true))]
pub struct ForecastArgs {
    /// Add the model's probability to each widget that can be touched
    #[arg(long, group = "asks")]
    pub predict: bool,
    /// Draw the grey map and the predicted actions as a PNG
    #[arg(long, value_name = "OUT.png", group = "asks")]
    pub draw: Option<PathBuf>,
    /// default, mubot (the paper's network alone), VERSION or VERSION:mubot [default: default]
    #[arg(long, value_name = "NAME", requires = "asks")]
    model: Option<ModelName>,
    /// A trained bundle to use in place of the starter
    #[arg(long, value_name = "FILE", requires = "asks")]
    bundle: Option<PathBuf>,
}

pub struct Forecast {
    pub model: ModelName,
    pub version: String,
    pub layout: Layout,
    /// Heaviest first.
    pub kernels: Vec<Peak>,
    /// With the probability of each, likeliest first.
    pub widgets: Vec<(Target, f32)>,
}

/// One of the mixture's kernels, in fractions of the screen.
pub struct Peak {
    pub weight: f32,
    pub kind: ActionKind,
    pub centre: [f32; 2],
    pub deviation: [f32; 2],
}

impl ForecastArgs {
    /// The screen is taken as a session's first, since a dump has no history.
    pub fn ask(
        &self,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
    ) -> Result<Option<Forecast>, Failure> {
        if !self.predict && self.draw.is_none() {
            return Ok(None);
        }
        let model = self.model.clone().unwrap_or_default();
        let mut models = Models::load(self.bundle.as_slice(), RtenRuntime::start).or_bad_input()?;
        let predictor = models.select(model.version()).or_bad_input()?;

        let targets = scored_targets(View { screen, abstraction, graph: &Graph::default() });
        let bounds: Vec<_> = targets.iter().map(|target| target.bounds).collect();
        let layout = Layout::of(screen);
        let scored = if model.is_paper_only() { &[][..] } else { &bounds };
        let answers = predictor.predict(&[&History::default().request(&layout, scored)]);
        let prediction = answers
            .or_trouble()?
            .pop()
            .ok_or_else(|| Failure::trouble("the model gave no answer"))?;

        let shares = prediction.shares(&bounds, screen.size());
        let mut widgets: Vec<_> = targets.into_iter().zip(shares).collect();
        widgets.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut kernels: Vec<_> = (prediction.mixture.kernels().iter())
            .map(|kernel| {
                let Gesture { kind, x, y } = Gesture::from_values(&kernel.mean);
                Peak {
                    weight: kernel.weight,
                    kind: kind.unwrap_or(GestureKind::Tap).action_kind(),
                    centre: [x, y],
                    deviation: [kernel.deviation[0], kernel.deviation[1]],
                }
            })
            .collect();
        kernels.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let version = prediction.version.to_string();
        Ok(Some(Forecast { model, version, layout, kernels, widgets }))
    }
}

impl Forecast {
    /// The model scores touches of any kind as one, and that goes to the widget's tap.
    pub fn probability(&self, kind: ActionKind, target: Option<&Target>) -> Option<f32> {
        let target = target.filter(|_| kind == ActionKind::Tap)?;
        self.widgets.iter().find(|(scored, _)| scored == target).map(|&(_, share)| share)
    }

    pub fn title(&self) -> String {
        format!("model {} ({})", self.model, self.version)
    }

    pub fn json(&self) -> Value {
        let kernel = |it: &Peak| json!({"weight": it.weight, "kind": it.kind, "centre": it.centre, "deviation": it.deviation});
        let kernels: Vec<_> = self.kernels.iter().map(kernel).collect();
        json!({"name": self.model, "version": self.version, "kernels": kernels})
    }
}
