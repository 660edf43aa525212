//! The places on a screen that the widget scorer is asked about.

use tapswarm_core::{ActionKind, Candidate, Flags, Rect, Target};

use crate::View;

/// A widget that takes taps in its own right, or a row of a list that takes them for it.
#[derive(Clone, Copy)]
pub(crate) struct Touchable<'a> {
    pub(crate) candidate: &'a Candidate,
    pub(crate) target: Target,
}

/// Sorted by bounds, which are distinct.
pub(crate) fn touchables<'a>(view: View<'a>) -> Vec<Touchable<'a>> {
    let nodes = view.screen.nodes();
    let is_list = |index: usize| nodes[index].flags.contains(Flags::SCROLLABLE);
    let stands_alone = |target: &&Target| {
        let node = &nodes[target.node];
        let own = node.flags.intersects(Flags::CLICKABLE | Flags::CHECKABLE | Flags::EDITABLE);
        (own && !is_list(target.node)) || node.parent.is_some_and(is_list)
    };
    let mut found = Vec::new();
    for candidate in
        view.abstraction.candidates.iter().filter(|candidate| candidate.kind == ActionKind::Tap)
    {
        let targets = candidate.targets.iter().filter(stands_alone);
        found.extend(targets.map(|&target| Touchable { candidate, target }));
    }
    found.sort_by_key(|touchable| (touchable.target.bounds, touchable.target.node));
    found.dedup_by_key(|touchable| touchable.target.bounds);
    found
}

pub(crate) fn bounds(touchables: &[Touchable<'_>]) -> Vec<Rect> {
    touchables.iter().map(|touchable| touchable.target.bounds).collect()
}

/// The widgets that `mubot` asks the scorer about, in the order of its request.
pub fn scored_targets(view: View<'_>) -> Vec<Target> {
    touchables(view).iter().map(|touchable| touchable.target).collect()
}
