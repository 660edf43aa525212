//! Where a finger must land for a touch to reach one widget, and no other.

use super::Screen;
use crate::{Point, Rect};

/// Across and down a widget, nearest to its middle first.
const SHARES: [f64; 5] = [0.5, 0.2, 0.8, 0.04, 0.96];

impl Screen<'_> {
    /// `wanted`, unless another widget would take the touch there. Then it is a point of this one
    /// that none covers and that is not barred. Nothing if there is no such point.
    pub fn uncovered(&self, index: usize, wanted: Point) -> Option<Point> {
        let area = self.reachable(self.nodes()[index].bounds);
        let covers: Vec<_> =
            self.drawn_over(index).filter(|cover| !cover.intersect(area).is_empty()).collect();
        let is_free = |at: &Point| !covers.iter().any(|cover| cover.contains(*at));
        let others = SHARES.iter().flat_map(|&down| SHARES.map(|across| area.at(across, down)));
        let others = others.filter(|&at| !area.is_empty() && !self.restrictions().bars(at));
        [wanted].into_iter().chain(others).find(is_free)
    }

    /// Android draws a view's children and its later siblings over it, and offers them a touch first.
    fn drawn_over(&self, index: usize) -> impl Iterator<Item = Rect> {
        let windows = self.front_windows().skip_while(move |window| !window.nodes.contains(&index));
        windows.flat_map(move |window| {
            let is_own = window.nodes.contains(&index);
            let later = if is_own { &self.nodes()[index + 1..window.nodes.end] } else { &[] };
            let tappable = later.iter().filter(|node| node.takes_taps() && node.is_visible());
            tappable.map(|node| node.bounds).chain((!is_own).then_some(window.bounds))
        })
    }
}
