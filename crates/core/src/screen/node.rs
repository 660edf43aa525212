//! One view of the accessibility tree.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Rect;

/// A node's boolean attributes. Traces store the bits as one number, so their values are fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flags(u16);

bitflags::bitflags! {
    impl Flags: u16 {
        const CLICKABLE = 1;
        const LONG_CLICKABLE = 2;
        const CHECKABLE = 4;
        const SCROLLABLE = 8;
        /// Dumps do not say this; it is told from the class.
        const EDITABLE = 16;
        const PASSWORD = 32;
        const DISABLED = 64;
        const CHECKED = 128;
        const SELECTED = 256;
        const FOCUSED = 512;
        /// `visible-to-user="false"`.
        const HIDDEN = 1024;
    }
}

impl Flags {
    pub const TAPPABLE: Self = Self::CLICKABLE.union(Self::CHECKABLE).union(Self::EDITABLE);
    pub const INTERACTIVE: Self = Self::CLICKABLE
        .union(Self::LONG_CLICKABLE)
        .union(Self::CHECKABLE)
        .union(Self::SCROLLABLE)
        .union(Self::EDITABLE);

    /// A list whose rows all fit on the screen is not marked scrollable.
    pub(crate) fn is_list(self, class: &str) -> bool {
        self.contains(Self::SCROLLABLE)
            || ["ListView", "GridView", "RecyclerView"].iter().any(|name| class.ends_with(name))
    }
}

/// Borrows from the dump. Free texts are unescaped on demand, since most are never read.
#[derive(Clone, Debug, Default)]
pub struct Node<'x> {
    pub class: &'x str,
    pub package: &'x str,
    pub bounds: Rect,
    pub flags: Flags,
    /// 0 for a window's root.
    pub depth: u16,
    /// An index into [`crate::Screen::nodes`].
    pub parent: Option<usize>,
    /// How many of the nodes that follow this one lie inside it.
    pub descendants: usize,
    /// A list is somewhere around it.
    pub is_in_list: bool,
    pub(super) is_on_another_display: bool,
    pub(super) id: &'x str,
    pub(super) text: &'x str,
    pub(super) description: &'x str,
    pub(super) hint: &'x str,
}

impl<'x> Node<'x> {
    /// The resource id, such as `com.example:id/save`.
    pub fn id(&self) -> Cow<'x, str> {
        unescape(self.id)
    }

    pub fn text(&self) -> Cow<'x, str> {
        unescape(self.text)
    }

    /// The text, unless this is a password field.
    pub fn public_text(&self) -> Cow<'x, str> {
        if self.flags.contains(Flags::PASSWORD) { Cow::Borrowed("") } else { self.text() }
    }

    pub fn description(&self) -> Cow<'x, str> {
        unescape(self.description)
    }

    pub fn hint(&self) -> Cow<'x, str> {
        unescape(self.hint)
    }

    pub fn has_label(&self) -> bool {
        !self.text.is_empty() || !self.description.is_empty()
    }

    /// The class without its package.
    pub fn short_class(&self) -> &'x str {
        self.class.rsplit('.').next().unwrap_or(self.class)
    }

    pub fn takes_taps(&self) -> bool {
        self.flags.intersects(Flags::TAPPABLE)
    }

    pub fn is_leaf(&self) -> bool {
        self.descendants == 0
    }

    pub fn is_list(&self) -> bool {
        self.flags.is_list(self.class)
    }

    pub fn is_visible(&self) -> bool {
        !self.bounds.is_empty() && !self.flags.contains(Flags::HIDDEN)
    }
}

/// Text that is not well-formed XML stays as it is: old dumpers write lone surrogates.
fn unescape(raw: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(raw).unwrap_or(Cow::Borrowed(raw))
}
