//! The windows and nodes of one dump.

use std::cell::Cell;
use std::cmp::Reverse;

use super::{DumpError, MAX_DUMP_WINDOWS, Node, Window, WindowKind, parse};
use crate::{Rect, Restrictions, Size};

thread_local! {
    /// How many dumps this thread has parsed, so that tests can hold the engine to one a look.
    pub static PARSES: Cell<u64> = const { Cell::new(0) };
}

/// What a phone knows of its display, which a dump does not tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Display {
    /// In the natural orientation.
    pub size: Size,
    /// The package of the soft keyboard that is in use.
    pub keyboard: Option<String>,
}

/// What a phone showed at one instant.
#[derive(Clone, Debug)]
pub struct Screen<'x> {
    nodes: Vec<Node<'x>>,
    windows: Vec<Window<'x>>,
    size: Size,
    rotation: u8,
    front_package: Option<&'x str>,
    restrictions: Restrictions,
}

impl<'x> Screen<'x> {
    /// For a dump whose phone is unknown.
    pub fn parse(xml: &'x str) -> Result<Self, DumpError> {
        Self::parse_on(xml, &Display::default())
    }

    pub fn parse_on(xml: &'x str, display: &Display) -> Result<Self, DumpError> {
        PARSES.set(PARSES.get() + 1);
        let nodes = parse::parse(xml)?;
        let roots = || {
            (0..nodes.len()).filter(|&index| {
                nodes[index].parent.is_none() && !nodes[index].is_on_another_display
            })
        };
        if roots().count() > MAX_DUMP_WINDOWS {
            return Err(DumpError::TooManyWindows);
        }
        let root = xml.split("<node").next().unwrap_or_default();
        let digit = root.split_once("rotation=\"").and_then(|(_, rest)| rest.bytes().next());
        let rotation = digit.filter(u8::is_ascii_digit).map_or(0, |digit| (digit - b'0') % 4);
        let Size { width, height } = display.size;
        let turned =
            if rotation % 2 == 1 { Rect::new(0, 0, height, width) } else { display.size.rect() };
        let extent = roots().fold(Rect::default(), |extent, root| extent.union(nodes[root].bounds));
        // A phone that has been unfolded is larger than it said.
        let whole = if turned.union(extent) == turned { turned } else { extent };
        let size = Size { width: whole.right, height: whole.bottom };
        let mut windows: Vec<_> = roots()
            .map(|root| Window::new(&nodes, root, size.rect(), display.keyboard.as_deref()))
            .collect();
        // The agent lists windows in hash-set order. Largest first is the likeliest drawing order.
        windows.sort_by_key(|window| {
            (Reverse(window.bounds.area()), window.bounds, window.package, window.nodes.len())
        });
        let contents = || windows.iter().filter(|window| window.kind == WindowKind::Content);
        let front = contents().find(|window| !window.is_system_ui()).or_else(|| contents().next());
        let front_package = front.map(|window| window.package);
        Ok(Self {
            nodes,
            windows,
            size,
            rotation,
            front_package,
            restrictions: Restrictions::default(),
        })
    }

    pub fn set_restrictions(&mut self, restrictions: Restrictions) {
        self.restrictions = restrictions;
    }

    pub fn restrictions(&self) -> &Restrictions {
        &self.restrictions
    }

    /// Treats `package` as the app in front if it has a window, whatever else is shown.
    pub fn prefer(&mut self, package: &str) {
        let preferred = self
            .content_windows()
            .find(|window| window.package == package)
            .map(|window| window.package);
        self.front_package = preferred.or(self.front_package);
    }

    /// Every node, in document order.
    pub fn nodes(&self) -> &[Node<'x>] {
        &self.nodes
    }

    pub fn content_windows(&self) -> impl Iterator<Item = &Window<'x>> {
        self.windows.iter().filter(|window| window.kind == WindowKind::Content)
    }

    /// The system bars and the keyboard: a touch there does not reach the app.
    pub fn covers(&self) -> impl Iterator<Item = &Window<'x>> {
        self.windows.iter().filter(|window| window.kind != WindowKind::Content)
    }

    pub fn shows_keyboard(&self) -> bool {
        self.covers().any(|cover| cover.kind == WindowKind::Keyboard)
    }

    /// The display's, as it is turned now. If the phone is unknown, it is the extent of all windows.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Quarter turns from the display's natural orientation.
    pub fn rotation(&self) -> u8 {
        self.rotation
    }

    /// Whose window is in front; absent when the dump is empty or holds only bars.
    pub fn front_package(&self) -> Option<&'x str> {
        self.front_package
    }

    pub fn front_windows(&self) -> impl Iterator<Item = &Window<'x>> {
        self.content_windows().filter(|window| Some(window.package) == self.front_package)
    }

    /// The front app's nodes with their indices, in drawing order.
    pub fn front_nodes(&self) -> impl Iterator<Item = (usize, &Node<'x>)> {
        self.front_windows()
            .flat_map(|window| window.nodes.clone())
            .map(|index| (index, &self.nodes[index]))
    }

    /// The largest part of `bounds` that a finger can reach, which may be empty.
    pub fn reachable(&self, bounds: Rect) -> Rect {
        self.covers()
            .fold(bounds.intersect(self.size.rect()), |free, cover| free.without(cover.bounds))
    }
}
