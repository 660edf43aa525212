//! Lists all that could be done on a screen, each with a first guess at its worth.

use rustc_hash::FxHashMap;
use tapswarm_core::{
    Abstraction, Action, ActionId, ActionKind, Candidate, Flags, Hasher, Label, Node, Point, Rect,
    Screen, Target,
};

use super::app_map::{ActionSpec, Look, TAP_PRIOR};
use super::moves::untargeted;

/// Twins beyond these, such as a calendar's days, are left alone.
const MAX_TWINS: u32 = 32;
const MAX_ACTIONS: usize = 256;
/// Classes that draw their own content, and often show no tree for it.
const CANVASES: [&str; 4] = ["WebView", "SurfaceView", "TextureView", "FlutterView"];
/// A dump marks these neither clickable nor scrollable.
const SLIDERS: [&str; 2] = ["SeekBar", "RatingBar"];
const BAR_BACKGROUNDS: [&str; 2] =
    ["android:id/statusBarBackground", "android:id/navigationBarBackground"];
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

#[derive(Default)]
pub(super) struct Inventory {
    pub(super) candidates: Vec<Candidate>,
    /// One for each candidate. The kinships within the screen still lack its state.
    specs: Vec<ActionSpec>,
    /// For each candidate that goes by its label, the id that release 0.1 gave it.
    pub(super) former_ids: FxHashMap<ActionId, ActionId>,
}

/// What a node has from the nodes around it.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    is_in_list: bool,
    is_in_clickable: bool,
    holds_clickable: bool,
    /// Its own id, or else its class and its parent's anchor.
    anchor: u64,
}

impl Inventory {
    pub(super) fn of(
        screen: &Screen<'_>,
        coarse: &Abstraction,
        fixed: &Look,
        of_whole_screen: &[ActionKind],
        permits: &dyn Fn(&Action) -> bool,
    ) -> Self {
        let (inventory, around) = (Self::default(), Self::read_surroundings(screen));
        let mut builder = InventoryBuilder {
            screen,
            coarse,
            fixed,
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
        for &kind in of_whole_screen {
            if untargeted(kind).is_some_and(|action| permits(&action)) {
                builder.add(None, kind, Evidence::Declared);
            }
        }
        builder.inventory
    }

    pub(super) fn spec(&self, index: usize, state: u64) -> ActionSpec {
        let mut spec = self.specs[index].clone();
        for local in &mut spec.kin[3..] {
            *local = Hasher::new("kin").number(state).number((*local).into()).finish() as u32;
        }
        spec
    }

    fn read_surroundings(screen: &Screen<'_>) -> Vec<Surroundings> {
        let (nodes, seed) = (screen.nodes(), Hasher::new("label"));
        let mut around = vec![Surroundings::default(); nodes.len()];
        for (index, node) in screen.front_nodes() {
            let mut own = Surroundings::default();
            if let Some(parent) = node.parent {
                let (flags, outer) = (nodes[parent].flags, around[parent]);
                own.is_in_list = outer.is_in_list || flags.contains(Flags::SCROLLABLE);
                own.is_in_clickable = outer.is_in_clickable || nodes[parent].takes_taps();
                own.anchor = outer.anchor;
            }
            let id = node.id();
            own.anchor = seed
                .number(if id.is_empty() { own.anchor } else { 0 })
                .text(node.class)
                .text(&id)
                .finish();
            around[index] = own;
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            let inner = around[index];
            let Some(parent) = node.parent else { continue };
            around[parent].holds_clickable |= inner.holds_clickable || node.takes_taps();
        }
        around
    }
}

struct InventoryBuilder<'a> {
    screen: &'a Screen<'a>,
    coarse: &'a Abstraction,
    /// The labels that the screen always has.
    fixed: &'a Look,
    /// What the guard would refuse is never offered, or phones would keep making for it.
    permits: &'a dyn Fn(&Action) -> bool,
    around: Vec<Surroundings>,
    twins: FxHashMap<u64, u32>,
    inventory: Inventory,
}

