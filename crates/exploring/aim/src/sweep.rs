//! Tries a screen's widgets one after another.

use rustc_hash::FxHashSet;
use tapswarm_core::{
    ActionKind, Candidate, Flags, Hasher, LandmarkId, ReplayStep, Screen, ScreenId, Target,
};
use tapswarm_graph::{Atlas, Slot, widget_key};
use tapswarm_strategies::{Choice, View, fitting_text, permits};

/// In each direction, since a feed has no end.
const MAX_PAGES: u64 = 6;

/// What has been tried, on any screen.
#[derive(Default)]
pub(crate) struct Sweep {
    tried: FxHashSet<u64>,
    /// The last swipe, and the screen that it was made on.
    last_swipe: Option<(Hasher, ScreenId)>,
}

impl Sweep {
    /// Fields come first, then what earlier builds lacked, and then what is most like `lost`.
    pub(crate) fn next(
        &mut self,
        view: View<'_>,
        here: LandmarkId,
        atlas: &Atlas,
        lost: Option<&ReplayStep>,
        reason: &'static str,
    ) -> Option<Choice> {
        let (screen, look) = (view.screen, ScreenId::of(view.screen, ""));
        if let Some((swipe, _)) = self.last_swipe.take().filter(|(_, before)| *before == look) {
            self.tried.extend((0..MAX_PAGES).map(|page| swipe.number(page).finish()));
        }
        let touches =
            view.abstraction.candidates.iter().flat_map(|candidate| {
                candidate.targets.iter().map(move |&target| (candidate, target))
            });
        let untried = touches.filter_map(|(candidate, target)| {
            let (widget, kind) = (identity(screen, here, candidate, target), candidate.kind);
            let turns = 0..if kind.is_swipe() { MAX_PAGES } else { 1 };
            let key = turns
                .map(|turn| widget.number(turn).finish())
                .find(|it| !self.tried.contains(it))?;
            permits(screen, &target.action(kind)).then_some((candidate, target, widget, key))
        });
        let (candidate, target, widget, key) = untried
            .min_by_key(|&(candidate, target, ..)| rank(screen, atlas, candidate, target, lost))?;
        self.tried.insert(key);
        self.last_swipe = candidate.kind.is_swipe().then_some((widget, look));
        Some(Choice {
            action: target
                .action(candidate.kind)
                .typing(|| fitting_text(screen, target.node).to_owned()),
            slot: Some(Slot { state: view.abstraction.state, action: candidate.id }),
            node: Some(target.node),
            reason,
        })
    }
}

fn identity(
    screen: &Screen<'_>,
    here: LandmarkId,
    candidate: &Candidate,
    target: Target,
) -> Hasher {
    let start = Hasher::new("tried").number(here.0).text(candidate.kind.into_str());
    let (node, has_label) = (&screen.nodes()[target.node], screen.label(target.node).is_some());
    // The label of a field or of a list changes as it is used.
    if has_label && matches!(candidate.kind, ActionKind::Tap | ActionKind::LongTap) {
        start.number(widget_key(screen, target.node).into())
    } else {
        start.text(&node.id()).number(node.bounds.left as u64).number(node.bounds.top as u64)
    }
}

fn rank(
    screen: &Screen<'_>,
    atlas: &Atlas,
    candidate: &Candidate,
    target: Target,
    lost: Option<&ReplayStep>,
) -> impl Ord + use<> {
    let node = &screen.nodes()[target.node];
    let is_as_lost = lost.is_some_and(|lost| lost.kind == candidate.kind);
    let turn = match candidate.kind {
        ActionKind::Text => 0,
        ActionKind::Tap if node.flags.contains(Flags::EDITABLE) => 6,
        ActionKind::Tap if !node.flags.intersects(Flags::INTERACTIVE) && !node.is_in_list => 5,
        _ if is_as_lost => 1,
        ActionKind::Tap => 2,
        ActionKind::SwipeUp | ActionKind::SwipeLeft => 3,
        _ => 4,
    };
    let lost_widget = lost.and_then(|lost| lost.selector.as_ref());
    let is_twin = lost_widget.is_some_and(|it| it.class == node.class && it.id == node.id());
    let is_known = atlas.is_former_widget(widget_key(screen, target.node));
    (turn, is_known, !is_twin, !node.is_in_list, target.node)
}
