//! Lists all that could be done on a screen, each with a first guess at its worth.

use rustc_hash::FxHashMap;
use tapswarm_core::{
    Abstraction, Action, ActionId, ActionKind, Candidate, Flags, Hasher, Node, Point, Rect, Screen,
    Target,
};

use super::app_map::{ActionSpec, TAP_PRIOR};

/// Twins beyond these, such as a calendar's days, are left alone.
const MAX_TWINS: u32 = 32;
const MAX_ACTIONS: usize = 256;
/// Classes that draw their own content, and often show no tree for it.
const CANVASES: [&str; 4] = ["WebView", "SurfaceView", "TextureView", "FlutterView"];
const GRID: (i32, i32) = (4, 7);
const SWIPES: [ActionKind; 4] =
    [ActionKind::SwipeUp, ActionKind::SwipeLeft, ActionKind::SwipeRight, ActionKind::SwipeDown];

/// Why a widget might react.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// The tree says that it does.
    Declared,
    /// It is a row of a list that is marked clickable in its place.
    Row,
    /// It is an unmarked row of a list, or a list that would scroll the unusual way.
    Likely,
    /// It shows something, and nothing around it is marked.
    Unmarked,
    /// It is a patch of a view that shows no tree.
    Patch,
}

pub(super) struct Inventory {
    pub(super) candidates: Vec<Candidate>,
    /// One for each candidate. The kinships within the screen still lack its state.
    specs: Vec<ActionSpec>,
    /// The hash of each [`super::app_map::TextScope`].
    pub(super) title: u64,
    pub(super) content: u64,
}

/// What a node has from the nodes around it.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    is_in_list: bool,
    is_in_clickable: bool,
    holds_clickable: bool,
    /// The first label in it, or 0.
    label: u64,
    /// Its own id, or else its class and its parent's anchor.
    anchor: u64,
}

impl Inventory {
    pub(super) fn of(
        screen: &Screen<'_>,
        coarse: &Abstraction,
        permits: &dyn Fn(&Action) -> bool,
    ) -> Self {
        let (candidates, specs) = Default::default();
        let mut inventory = Self { candidates, specs, title: 0, content: 0 };
        let around = inventory.read_surroundings(screen);
        let mut builder = InventoryBuilder {
            screen,
            coarse,
            permits,
            around,
            twins: FxHashMap::default(),
            inventory,
        };
        builder.add(None, ActionKind::Back, Evidence::Declared);
        for (index, node) in screen.front_nodes().filter(|(_, node)| node.is_visible()) {
            builder.visit(index, node);
        }
        builder.cover_canvases();
        builder.inventory
    }

    pub(super) fn spec(&self, index: usize, state: u64) -> ActionSpec {
        let mut spec = self.specs[index].clone();
        for local in &mut spec.kin[3..] {
            *local = Hasher::new("kin").number(state).number((*local).into()).finish() as u32;
        }
        spec
    }

    fn read_surroundings(&mut self, screen: &Screen<'_>) -> Vec<Surroundings> {
        let (nodes, seed) = (screen.nodes(), Hasher::new("label"));
        let mut around = vec![Surroundings::default(); nodes.len()];
        for (index, node) in screen.front_nodes() {
            let mut own = Surroundings::default();
            if let Some(parent) = node.parent {
                let (flags, outer) = (nodes[parent].flags, around[parent]);
                own.is_in_list = outer.is_in_list || flags.contains(Flags::SCROLLABLE);
                own.is_in_clickable = outer.is_in_clickable || takes_taps(&nodes[parent]);
                own.anchor = outer.anchor;
            }
            let id = node.id();
            own.anchor = seed
                .number(if id.is_empty() { own.anchor } else { 0 })
                .text(node.class)
                .text(&id)
                .finish();
            if node.has_label() && node.is_visible() && !node.flags.contains(Flags::EDITABLE) {
                // Counts, prices and times change without making another screen.
                let words =
                    [node.public_text(), node.description()].concat().replace(char::is_numeric, "");
                own.label = seed.text(&words).finish();
                self.content = self.content.wrapping_add(own.label);
                if self.title == 0 && !own.is_in_list && !node.text().is_empty() {
                    self.title = own.label;
                }
            }
            around[index] = own;
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            let inner = around[index];
            let Some(parent) = node.parent else { continue };
            around[parent].holds_clickable |= inner.holds_clickable || takes_taps(node);
            if inner.label != 0 && !nodes[parent].has_label() {
                around[parent].label = inner.label;
            }
        }
        around
    }
}