impl InventoryBuilder<'_> {
    fn visit(&mut self, index: usize, node: &Node<'_>) {
        let target = Target { node: index, bounds: self.screen.reachable(node.bounds) };
        if target.bounds.is_empty()
            || node.flags.contains(Flags::DISABLED)
            || BAR_BACKGROUNDS.contains(&&*node.id())
        {
            return;
        }
        let own = self.around[index];
        let list = node
            .parent
            .map(|parent| &self.screen.nodes()[parent])
            .filter(|parent| parent.is_list());
        let evidence = match list {
            _ if node.takes_taps() && (!node.is_list() || node.is_leaf()) => {
                Some(Evidence::Declared)
            }
            Some(list) if list.takes_taps() => Some(Evidence::Row),
            _ if own.holds_clickable || own.is_in_clickable => None,
            Some(_) => Some(Evidence::Likely),
            None => (node.is_leaf() && (node.has_label() || !node.id().is_empty()))
                .then_some(Evidence::Unmarked),
        };
        if node.flags.contains(Flags::EDITABLE) {
            self.add(Some(target), ActionKind::Text, Evidence::Declared);
        }
        if let Some(evidence) = evidence {
            self.add(Some(self.uncovered(target)), ActionKind::Tap, evidence);
        }
        let is_long = |node: &Node<'_>| node.flags.contains(Flags::LONG_CLICKABLE);
        // In a field it only opens Android's own menu for the selection.
        if (is_long(node) && !node.is_list() && !node.flags.contains(Flags::EDITABLE))
            || list.is_some_and(is_long)
        {
            self.add(Some(self.uncovered(target)), ActionKind::LongTap, Evidence::Declared);
        }
        if SLIDERS.iter().any(|name| node.class.ends_with(name)) {
            self.add(Some(target), ActionKind::SwipeRight, Evidence::Declared);
            self.add(Some(target), ActionKind::SwipeLeft, Evidence::Declared);
            return;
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

    /// A touch in the middle of a card may land on a button that lies over it, so aim beside that.
    fn uncovered(&self, target: Target) -> Target {
        let middle = target.bounds.center();
        match self.screen.uncovered(target.node, middle).filter(|&at| at != middle) {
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

    /// Twins are numbered in order, which holds in a feed and in a menu alike. A control without an
    /// id goes by its label, if that is one which its screen always has.
    fn add(&mut self, target: Option<Target>, kind: ActionKind, evidence: Evidence) {
        let node = target.map(|target| &self.screen.nodes()[target.node]);
        let own = target.map(|target| self.around[target.node]).unwrap_or_default();
        let base = Hasher::new("offer").text(kind.into_str()).number(evidence as u64);
        let anchored = base.number(own.anchor);
        let twin = self.twins.entry(anchored.finish()).or_default();
        let number = std::mem::replace(twin, *twin + 1);
        let is_refused = target.is_some_and(|target| {
            target.bounds.is_empty() || !(self.permits)(&target.action(kind))
        });
        if number >= MAX_TWINS || self.inventory.specs.len() >= MAX_ACTIONS || is_refused {
            return;
        }
        // A widget without a label is known by where it is.
        let nowhere = match kind {
            ActionKind::Back => 0,
            ActionKind::Key => self.coarse.activity.0,
            _ => self.coarse.state.0,
        };
        let corner = target
            .map_or(nowhere, |target| (target.bounds.left as u64) << 32 ^ target.bounds.top as u64);
        let words = target
            .filter(|_| evidence != Evidence::Patch)
            .and_then(|target| self.screen.label(target.node));
        let words = words.map(|label| Label::hash(&label.words));
        let nameless = node.filter(|node| node.id().is_empty());
        // Widgets that would share an id have one size.
        let size = nameless
            .map_or(0, |node| (node.bounds.width() as u64) << 32 ^ node.bounds.height() as u64);
        let role = base.text(node.map_or("", Node::short_class)).number(own.is_in_list.into());
        let widget = anchored.number(size);
        let label = widget.number(words.map_or(corner, u64::from));
        let list = if node.is_some_and(|node| node.is_in_list) { anchored } else { widget };
        // A tab or an icon with neither id nor label is known by its place alone.
        let is_control =
            evidence == Evidence::Declared && nameless.is_some_and(|node| !node.is_in_list);
        let widget = if is_control && words.is_none() { label } else { widget };
        let kin = [role.number(size), widget, label, list, base].map(|hasher| hasher.finish());
        let kin = std::array::from_fn(|group| {
            Hasher::new("kin").number(group as u64).number(kin[group]).finish() as u32
        });
        let in_activity = anchored.number(self.coarse.activity.0);
        let by_place = ActionId(in_activity.number(number.into()).finish());
        let id = match words
            .filter(|&words| nameless.is_some_and(|node| !node.is_in_list) && self.fixed.has(words))
        {
            Some(words) => {
                let named = in_activity.text("label").number(words.into());
                let twin = self.twins.entry(named.finish()).or_default();
                ActionId(named.number(std::mem::replace(twin, *twin + 1).into()).finish())
            }
            None => by_place,
        };
        self.inventory.former_ids.extend((id != by_place).then_some((id, by_place)));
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
        ActionKind::Key | ActionKind::Rotate => 0.06,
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
