//! Tries a screen's widgets one after another.

use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::{
    ActionKind, Candidate, Flags, Hasher, LandmarkId, ReplayStep, Screen, ScreenId, Target,
};
use tapswarm_graph::{Atlas, RouteKey, Slot, widget_key};
use tapswarm_strategies::{Choice, View, fitting_text, permits};

/// In each direction, since a feed has no end.
const MAX_PAGES: u64 = 6;
const SCREENS_OF_A_TAB: usize = 3;

/// What has been tried, on any screen.
#[derive(Default)]
pub(crate) struct Sweep {
    tried: FxHashSet<u64>,
    /// The last swipe, and the screen that it was made on.
    last_swipe: Option<(Hasher, ScreenId)>,
    /// The list whose row was tried last. A tap that stays on this screen tells nothing of other rows.
    last_row: Option<(u64, Option<LandmarkId>)>,
    /// Where each list's last row led.
    row_outcomes: FxHashMap<u64, LandmarkId>,
    /// Lists of which two rows in turn led to one screen, so the others are likely to as well.
    feeds: FxHashSet<u64>,
}

impl Sweep {
    pub(crate) fn arrive(&mut self, at: LandmarkId) {
        if let Some((list, _)) = self.last_row.take().filter(|&(_, from)| from != Some(at))
            && self.row_outcomes.insert(list, at) == Some(at)
        {
            self.feeds.insert(list);
        }
    }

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
        let tabs = lost.map(|_| tabs(screen, here, atlas)).unwrap_or_default();
        let failed = lost.and_then(|lost| Some((lost.kind, lost.find(screen)?.1?)));
        let (candidate, target, widget, key) = untried.min_by_key(|&(candidate, target, ..)| {
            let is_feed = list_of(screen, here, candidate, target)
                .is_some_and(|list| self.feeds.contains(&list));
            let has_failed = failed == Some((candidate.kind, target.node));
            (
                is_feed || has_failed,
                rank(screen, atlas, candidate, target, lost, tabs.contains(&target.node)),
            )
        })?;
        self.tried.insert(key);
        let stays_quietly = (candidate.kind == ActionKind::Tap).then_some(here);
        self.last_row = list_of(screen, here, candidate, target).map(|list| (list, stays_quietly));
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

/// The widgets that lead to the same place from many screens, and so are unlikely to have changed on one.
fn tabs(screen: &Screen<'_>, here: LandmarkId, atlas: &Atlas) -> Vec<usize> {
    let is_tab = |own: &RouteKey| {
        let has_it = |id| {
            atlas.routes_from(id).iter().any(|(key, _)| (key.step, key.to) == (own.step, own.to))
        };
        atlas.landmarks().filter(|&(id, _)| has_it(id)).nth(SCREENS_OF_A_TAB - 1).is_some()
    };
    let routes = atlas.routes_from(here).iter().filter(|(key, _)| is_tab(key));
    routes.filter_map(|(_, route)| route.step.find(screen)?.1).collect()
}

/// The same for one kind of touch on any row of one list.
fn list_of(
    screen: &Screen<'_>,
    here: LandmarkId,
    candidate: &Candidate,
    target: Target,
) -> Option<u64> {
    let row = Some(&screen.nodes()[target.node]).filter(|node| node.is_in_list)?;
    let list = Hasher::new("list").number(here.0).text(candidate.kind.into_str()).text(row.class);
    Some(list.text(&row.id()).number(row.bounds.width() as u64).finish())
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
    is_tab: bool,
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
    (turn, is_known, is_tab, !is_twin, !node.is_in_list, target.node)
}