fn takes_taps(node: &Node<'_>) -> bool {
    node.flags.intersects(Flags::CLICKABLE | Flags::CHECKABLE | Flags::EDITABLE)
}

struct InventoryBuilder<'a> {
    screen: &'a Screen<'a>,
    coarse: &'a Abstraction,
    /// What the guard would refuse is never offered, or phones would keep making for it.
    permits: &'a dyn Fn(&Action) -> bool,
    around: Vec<Surroundings>,
    twins: FxHashMap<u64, u32>,
    inventory: Inventory,
}

impl InventoryBuilder<'_> {
    fn visit(&mut self, index: usize, node: &Node<'_>) {
        let target = Target { node: index, bounds: self.screen.reachable(node.bounds) };
        if target.bounds.is_empty() || node.flags.contains(Flags::DISABLED) {
            return;
        }
        let own = self.around[index];
        let list = node
            .parent
            .map(|parent| &self.screen.nodes()[parent])
            .filter(|parent| parent.is_list());
        let evidence = match list {
            _ if takes_taps(node) && (!node.is_list() || node.is_leaf()) => {
                Some(Evidence::Declared)
            }
            Some(list) if takes_taps(list) => Some(Evidence::Row),
            _ if own.holds_clickable || own.is_in_clickable => None,
            Some(_) => Some(Evidence::Likely),
            None => (node.is_leaf() && (own.label != 0 || !node.id().is_empty()))
                .then_some(Evidence::Unmarked),
        };
        if node.flags.contains(Flags::EDITABLE) {
            self.add(Some(target), ActionKind::Text, Evidence::Declared);
        }
        if let Some(evidence) = evidence {
            self.add(Some(self.uncovered(target)), ActionKind::Tap, evidence);
        }
        let is_long = |node: &Node<'_>| node.flags.contains(Flags::LONG_CLICKABLE);
        if (is_long(node) && !node.is_list()) || list.is_some_and(is_long) {
            self.add(Some(self.uncovered(target)), ActionKind::LongTap, Evidence::Declared);
        }
        for kind in SWIPES.into_iter().filter(|_| node.flags.contains(Flags::SCROLLABLE)) {
            let is_usual = node.swipes().contains(&kind);
            self.add(
                Some(target),
                kind,
                if is_usual { Evidence::Declared } else { Evidence::Likely },
            );
        }
    }

    /// A touch in the middle of a card may land on a button inside it, so aim beside that.
    fn uncovered(&self, target: Target) -> Target {
        let nodes = self.screen.nodes();
        let inner = &nodes[target.node + 1..=target.node + nodes[target.node].descendants];
        let is_free =
            |at: &Point| !inner.iter().any(|node| takes_taps(node) && node.bounds.contains(*at));
        let shares = [0.5, 0.2, 0.8, 0.04, 0.96];
        let mut points = shares.iter().flat_map(|&y| shares.map(|x| target.bounds.at(x, y)));
        match points.find(is_free).filter(|&at| at != target.bounds.center()) {
            Some(Point { x, y }) => Target { bounds: Rect::new(x, y, x + 1, y + 1), ..target },
            None => target,
        }
    }

    fn cover_canvases(&mut self) {
        let (screen, is_bare) = (self.screen, self.coarse.candidates.len() <= 1);
        let is_canvas = |node: &Node<'_>| {
            let is_named = CANVASES.iter().any(|name| node.class.ends_with(name));
            let is_large = 3 * node.bounds.area() > screen.size().rect().area();
            is_large && node.is_leaf() && (is_named || node.short_class() == "View")
        };
        let mut nodes = screen.front_nodes().filter(|(_, node)| node.is_visible());
        let Some((node, canvas)) = nodes.find(|(_, node)| is_bare || is_canvas(node)) else {
            return;
        };
        let area = screen.reachable(canvas.bounds);
        let corner =
            |x, y| area.at(f64::from(x) / f64::from(GRID.0), f64::from(y) / f64::from(GRID.1));
        for (x, y) in (0..GRID.1).flat_map(|y| (0..GRID.0).map(move |x| (x, y))) {
            let (near, far) = (corner(x, y), corner(x + 1, y + 1));
            let bounds = Rect::new(near.x, near.y, far.x, far.y);
            self.add(Some(Target { node, bounds }), ActionKind::Tap, Evidence::Patch);
        }
        for kind in SWIPES {
            self.add(Some(Target { node, bounds: area }), kind, Evidence::Patch);
        }
    }

    /// Twins are numbered in order, which holds in a feed and in a menu alike.
    fn add(&mut self, target: Option<Target>, kind: ActionKind, evidence: Evidence) {
        let node = target.map(|target| &self.screen.nodes()[target.node]);
        let own = target.map(|target| self.around[target.node]).unwrap_or_default();
        let base = Hasher::new("offer").text(kind.into_str()).number(evidence as u64);
        let widget = base.number(own.anchor);
        let twin = self.twins.entry(widget.finish()).or_default();
        let number = std::mem::replace(twin, *twin + 1);
        let is_refused = target.is_some_and(|target| {
            target.bounds.is_empty() || !(self.permits)(&target.action(kind))
        });
        if number >= MAX_TWINS || self.inventory.specs.len() >= MAX_ACTIONS || is_refused {
            return;
        }
        // A widget without a label is known by where it is.
        let corner =
            target.map_or(0, |target| (target.bounds.left as u64) << 32 ^ target.bounds.top as u64);
        let is_labelled =
            own.label != 0 && evidence != Evidence::Patch && !node.is_some_and(Node::is_list);
        let role = base.text(node.map_or("", Node::short_class)).number(own.is_in_list.into());
        let label = widget.number(if is_labelled { own.label } else { corner });
        let kin = [role, widget, label, widget, base].map(|hasher| hasher.finish());
        let kin = std::array::from_fn(|group| {
            Hasher::new("kin").number(group as u64).number(kin[group]).finish() as u32
        });
        let id = ActionId(widget.number(self.coarse.activity.0).number(number.into()).finish());
        // Tapping a switch or a field seldom opens anything.
        let is_switch =
            node.is_some_and(|node| node.flags.intersects(Flags::CHECKABLE | Flags::EDITABLE));
        let prior =
            prior(kind, evidence) * if is_switch && kind != ActionKind::Text { 0.08 } else { 1.0 };
        self.inventory.specs.push(ActionSpec { action: id, kind, prior, kin });
        self.inventory.candidates.push(Candidate {
            id,
            kind,
            targets: target.into_iter().collect(),
        });
    }
}

fn prior(kind: ActionKind, evidence: Evidence) -> f32 {
    let of_kind = match kind {
        ActionKind::Tap => TAP_PRIOR,
        ActionKind::SwipeUp | ActionKind::SwipeLeft => 0.12,
        ActionKind::LongTap | ActionKind::Text => 0.06,
        _ => 0.03,
    };
    of_kind
        * match evidence {
            Evidence::Declared | Evidence::Row => 1.0,
            Evidence::Likely => 0.5,
            Evidence::Patch => 0.1,
            Evidence::Unmarked => 0.05,
        }
}
