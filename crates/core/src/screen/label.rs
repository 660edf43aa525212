//! What a widget is called, and what a screen is called. States, selectors, forms, replays and the
//! report all ask here.

use std::borrow::Cow;

use super::{Flags, Node, Screen};
use crate::{Hasher, Rect};

const MAX_NAME_CHARS: usize = 60;
/// Cut, Copy and Paste float in a window of their own, and make no other screen.
const TEXT_TOOLBAR_ITEM: &str = "android:id/floating_toolbar_menu_item_text";
/// A title starts within this share of its window's height.
const TITLE_ZONE: f64 = 0.3;

/// A widget's text, hint or description, or that of a widget inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label<'x> {
    pub words: Cow<'x, str>,
    pub is_description: bool,
}

/// A widget with words of its own, which may be its screen's title.
pub(crate) struct Heading<'a> {
    pub(crate) label: Label<'a>,
    pub(crate) class: &'a str,
    pub(crate) bounds: Rect,
    pub(crate) is_in_list: bool,
    /// Its own flags, and those of the widgets around it that take taps.
    pub(crate) flags: Flags,
}

impl<'x> Node<'x> {
    /// What a field holds is no label, since it changes with every step.
    pub fn own_label(&self) -> Option<Label<'x>> {
        if !self.has_label() && self.hint.is_empty() {
            return None;
        }
        let text =
            if self.flags.contains(Flags::EDITABLE) { "".into() } else { self.public_text() };
        Label::first_of(text, self.hint(), self.description())
    }
}

impl<'x> Label<'x> {
    pub(crate) fn first_of(
        text: Cow<'x, str>,
        hint: Cow<'x, str>,
        description: Cow<'x, str>,
    ) -> Option<Self> {
        let all = [(text, false), (hint, false), (description, true)];
        readable(all.into_iter().map(|(words, is_description)| Self { words, is_description }))
    }

    /// Counts, prices and times change without making another widget, so digits are left out.
    pub fn hash(words: &str) -> u32 {
        let parts = words.split(char::is_numeric).filter(|part| !part.is_empty());
        parts.fold(Hasher::new("label"), Hasher::text).finish() as u32
    }

    /// On one line, and short enough for a list.
    pub fn name(&self) -> String {
        one_line(&self.words)
    }
}

fn one_line(words: &str) -> String {
    words.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_NAME_CHARS).collect()
}

/// An icon font's glyph tells widgets apart too, but words come first.
fn readable<'x>(labels: impl Iterator<Item = Label<'x>>) -> Option<Label<'x>> {
    let mut glyph = None;
    for label in labels.filter(|label| !label.words.trim().is_empty()) {
        if label.words.contains(char::is_alphanumeric) {
            return Some(label);
        }
        glyph = glyph.or(Some(label));
    }
    glyph
}

impl<'x> Screen<'x> {
    /// A row is known by the words inside it, and a list is not.
    pub fn label(&self, index: usize) -> Option<Label<'x>> {
        let node = &self.nodes()[index];
        let inner = self.nodes()[index + 1..=index + node.descendants].iter();
        let inner = inner.take_while(|inner| !node.is_list() && !inner.is_list());
        readable([node].into_iter().chain(inner).filter_map(Node::own_label))
    }

    /// A node in words, such as `Button "Save"` or `ImageView #avatar`.
    pub fn describe(&self, index: usize) -> String {
        let (node, id) = (&self.nodes()[index], self.nodes()[index].id());
        // Old Androids give an empty field's hint as its text.
        let label = self
            .label(index)
            .map(|label| label.name())
            .unwrap_or_else(|| one_line(&node.public_text()));
        match id.rsplit('/').next().filter(|name| !name.is_empty()) {
            _ if !label.is_empty() => format!("{} \"{label}\"", node.short_class()),
            Some(name) => format!("{} #{name}", node.short_class()),
            None => node.short_class().to_owned(),
        }
    }

    /// What people call the screen: the name that its campaign gives it, or else its title.
    pub fn name(&self) -> Option<String> {
        self.restrictions().name.clone().or_else(|| self.title())
    }

    /// The heading of the window in front. It goes by where words are drawn, since toolkits put a
    /// top bar anywhere in the tree.
    pub fn title(&self) -> Option<String> {
        let nodes = self.nodes();
        let heading = |index: usize| {
            let node = Some(&nodes[index]).filter(|node| node.is_visible())?;
            let label = node.own_label()?;
            let around = std::iter::successors(node.parent, |&outer| nodes[outer].parent);
            let around = around.map(|outer| &nodes[outer]).filter(|outer| self.is_button(outer));
            let flags = around.fold(node.flags, |flags, outer| flags | outer.flags);
            let Node { class, bounds, is_in_list, .. } = *node;
            Some(Heading { label, class, bounds, is_in_list, flags })
        };
        let mut windows: Vec<_> = self.front_windows().collect();
        windows.retain(|window| {
            nodes[window.nodes.clone()].iter().all(|node| node.id != TEXT_TOOLBAR_ITEM)
        });
        windows.reverse();
        windows
            .into_iter()
            .find_map(|window| title_among(window.nodes.clone().filter_map(heading), window.bounds))
    }

    /// Many apps make a whole page clickable, only to keep touches from the page below.
    fn is_button(&self, node: &Node<'_>) -> bool {
        node.takes_taps() && !node.is_list() && 3 * node.bounds.area() < self.size().rect().area()
    }
}

pub(crate) fn title_among<'a>(
    headings: impl Iterator<Item = Heading<'a>>,
    window: Rect,
) -> Option<String> {
    let zone = window.at(0.0, TITLE_ZONE).y;
    let rank = |heading: &Heading<'_>| {
        let (is_high, flags) = (heading.bounds.top <= zone, heading.flags);
        let is_plain = !flags.intersects(Flags::TAPPABLE) && !heading.class.contains("Image");
        match (is_high, is_plain, heading.is_in_list) {
            (true, true, false) => 0,
            // A page that scrolls as a whole has its heading in the list, and its tabs below.
            (true, true, true) if heading.bounds.top <= window.at(0.0, TITLE_ZONE / 2.0).y => 1,
            _ if flags.contains(Flags::SELECTED) => 2,
            (true, true, true) => 3,
            (false, true, false) => 4,
            (_, _, false) => 5,
            (_, _, true) => 6,
        }
    };
    let worded: Vec<_> =
        headings.filter(|heading| heading.label.words.contains(char::is_alphabetic)).collect();
    let best = worded.iter().map(rank).min()?;
    let ranked = || worded.iter().filter(|heading| rank(heading) == best);
    // Of those on the topmost line, the tallest and then the leftmost.
    let top = ranked().min_by_key(|heading| (heading.bounds.center().y, heading.bounds))?.bounds;
    let on_line =
        ranked().filter(|heading| (top.top..top.bottom).contains(&heading.bounds.center().y));
    let size = |heading: &&Heading<'_>| {
        (!heading.label.is_description, heading.bounds.height(), -i64::from(heading.bounds.left))
    };
    // Flutter joins a heading and its subtitle into lines of one description.
    on_line.max_by_key(size)?.label.words.lines().find(|line| !line.trim().is_empty()).map(one_line)
}
