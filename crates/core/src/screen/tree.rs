//! The windows and nodes of one dump.

use std::cell::Cell;
use std::cmp::Reverse;

use super::{DumpError, MAX_DUMP_WINDOWS, Node, Window, WindowKind, parse};
use crate::{Rect, Restrictions, Size};

const MAX_LABEL_CHARS: usize = 60;

thread_local! {
    /// How many dumps this thread has parsed, so that tests can hold the engine to one a look.
    pub static PARSES: Cell<u64> = const { Cell::new(0) };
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
    pub fn parse(xml: &'x str) -> Result<Self, DumpError> {
        PARSES.set(PARSES.get() + 1);
        let nodes = parse::parse(xml)?;
        let roots = || (0..nodes.len()).filter(|&index| nodes[index].parent.is_none());
        if roots().count() > MAX_DUMP_WINDOWS {
            return Err(DumpError::TooManyWindows);
        }
        let extent = roots().fold(Rect::default(), |extent, root| extent.union(nodes[root].bounds));
        let size = Size { width: extent.right, height: extent.bottom };
        let mut windows: Vec<_> =
            roots().map(|root| Window::new(&nodes, root, size.rect())).collect();
        // The agent lists windows in hash-set order. Largest first is the likeliest drawing order.
        windows.sort_by_key(|window| {
            (Reverse(window.bounds.area()), window.bounds, window.package, window.nodes.len())
        });
        let contents = || windows.iter().filter(|window| window.kind == WindowKind::Content);
        let front = contents().find(|window| !window.is_system_ui()).or_else(|| contents().next());
        let front_package = front.map(|window| window.package);
        let root = xml.split("<node").next().unwrap_or_default();
        let digit = root.split_once("rotation=\"").and_then(|(_, rest)| rest.bytes().next());
        let rotation = digit.filter(u8::is_ascii_digit).map_or(0, |digit| (digit - b'0') % 4);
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

    /// The extent of all windows: the display's size, unless only a dialog was dumped.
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

    /// A node in words, such as `Button "Save"` or `ImageView #avatar`.
    pub fn describe(&self, index: usize) -> String {
        let node = &self.nodes[index];
        // A row is known by the text inside it; a list is not.
        let reach =
            if node.flags.contains(super::Flags::SCROLLABLE) { 0 } else { node.descendants };
        let label = self.nodes[index..=index + reach]
            .iter()
            .flat_map(|inner| [inner.public_text(), inner.description(), inner.hint()])
            .find(|label| !label.trim().is_empty());
        let id = node.id();
        match (label, id.rsplit('/').next().filter(|name| !name.is_empty())) {
            (Some(label), _) => {
                let words = label.split_whitespace().collect::<Vec<_>>().join(" ");
                format!(
                    "{} \"{}\"",
                    node.short_class(),
                    words.chars().take(MAX_LABEL_CHARS).collect::<String>()
                )
            }
            (None, Some(name)) => format!("{} #{name}", node.short_class()),
            (None, None) => node.short_class().to_owned(),
        }
    }
}
