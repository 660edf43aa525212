//! A prediction, sorted for a reader.

use serde::Serialize;
use tapswarm_core::{ActionKind, Layout, ModelName, Target};
use tapswarm_mubot::Prediction;
use tapswarm_mubot::features::{Gesture, GestureKind};

/// Its JSON is what `tapswarm inspect screen --predict --json` prints of the model.
#[derive(Serialize)]
pub struct Forecast {
    #[serde(rename = "name")]
    pub model: ModelName,
    pub version: String,
    #[serde(skip)]
    pub layout: Layout,
    /// Heaviest first.
    pub kernels: Vec<Kernel>,
    /// With the probability of each, likeliest first.
    #[serde(skip)]
    pub widgets: Vec<(Target, f32)>,
}

/// One of the mixture's kernels, in fractions of the screen.
#[derive(Serialize)]
pub struct Kernel {
    pub weight: f32,
    pub kind: ActionKind,
    pub centre: [f32; 2],
    pub deviation: [f32; 2],
}

impl Forecast {
    pub fn new(
        model: ModelName,
        layout: Layout,
        targets: Vec<Target>,
        prediction: &Prediction,
    ) -> Self {
        let bounds: Vec<_> = targets.iter().map(|target| target.bounds).collect();
        let shares = prediction.shares(&bounds, layout.size);
        let mut widgets: Vec<_> = targets.into_iter().zip(shares).collect();
        widgets.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut kernels: Vec<_> = (prediction.mixture.kernels().iter())
            .map(|kernel| {
                let Gesture { kind, x, y } = Gesture::from_values(&kernel.mean);
                Kernel {
                    weight: kernel.weight,
                    kind: kind.unwrap_or(GestureKind::Tap).action_kind(),
                    centre: [x, y],
                    deviation: [kernel.deviation[0], kernel.deviation[1]],
                }
            })
            .collect();
        kernels.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let version = prediction.version.to_string();
        Self { model, version, layout, kernels, widgets }
    }

    /// The model scores touches of any kind as one, and that goes to the widget's tap.
    pub fn probability(&self, kind: ActionKind, target: Option<&Target>) -> Option<f32> {
        let target = target.filter(|_| kind == ActionKind::Tap)?;
        self.widgets.iter().find(|(scored, _)| scored == target).map(|&(_, share)| share)
    }

    pub fn title(&self) -> String {
        format!("model {} ({})", self.model, self.version)
    }
}
