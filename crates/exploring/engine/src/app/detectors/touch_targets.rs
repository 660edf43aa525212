//! Touch targets that a screen reader cannot name, or that are too small for a finger.

use std::collections::HashSet;

use tapswarm_core::{Crash, CrashKind, Flags, Node, Rect, Screen};

use super::finding::finding;

/// Android's guideline for both sides of a touch target.
const LEAST_DP: i64 = 48;

#[derive(Default)]
pub(in crate::app) struct TouchTargets {
    /// In dots per inch.
    density: Option<u32>,
    /// Since the launch.
    told: HashSet<(CrashKind, String)>,
}

impl TouchTargets {
    pub(in crate::app) fn new(density: Option<u32>) -> Self {
        Self { density: density.filter(|&density| density > 0), told: HashSet::new() }
    }

    pub(in crate::app) fn notice_launch(&mut self) {
        self.told.clear();
    }

    pub(in crate::app) fn look(&mut self, screen: &Screen<'_>, activity: &str) -> Vec<Crash> {
        let mut found = Vec::new();
        for (index, node) in screen.front_nodes().filter(|(_, node)| is_target(node, screen)) {
            let inside = &screen.nodes()[index + 1..=index + node.descendants];
            // A screen reader says a switch's or a field's state, with the words beside it.
            let is_unlabelled = !node.flags.intersects(Flags::CHECKABLE | Flags::EDITABLE)
                && screen.label(index).is_none()
                && !inside.iter().any(Node::takes_taps);
            let small =
                self.size_in_dp(node).filter(|&(width, height)| width.min(height) < LEAST_DP);
            let flaws = [
                is_unlabelled.then(|| {
                    (
                        CrashKind::UnlabelledTarget,
                        "A touch target has no label",
                        "a screen reader has nothing to announce for it".to_owned(),
                    )
                }),
                small.filter(|_| !is_cut_off(node, screen)).map(|(width, height)| {
                    (
                        CrashKind::SmallTarget,
                        "A touch target is too small",
                        format!(
                            "it is {width} × {height} dp, and should be {LEAST_DP} dp each way"
                        ),
                    )
                }),
            ];
            for (kind, error, flaw) in flaws.into_iter().flatten() {
                // Labels and places vary, so those without an id count as one in each activity.
                let identity = Some(node.id().into_owned())
                    .filter(|id| !id.is_empty())
                    .unwrap_or_else(|| format!("{activity} {}", node.class));
                if self.told.insert((kind, identity.clone())) {
                    let (widget, Rect { left, top, right, bottom }) =
                        (screen.describe(index), node.bounds);
                    let message = format!(
                        "{widget} at [{left},{top}][{right},{bottom}] on {}: {flaw}",
                        screen.name().unwrap_or_else(|| activity.to_owned())
                    );
                    found.push(finding(kind, error, &identity, widget, message));
                }
            }
        }
        found
    }

    fn size_in_dp(&self, node: &Node<'_>) -> Option<(i64, i64)> {
        let density = i64::from(self.density?);
        // Layout rounds to whole pixels.
        let dp = |pixels: i32| (i64::from(pixels) + 1) * 160 / density;
        Some((dp(node.bounds.width()), dp(node.bounds.height())))
    }
}

/// Many apps make a whole page clickable, only to keep touches from the page below.
fn is_target(node: &Node<'_>, screen: &Screen<'_>) -> bool {
    let is_usable = node.takes_taps() && node.is_visible() && !node.flags.contains(Flags::DISABLED);
    is_usable
        && !node.is_list()
        && !node.id().starts_with("android:")
        && 3 * node.bounds.area() < screen.size().rect().area()
}

/// A dump gives only the part of a row that its list has room for.
fn is_cut_off(node: &Node<'_>, screen: &Screen<'_>) -> bool {
    let around = std::iter::successors(node.parent, |&at| screen.nodes()[at].parent)
        .map(|at| &screen.nodes()[at]);
    let (own, is_flat) = (node.bounds, node.bounds.height() < node.bounds.width());
    around.filter(|outer| outer.is_list()).map(|list| list.bounds).any(|list| match is_flat {
        true => own.top <= list.top || own.bottom >= list.bottom,
        false => own.left <= list.left || own.right >= list.right,
    })
}
