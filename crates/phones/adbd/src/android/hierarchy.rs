//! What the display shows, as a UI dump or as a picture.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use quick_xml::escape::escape;
use tapswarm_core::{Flags, Node, Rect, Screen, Size};
use tapswarm_simulator::system_screens::{LAUNCHER, XML_DECLARATION, window};
use tapswarm_simulator::wireframe::Wireframe;

use super::Device;
use super::input::InputState;
use super::main_thread::Passing;
use super::overlay::{keyboard, keyboard_area, lock_screen};
use crate::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DumpStyle {
    /// `uiautomator dump`: the active window, on one line.
    Shell,
    /// Indented, with more attributes.
    Agent { max_depth: u16, with_bars: bool },
}

/// A screenshot that is not drawn yet.
pub(crate) struct Picture {
    layers: Vec<Arc<str>>,
    display: Size,
}

impl Picture {
    /// Away from the threads that serve the phones, since a display has millions of pixels.
    pub async fn encode(
        self,
        encode: impl FnOnce(&Wireframe) -> Vec<u8> + Send + 'static,
    ) -> Vec<u8> {
        let draw = move || encode(&Wireframe::draw(&self.layers, self.display, self.display.width));
        tokio::task::spawn_blocking(draw).await.unwrap_or_default()
    }
}

impl Device {
    /// The system's window above the app, if any.
    fn cover_dump(&self) -> Option<Arc<str>> {
        let size = self.model().size;
        let lock = self.is_locked.then(|| lock_screen(size));
        lock.or_else(|| self.overlay.as_ref().map(|overlay| overlay.dump(size)))
    }

    pub fn hierarchy(&self, dialect: DumpStyle) -> String {
        let (active, editing) = match self.cover_dump() {
            Some(cover) => (cover, &InputState::default()),
            None => (self.image.system_screens.dump(self.machine.front()), &self.editing),
        };
        let passing = self.passing().filter(|_| self.cover_dump().is_none());
        let (active, editing, shift) = match passing {
            Some(Passing::Showing(other)) => (other, &InputState::default(), 0),
            Some(Passing::Sliding(shift)) => (active, editing, shift),
            None => (active, editing, 0),
        };
        let (size, has_root) = (self.model().size, !self.is_frozen());
        let mut windows = Vec::from_iter(has_root.then_some((active, shift, "0")));
        let mut covered = Rect::default();
        if let DumpStyle::Agent { with_bars: true, .. } = dialect {
            let bars = if self.faults.holds(Fault::GestureNavigation) { 1 } else { 2 };
            windows.extend(self.image.bars.dumps[..bars].iter().map(|bar| (bar.clone(), 0, "0")));
            if editing.shows_keyboard {
                covered = keyboard_area(size);
                windows.push((keyboard(size), 0, "0"));
            }
            if self.faults.holds(Fault::SecondDisplay) {
                windows.push((window(LAUNCHER, Rect::new(0, 0, 3840, 2160), &[]), 0, "2"));
            }
            let first = self.window_order % windows.len();
            windows.rotate_left(first);
        }
        let mut writer = Writer {
            xml: XML_DECLARATION.to_owned(),
            dialect,
            editing,
            covered,
            shift: 0,
            display: "0",
        };
        writer.line(0, r#"<hierarchy rotation="0">"#);
        for (dump, shift, display) in &windows {
            (writer.shift, writer.display) = (*shift, display);
            Screen::parse(dump).iter().for_each(|screen| writer.siblings(screen.nodes()));
        }
        writer.line(0, "</hierarchy>");
        writer.xml
    }

    pub fn reorder_windows(&mut self) {
        self.window_order += 1;
    }

    /// Absent when the screenshot fails.
    pub fn picture(&mut self) -> Option<Picture> {
        if self.faults.spoils(Fault::NullScreenshot) {
            return None;
        }
        let mut layers = Vec::new();
        if self.is_awake {
            layers.extend(
                self.cover_dump().map(|_| self.image.system_screens.dump(self.machine.front())),
            );
            layers.push(self.hierarchy(DumpStyle::Shell).into());
            layers.extend_from_slice(&self.image.bars.dumps);
        }
        Some(Picture { layers, display: self.image.display })
    }
}

struct Writer<'w> {
    xml: String,
    dialect: DumpStyle,
    editing: &'w InputState,
    /// By the keyboard. What lies wholly under it is not visible.
    covered: Rect,
    /// Of the window in hand.
    shift: i32,
    display: &'w str,
}

