//! A screen with its activity, as rules see it.

use std::cell::Cell;

use tapswarm_core::{Component, Flags, Hasher, Point, Rect, Screen};

use crate::{ActivityName, Steering};

/// Nodes that XPaths may visit or test on one screen. Only predicates that nest `//` come near it.
const FUEL: usize = 20_000_000;

pub struct RuleScreen<'s> {
    pub screen: &'s Screen<'s>,
    pub(crate) activity: &'s str,
    /// What the campaign calls this screen. The first is the one that is shown.
    pub(crate) names: Vec<&'s str>,
    /// The same screen with placeholders for its secrets, if it shows any.
    redacted: Option<Box<Self>>,
    fuel: Cell<usize>,
}

impl<'s> RuleScreen<'s> {
    pub const TOO_COSTLY: &'static str =
        "an XPath takes too long on this screen; use fewer `//` inside its brackets";

    pub fn new(
        screen: &'s Screen<'s>,
        resumed: Option<&'s Component>,
        steering: &'s Steering,
    ) -> Self {
        Self::with_secrets(screen, None, resumed, steering)
    }

    /// Rules judge `screen`. Only a selector that holds a `${name}` is put to `redacted`.
    pub fn with_secrets(
        screen: &'s Screen<'s>,
        redacted: Option<&'s Screen<'s>>,
        resumed: Option<&'s Component>,
        steering: &'s Steering,
    ) -> Self {
        let activity = resumed.map_or("", |component| &component.class);
        let bare = |screen| Self {
            screen,
            activity,
            names: Vec::new(),
            redacted: None,
            fuel: Cell::new(FUEL),
        };
        let mut own = Self { redacted: redacted.map(bare).map(Box::new), ..bare(screen) };
        let named = steering.screen.iter().filter(|named| named.when.holds(&own));
        own.names = named.map(|named| named.name.as_str()).collect();
        own
    }

    /// The screen as it may be stored. Its nodes have the same indices.
    pub(crate) fn stored(&self) -> &Self {
        self.redacted.as_deref().unwrap_or(self)
    }

    pub(crate) fn is_in(&self, name: &ActivityName) -> bool {
        name.matches(self.activity) || self.names.iter().any(|own| name.is(own))
    }

    /// An XPath was cut short, so what rules have said of this screen cannot be trusted.
    pub fn is_too_costly(&self) -> bool {
        self.fuel.get() == 0 || self.stored().fuel.get() == 0
    }

    pub(crate) fn spend(&self, nodes: usize) {
        self.fuel.update(|fuel| fuel.saturating_sub(nodes + 1));
    }

    /// Where a touch would trigger the widget. A label is often a small part of its button or row.
    pub(crate) fn trigger_area(&self, index: usize) -> Rect {
        let (nodes, display) = (self.screen.nodes(), self.screen.size().rect());
        let is_row = |at: usize| nodes[at].parent.is_some_and(|parent| nodes[parent].is_list());
        let takes_taps = Flags::CLICKABLE | Flags::LONG_CLICKABLE | Flags::CHECKABLE;
        let owner = std::iter::successors(Some(index), |&at| nodes[at].parent)
            .take_while(|&at| 2 * nodes[at].bounds.area() <= display.area())
            .find(|&at| nodes[at].flags.intersects(takes_taps) || is_row(at));
        nodes[owner.unwrap_or(index)].bounds.union(nodes[index].bounds)
    }

    /// Compose draws a field's label inside the field, and often at its edge.
    pub(crate) fn field_around(&self, index: usize) -> Rect {
        let nodes = self.screen.nodes();
        let mut around = std::iter::successors(Some(index), |&at| nodes[at].parent);
        nodes[around.find(|&at| nodes[at].flags.contains(Flags::EDITABLE)).unwrap_or(index)].bounds
    }

    /// The widgets that take touches, each with a key that finds it again on a later visit.
    pub(crate) fn keyed_widgets(&self) -> impl Iterator<Item = (u64, Rect)> {
        let takes_touches = Flags::INTERACTIVE.difference(Flags::SCROLLABLE);
        let half = self.screen.size().rect().area() / 2;
        let nodes = self.screen.front_nodes().filter(move |(_, node)| {
            let flags = node.flags;
            node.is_visible() && flags.intersects(takes_touches) && node.bounds.area() <= half
        });
        nodes.map(|(index, node)| {
            let words = self.screen.describe(index);
            let is_nameless = words == node.short_class();
            let corner = (node.bounds.left as u64) << 32 ^ node.bounds.top as u64;
            let key = Hasher::new("shunned").text(self.activity).text(&node.id()).text(&words);
            (key.number(if is_nameless { corner } else { 0 }).finish(), node.bounds)
        })
    }

    /// The key of the widget that a touch at `point` triggers.
    pub fn widget_at(&self, point: Point) -> Option<u64> {
        let under = self.keyed_widgets().filter(|(_, bounds)| bounds.contains(point));
        under.min_by_key(|(_, bounds)| bounds.area()).map(|(key, _)| key)
    }
}
