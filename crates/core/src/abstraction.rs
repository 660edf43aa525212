//! Reduces a screen to a state and the actions that it offers, as Fastbot2 does.
//!
//! Texts, positions and the number of rows are left out, so a feed stays one state.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Action, ActionId, ActionKind, ActivityId, Flags, Hasher, Node, Rect, Screen, StateId};

const VERTICAL_SCROLLERS: [&str; 6] = [
    "ScrollView",
    "NestedScrollView",
    "ListView",
    "ExpandableListView",
    "RecyclerView",
    "VerticalGridView",
];
const HORIZONTAL_SCROLLERS: [&str; 3] = ["HorizontalScrollView", "HorizontalGridView", "ViewPager"];
const SWIPES: [ActionKind; 4] =
    [ActionKind::SwipeUp, ActionKind::SwipeDown, ActionKind::SwipeLeft, ActionKind::SwipeRight];
const INHERITED: Flags = Flags::CLICKABLE.union(Flags::LONG_CLICKABLE);
/// A swipe runs between these fractions of its widget, clear of the system's edge gestures.
const SWIPE_NEAR: f64 = 0.25;
const SWIPE_FAR: f64 = 0.75;
/// A pager turns at any speed once it is dragged 60% of its width.
const PAGE_NEAR: f64 = 0.16;
const PAGE_FAR: f64 = 0.84;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abstraction {
    pub state: StateId,
    pub activity: ActivityId,
    /// Sorted by id, so every screen of one state lists them alike. Back is always among them.
    pub candidates: Vec<Candidate>,
}

/// One kind of action on every widget of one identity: the rows of a list share a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub id: ActionId,
    pub kind: ActionKind,
    /// Empty for Back alone.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// An index into [`Screen::nodes`].
    pub node: usize,
    /// The part of the widget that no bar or keyboard covers.
    pub bounds: Rect,
}

impl Abstraction {
    pub fn of(screen: &Screen<'_>, activity: &str) -> Self {
        let activity = ActivityId::of(activity);
        let widget_seed = Hasher::new("widget");
        let action_seed = Hasher::new("action").number(activity.0);
        let action_id = |widget: u64, kind: ActionKind| {
            ActionId(action_seed.number(widget).text(kind.into_str()).finish())
        };

        let mut candidates = vec![Candidate {
            id: action_id(0, ActionKind::Back),
            kind: ActionKind::Back,
            targets: Vec::new(),
        }];
        let mut first_candidate_of: FxHashMap<u64, usize> = FxHashMap::default();
        let mut abilities_of = vec![Flags::empty(); screen.nodes().len()];
        for (index, node) in screen.front_nodes() {
            let inherited =
                node.parent.map_or(Flags::empty(), |parent| abilities_of[parent] & INHERITED);
            let abilities = abilities(node, inherited);
            abilities_of[index] = abilities;
            if abilities.is_empty() || !node.is_visible() {
                continue;
            }
            let target = Target { node: index, bounds: screen.reachable(node.bounds) };
            if target.bounds.is_empty() {
                continue;
            }
            let widget = widget_seed
                .text(node.class)
                .text(&node.id())
                .number(abilities.bits().into())
                .finish();
            match first_candidate_of.entry(widget) {
                Entry::Occupied(first) => {
                    let shared =
                        candidates[*first.get()..].iter_mut().take(kinds(node, abilities).count());
                    shared.for_each(|candidate| candidate.targets.push(target));
                }
                Entry::Vacant(unseen) => {
                    unseen.insert(candidates.len());
                    let candidate = |kind| Candidate {
                        id: action_id(widget, kind),
                        kind,
                        targets: vec![target],
                    };
                    candidates.extend(kinds(node, abilities).map(candidate));
                }
            }
        }
        candidates.sort_unstable_by_key(|candidate| candidate.id);
        let state = candidates
            .iter()
            .fold(Hasher::new("state"), |hasher, candidate| hasher.number(candidate.id.0));
        // Only now, so that a state is the same whatever is barred in it.
        if !screen.restrictions().barred.is_empty() {
            candidates.retain_mut(|Candidate { kind, targets, .. }| {
                let is_barred = |at| screen.restrictions().bars(at);
                targets.retain(|target| !target.action(*kind).landing().is_some_and(is_barred));
                *kind == ActionKind::Back || !targets.is_empty()
            });
        }
        Self { state: StateId(state.finish()), activity, candidates }
    }
}

impl Target {
    /// The action of `kind` on this widget. A text action types nothing until it is given a text.
    pub fn action(self, kind: ActionKind) -> Action {
        let at = self.bounds.center();
        let swipe = |from: (f64, f64), to: (f64, f64)| Action::Swipe {
            from: self.bounds.at(from.0, from.1),
            to: self.bounds.at(to.0, to.1),
        };
        match kind {
            ActionKind::Tap => Action::Tap { at },
            ActionKind::DoubleTap => Action::DoubleTap { at, then: at },
            ActionKind::LongTap => Action::LongTap { at },
            ActionKind::Text => Action::Text { at, text: String::new() },
            ActionKind::SwipeUp => swipe((0.5, SWIPE_FAR), (0.5, SWIPE_NEAR)),
            ActionKind::SwipeDown => swipe((0.5, SWIPE_NEAR), (0.5, SWIPE_FAR)),
            ActionKind::SwipeLeft => swipe((PAGE_FAR, 0.5), (PAGE_NEAR, 0.5)),
            ActionKind::SwipeRight => swipe((PAGE_NEAR, 0.5), (PAGE_FAR, 0.5)),
            ActionKind::Pinch => Action::Pinch { at, spreads: false },
            ActionKind::Spread => Action::Pinch { at, spreads: true },
            // These have no target.
            ActionKind::Back | ActionKind::Key | ActionKind::Launch => Action::Back,
            ActionKind::Rotate | ActionKind::Open | ActionKind::Background => Action::Back,
            ActionKind::ProcessDeath | ActionKind::NetworkOff | ActionKind::NetworkOn => {
                Action::Back
            }
        }
    }
}

impl Node<'_> {
    /// The swipes that a scrollable widget of this class usually answers.
    pub fn swipes(&self) -> &'static [ActionKind] {
        if VERTICAL_SCROLLERS.contains(&self.short_class()) {
            &SWIPES[..2]
        } else if HORIZONTAL_SCROLLERS.contains(&self.short_class()) {
            &SWIPES[2..]
        } else {
            &SWIPES
        }
    }
}

/// Children take on their parent's clicks: a `ListView` is clickable, and its rows are not.
fn abilities(node: &Node<'_>, inherited: Flags) -> Flags {
    let own = node.flags & Flags::INTERACTIVE;
    if own.contains(Flags::EDITABLE) {
        own | INHERITED
    } else if node.flags.contains(Flags::DISABLED) {
        Flags::empty()
    } else {
        own | inherited
    }
}

fn kinds(node: &Node<'_>, abilities: Flags) -> impl Iterator<Item = ActionKind> {
    let swipes = if abilities.contains(Flags::SCROLLABLE) { node.swipes() } else { &[] };
    let touches = [
        abilities.intersects(Flags::CLICKABLE | Flags::CHECKABLE).then_some(ActionKind::Tap),
        abilities.contains(Flags::LONG_CLICKABLE).then_some(ActionKind::LongTap),
        abilities.contains(Flags::EDITABLE).then_some(ActionKind::Text),
    ];
    touches.into_iter().flatten().chain(swipes.iter().copied())
}
