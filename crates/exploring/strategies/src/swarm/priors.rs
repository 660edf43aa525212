//! What is known of an action before any phone of this campaign has tried it: from the model, and
//! from earlier campaigns.

use std::sync::Arc;

use tapswarm_core::{Action, ActionId, ActionKind, Flags, Layout, Rect};
use tapswarm_graph::Graph;
use tapswarm_mubot::features::{Gesture, Sketch};
use tapswarm_mubot::{History, Prediction, Request};

use super::app_map::{ActionSpec, AppMap};
use crate::View;

/// The model knows what people tap, which is not quite what leads somewhere new.
const MODEL_POWER: f32 = 0.25;
const MODEL_SWAY: f32 = 1.5;
/// For an action that no earlier campaign took, such as one that is new in this build.
const UNKNOWN_BOOST: f32 = 3.0;
/// For one that has always led to an activity that this campaign has yet to see.
const PROMISE_BOOST: f32 = 2.5;

#[derive(Default)]
pub(super) struct ModelPrior {
    history: History,
    sketch: Arc<Sketch>,
    /// The taps that the open question is about.
    asked: Vec<(ActionId, Rect)>,
    /// The last answer gave the mixture no say beside the scorer.
    is_mixture_idle: bool,
}

impl ModelPrior {
    /// The model is asked once for each state, by the phone that charts it.
    pub(super) fn question(&mut self, view: View<'_>, wants_scores: bool) -> Option<Request> {
        let (layout, app_map) = (Layout::of(view.screen), view.graph.shared::<AppMap>());
        self.sketch = Arc::new(Sketch::of(&layout));
        if app_map
            .find(view.abstraction.state)
            .is_some_and(|place| !app_map.place(place).actions.is_empty())
        {
            return None;
        }
        self.asked.clear();
        for tap in
            view.abstraction.candidates.iter().filter(|candidate| candidate.kind == ActionKind::Tap)
        {
            let nodes = tap.targets.iter().map(|target| &view.screen.nodes()[target.node]);
            let marked = nodes.filter(|node| node.flags.contains(Flags::CLICKABLE));
            self.asked.extend(marked.map(|node| (tap.id, node.bounds)));
        }
        let targets = if wants_scores { self.targets() } else { Vec::new() };
        let mut request =
            (self.asked.len() > 1).then(|| self.history.request(&layout, &targets))?;
        if self.is_mixture_idle {
            // Blank maps are always in the cache, which spares the CNN.
            request.sketches = Default::default();
        }
        Some(request)
    }

    pub(super) fn apply(
        &mut self,
        view: View<'_>,
        prediction: &Prediction,
        specs: &mut [ActionSpec],
    ) {
        self.is_mixture_idle = !prediction.scores.is_empty() && prediction.mixture_power == 0.0;
        let shares = prediction.shares(&self.targets(), view.screen.size());
        for ((action, _), share) in self.asked.iter().zip(shares) {
            let sway = (share * self.asked.len() as f32).powf(MODEL_POWER);
            let spec = specs.iter_mut().find(|spec| spec.action == *action);
            spec.into_iter()
                .for_each(|spec| spec.prior *= sway.clamp(1.0 / MODEL_SWAY, MODEL_SWAY));
        }
    }

    pub(super) fn remember(&mut self, view: View<'_>, action: &Action) {
        self.history.push(self.sketch.clone(), Gesture::of(action, view.screen.size()));
    }

    fn targets(&self) -> Vec<Rect> {
        self.asked.iter().map(|&(_, bounds)| bounds).collect()
    }
}

pub(super) fn apply_earlier_campaigns(
    graph: &Graph,
    former_id: impl Fn(ActionId) -> Option<ActionId>,
    specs: &mut [ActionSpec],
) {
    for spec in specs.iter_mut().filter(|_| graph.is_warm()) {
        spec.prior *= graph
            .promise(spec.action)
            .or_else(|| graph.promise(former_id(spec.action)?))
            .map_or(UNKNOWN_BOOST, |promise| 1.0 + (PROMISE_BOOST - 1.0) * promise as f32);
    }
}
