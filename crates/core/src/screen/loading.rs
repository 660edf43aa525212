//! Tells a screen that is still on its way from one that has arrived.

use super::{Flags, Node, Screen};

/// A splash shows an app's name and perhaps a slogan.
const SPLASH_LABELS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// This node turns in the middle of the screen.
    Spinner(usize),
    /// There is next to nothing to read and nothing to touch, as on a splash.
    Blank,
}

impl Screen<'_> {
    pub fn loading(&self) -> Option<Loading> {
        let visible = || self.front_nodes().filter(|(_, node)| node.is_visible());
        if let Some((index, _)) = visible().find(|(_, node)| self.is_spinner(node)) {
            return Some(Loading::Spinner(index));
        }
        let is_inert = !visible().any(|(_, node)| node.flags.intersects(Flags::INTERACTIVE));
        let is_bare = || visible().filter(|(_, node)| node.has_label()).count() <= SPLASH_LABELS;
        (self.front_package().is_some() && is_inert && is_bare()).then_some(Loading::Blank)
    }

    /// A bar shows an amount, a list's last row fetches more, and a small wheel near an edge belongs
    /// to one part of a screen that can be used.
    fn is_spinner(&self, node: &Node<'_>) -> bool {
        let (display, bounds) = (self.size().rect(), node.bounds);
        let is_wheel = node.class.ends_with("ProgressBar")
            && bounds.width() < bounds.height().saturating_mul(2);
        // Flutter and the web give a spinner no class, but often a label.
        let says_so = || {
            node.is_leaf()
                && !node.takes_taps()
                && node.own_label().is_some_and(|label| {
                    label.words.trim().trim_end_matches(['.', '…']).eq_ignore_ascii_case("loading")
                })
        };
        let (near, far) = (display.at(0.15, 0.2), display.at(0.85, 0.75));
        let middle = crate::Rect::new(near.x, near.y, far.x, far.y);
        // Under a top bar, where the content will start.
        let (near, far) = (display.at(0.4, 0.1), display.at(0.6, 0.2));
        let top = crate::Rect::new(near.x, near.y, far.x, far.y);
        [middle, top].iter().any(|area| area.contains(bounds.center()))
            && (is_wheel || says_so())
            && !self.is_among_rows(node)
    }

    fn is_among_rows(&self, node: &Node<'_>) -> bool {
        let is_row = |(_, other): (usize, &Node<'_>)| other.is_in_list && other.has_label();
        node.is_in_list && self.front_nodes().filter(|&entry| is_row(entry)).count() > SPLASH_LABELS
    }
}
