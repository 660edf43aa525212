//! Tells the app's windows from the system's.

use std::ops::Range;

use super::Node;
use crate::Rect;

const SYSTEM_UI: &str = "com.android.systemui";
/// A bar or an edge handle is at most this fraction of the display across its short side.
const BAR_SHARE: i32 = 5;
/// The framework's own views in every keyboard's window.
const KEYBOARD_IDS: [&str; 2] = ["android:id/inputArea", "android:id/input_method_nav_back"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    /// Any app's window, a dialog, the lock screen or the notification shade.
    Content,
    /// The status bar, the navigation bar or a task bar.
    SystemBar,
    Keyboard,
}

#[derive(Clone, Debug)]
pub struct Window<'x> {
    pub kind: WindowKind,
    pub package: &'x str,
    pub bounds: Rect,
    /// Indices into [`crate::Screen::nodes`].
    pub nodes: Range<usize>,
}

impl<'x> Window<'x> {
    pub(super) fn new(
        all_nodes: &[Node<'x>],
        root: usize,
        display: Rect,
        keyboard: Option<&str>,
    ) -> Self {
        let nodes = root..root + all_nodes[root].descendants + 1;
        let Node { package, bounds, .. } = all_nodes[root];
        let is_strip = bounds.height() <= display.height() / BAR_SHARE
            || bounds.width() <= display.width() / BAR_SHARE;
        let has_id =
            |wanted: fn(&str) -> bool| all_nodes[nodes.clone()].iter().any(|node| wanted(node.id));
        let kind = if is_strip
            && (package == SYSTEM_UI || has_id(|id| id.ends_with(":id/taskbar_container")))
        {
            WindowKind::SystemBar
        } else if has_id(|id| KEYBOARD_IDS.contains(&id))
            // A keyboard's own settings fill the display, and its dialogs float.
|| (Some(package) == keyboard && bounds.top > display.top && bounds.width() >= display.width() / 10 * 9)
        {
            WindowKind::Keyboard
        } else {
            WindowKind::Content
        };
        Self { kind, package, bounds, nodes }
    }

    pub fn is_system_ui(&self) -> bool {
        self.package == SYSTEM_UI
    }
}
