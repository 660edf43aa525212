//! Strategy `mubot`: Algorithm 1 of the MUBot paper.

use std::sync::Arc;

use rand::RngExt;
use tapswarm_core::{
    Action, ActionKind, Candidate, Exploration, Flags, Layout, Point, Random, Rect, Target,
};
use tapswarm_graph::Change;
use tapswarm_mubot::features::{Gesture, GestureKind, Sketch};
use tapswarm_mubot::{History, Prediction, Request};

use crate::monkey::random_event;
use crate::motifs::with_motifs;
use crate::registry::Registration;
use crate::texts::fuzz_text;
use crate::touchables::{bounds, touchables};
use crate::{Choice, Proposal, Strategy, View};

/// The paper declares this and never says how it is used. The network does not predict Back.
const BACK_CHANCE: f64 = 0.05;

pub(crate) const REGISTRATION: Registration = Registration {
    build: |setup| with_motifs(Mubot::new(setup.random(), setup.settings), setup, None),
    add_shared_state: |graph| graph,
    uses_model: true,
};

struct Mubot {
    random: Random,
    history: History,
    sketch: Arc<Sketch>,
    wants_scores: bool,
    takes_likeliest: bool,
    /// Drawn before the model is asked, which it then need not be.
    goes_back: bool,
}

impl Mubot {
    fn new(random: Random, settings: &Exploration) -> Self {
        let (wants_scores, takes_likeliest) = (!settings.model.is_paper_only(), settings.likeliest);
        let (history, sketch) = Default::default();
        Self { random, history, sketch, wants_scores, takes_likeliest, goes_back: false }
    }

    fn follow(&mut self, view: View<'_>, prediction: &Prediction) -> Choice {
        let (gesture, reason) = if self.takes_likeliest {
            (prediction.mixture.likeliest(), "the model's likeliest action")
        } else {
            (prediction.mixture.sample(&mut self.random), "drawn from the model")
        };
        let kind = gesture.kind.unwrap_or(GestureKind::Tap).action_kind();
        let at = gesture.point(view.screen.size());
        // The scorer knows touches only, so a swipe that the screen offers is the mixture's alone.
        let is_touch = matches!(kind, ActionKind::Tap | ActionKind::LongTap | ActionKind::Text);
        let placed = nearest(view, kind, at).filter(|_| !is_touch || prediction.scores.is_empty());
        let found = placed
            .or_else(|| self.by_scores(view, prediction, kind))
            .or_else(|| nearest(view, ActionKind::Tap, at));
        match found {
            Some((candidate, target)) => self.choice(view, candidate, target, reason),
            None => Choice::blind(without_widget(view, kind, at), reason),
        }
    }

    fn by_scores<'a>(
        &mut self,
        view: View<'a>,
        prediction: &Prediction,
        kind: ActionKind,
    ) -> Option<(&'a Candidate, Target)> {
        let touchables = Some(touchables(view)).filter(|_| !prediction.scores.is_empty())?;
        let (targets, size) = (bounds(&touchables), view.screen.size());
        let index = if self.takes_likeliest {
            let shares = prediction.shares(&targets, size);
            (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))?
        } else {
            prediction.draw_target(&targets, size, &mut self.random)
        };
        let chosen = touchables.get(index)?;
        let is_field = view.screen.nodes()[chosen.target.node].flags.contains(Flags::EDITABLE);
        let kind = if is_field { ActionKind::Text } else { kind };
        let offers = |candidate: &&Candidate| {
            candidate.kind == kind && candidate.targets.contains(&chosen.target)
        };
        let candidate = view.abstraction.candidates.iter().find(offers);
        Some((candidate.unwrap_or(chosen.candidate), chosen.target))
    }

    fn at_random(&mut self, view: View<'_>, reason: &'static str) -> Choice {
        let options: Vec<_> = actions(view).collect();
        match options.get(self.random.random_range(0..options.len().max(1))) {
            Some(&(candidate, target)) => self.choice(view, candidate, target, reason),
            None => Choice::blind(random_event(view.screen, &mut self.random), reason),
        }
    }

    fn choice(
        &mut self,
        view: View<'_>,
        candidate: &Candidate,
        target: Target,
        reason: &'static str,
    ) -> Choice {
        let action = target.action(candidate.kind).typing(|| fuzz_text(&mut self.random));
        Choice { action, slot: Some(view.slot(candidate.id)), node: Some(target.node), reason }
    }
}

impl Strategy for Mubot {
    fn question(&mut self, view: View<'_>) -> Option<Request> {
        let layout = Layout::of(view.screen);
        self.sketch = Arc::new(Sketch::of(&layout));
        self.goes_back = self.history.is_full() && self.random.random_bool(BACK_CHANCE);
        let targets = || if self.wants_scores { bounds(&touchables(view)) } else { Vec::new() };
        (self.history.is_full() && !self.goes_back)
            .then(|| self.history.request(&layout, &targets()))
    }

    fn propose(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Proposal {
        let otherwise = match prediction {
            Some(prediction) => self.follow(view, prediction),
            None if self.goes_back => Choice::blind(Action::Back, "Back, by chance"),
            None if self.history.is_full() => self.at_random(view, "at random, without the model"),
            None => self.at_random(view, "at random, to give the model a history"),
        };
        otherwise.into()
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        self.history.push(self.sketch.clone(), Gesture::of(&choice.action, view.screen.size()));
        None
    }
}

fn actions<'a>(view: View<'a>) -> impl Iterator<Item = (&'a Candidate, Target)> {
    let candidates = view.abstraction.candidates.iter();
    candidates
        .flat_map(|candidate| candidate.targets.iter().map(move |&target| (candidate, target)))
}

/// A game or a web page may show no widgets, and the gesture is all there is. It is kept off the
/// system's bars and edges, where the guard would turn it into Back.
fn without_widget(view: View<'_>, kind: ActionKind, at: Point) -> Action {
    let area = view.screen.reachable(view.screen.size().rect());
    let inside = |at: i32, low: i32, high: i32| at.min(high.saturating_sub(1)).max(low);
    let at = Point::new(inside(at.x, area.left, area.right), inside(at.y, area.top, area.bottom));
    match kind {
        ActionKind::Tap | ActionKind::Text => Action::Tap { at },
        ActionKind::LongTap => Action::LongTap { at },
        swipe => Target { node: 0, bounds: area }.action(swipe),
    }
}

/// The smallest widget under the point that takes this kind of action, or else the closest.
fn nearest<'a>(view: View<'a>, kind: ActionKind, at: Point) -> Option<(&'a Candidate, Target)> {
    let distance = |Rect { left, top, right, bottom }| {
        let gap = |at: i32, low: i32, high: i32| u64::from(at.abs_diff(at.clamp(low, high - 1)));
        gap(at.x, left, right).pow(2).saturating_add(gap(at.y, top, bottom).pow(2))
    };
    let suitable = actions(view).filter(|(candidate, _)| candidate.kind == kind);
    suitable.min_by_key(|(_, target)| (distance(target.bounds), target.bounds.area(), target.node))
}