impl Writer<'_> {
    fn line(&mut self, indent: u16, text: &str) {
        if self.dialect != DumpStyle::Shell {
            self.xml += "\r\n";
            self.xml += &"  ".repeat(indent.into());
        }
        self.xml += text;
    }

    /// `nodes` are whole subtrees, one after the other.
    fn siblings(&mut self, mut nodes: &[Node<'_>]) {
        let mut index = 0;
        while let Some((node, rest)) = nodes.split_first() {
            let (inside, after) = rest.split_at(node.descendants);
            self.line(node.depth + 1, "<node");
            self.attributes(node, index);
            let is_cut = matches!(self.dialect, DumpStyle::Agent { max_depth, .. } if node.depth >= max_depth);
            if inside.is_empty() || is_cut {
                self.xml += " />";
            } else {
                self.xml += ">";
                self.siblings(inside);
                self.line(node.depth + 1, "</node>");
            }
            (nodes, index) = (after, index + 1);
        }
    }

    fn attributes(&mut self, node: &Node<'_>, index: usize) {
        let has = |flag| node.flags.contains(flag);
        let is_field = |bounds: Rect| has(Flags::EDITABLE) && bounds == node.bounds;
        let text = match self.editing.contents.iter().find(|(bounds, _)| is_field(*bounds)) {
            Some((_, typed)) if has(Flags::PASSWORD) => "•".repeat(typed.chars().count()).into(),
            Some((_, typed)) => Cow::from(typed),
            None => node.text(),
        };
        let is_focused = self.editing.focus().map_or(has(Flags::FOCUSED), |(_, at)| is_field(at));
        let is_agent = self.dialect != DumpStyle::Shell;
        let _ = write!(self.xml, " index=\"{index}\"");
        self.text("text", &text);
        self.text("resource-id", &node.id());
        // These two are still escaped.
        let _ = write!(self.xml, " class=\"{}\" package=\"{}\"", node.class, node.package);
        self.text("content-desc", &node.description());
        let flags = [
            ("checkable", has(Flags::CHECKABLE)),
            ("checked", has(Flags::CHECKED)),
            ("clickable", has(Flags::CLICKABLE)),
            ("enabled", !has(Flags::DISABLED)),
            ("focusable", node.flags.intersects(Flags::INTERACTIVE)),
            ("focused", is_focused),
            ("scrollable", has(Flags::SCROLLABLE)),
            ("long-clickable", has(Flags::LONG_CLICKABLE)),
            ("password", has(Flags::PASSWORD)),
            ("selected", has(Flags::SELECTED)),
        ];
        let is_covered = node.bounds != self.covered
            && !self.covered.is_empty()
            && self.covered.union(node.bounds) == self.covered;
        let visibility =
            is_agent.then_some(("visible-to-user", !has(Flags::HIDDEN) && !is_covered));
        for (name, is_set) in flags.into_iter().chain(visibility) {
            let _ = write!(self.xml, " {name}=\"{is_set}\"");
        }
        let Rect { left, top, right, bottom } = node.bounds;
        let left = if node.parent.is_some() {
            left.saturating_add(self.shift).min(right.max(left))
        } else {
            left
        };
        let _ = write!(self.xml, " bounds=\"[{left},{top}][{right},{bottom}]\"");
        if is_agent {
            let _ = write!(self.xml, " drawing-order=\"{index}\"");
            self.text("hint", &node.hint());
            self.text("display-id", self.display);
        }
    }

    /// Both dumpers put a dot for what XML cannot hold.
    fn text(&mut self, name: &str, value: &str) {
        let _ = write!(self.xml, " {name}=\"");
        for letter in escape(value).chars() {
            match letter {
                '\t' | '\n' | '\r' => drop(write!(self.xml, "&#{};", u32::from(letter))),
                _ if letter.is_control() => self.xml.push('.'),
                _ => self.xml.push(letter),
            }
        }
        self.xml.push('"');
    }
}
