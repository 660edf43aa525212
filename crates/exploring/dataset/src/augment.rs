//! A trace as it might have looked on another phone, or in another version of its app.

use std::sync::Arc;

use rand::RngExt;
use tapswarm_core::{Action, Flags, Hasher, Layout, Point, Random, Rect, Size, Widget};

use crate::{Step, Trace};

/// How far the top and bottom edges move, as a fraction of the height; the sides move half as far.
const MAX_SHIFT: f64 = 0.05;
/// One in this many widgets that cannot be acted on is left out.
const DROPPED: u64 = 6;

/// Nothing is mirrored: which side a button is on says what it does.
pub(crate) fn vary(trace: &Trace, random: &mut Random) -> Trace {
    let mut shift = |most: f64| [(); 2].map(|()| random.random_range(-most..most));
    let variation =
        Variation { across: shift(MAX_SHIFT / 2.0), down: shift(MAX_SHIFT), salt: random.random() };
    let steps = trace.steps.iter().map(|step| variation.step(step)).collect();
    Trace { package: trace.package.clone(), steps }
}

/// One for a whole trace, so that what stays put between its screens still does.
struct Variation {
    across: [f64; 2],
    down: [f64; 2],
    salt: u64,
}

impl Variation {
    fn step(&self, step: &Step) -> Step {
        let size = step.layout.size;
        let kept = step.layout.widgets.iter().filter(|widget| self.keeps(widget));
        let widgets =
            kept.map(|widget| Widget { bounds: self.rect(widget.bounds, size), ..widget.clone() });
        let mut action = step.action.clone();
        match &mut action {
            Some(Action::Tap { at } | Action::LongTap { at } | Action::Text { at, .. }) => {
                *at = self.point(*at, size);
            }
            // Both ends move alike, which keeps the direction of the shortest swipe.
            Some(Action::Swipe { from, to }) => {
                let moved = self.point(*from, size);
                to.x = to.x.saturating_add(moved.x.saturating_sub(from.x));
                to.y = to.y.saturating_add(moved.y.saturating_sub(from.y));
                *from = moved;
            }
            None
            | Some(Action::Back | Action::Key { .. } | Action::Launch | Action::Pinch { .. }) => {}
            Some(Action::Rotate { .. } | Action::Open { .. } | Action::Background { .. }) => {}
            Some(Action::Network { .. } | Action::DoubleTap { .. }) => {}
        }
        Step {
            layout: Arc::new(Layout { size, widgets: widgets.collect() }),
            targets: step.targets.iter().map(|&bounds| self.rect(bounds, size)).collect(),
            action,
            activity: step.activity.clone(),
            led_to: step.led_to.clone(),
        }
    }

    fn keeps(&self, widget: &Widget) -> bool {
        let name = Hasher::new("dropped").number(self.salt).text(&widget.id).text(&widget.text);
        widget.flags.intersects(Flags::INTERACTIVE) || !name.finish().is_multiple_of(DROPPED)
    }

    fn rect(&self, rect: Rect, size: Size) -> Rect {
        let start = self.point(Point::new(rect.left, rect.top), size);
        let end = self.point(Point::new(rect.right, rect.bottom), size);
        Rect::new(start.x, start.y, end.x, end.y)
    }

    fn point(&self, at: Point, size: Size) -> Point {
        let moved = |place: i32, extent: i32, [start, end]: [f64; 2]| {
            (f64::from(place) * (1.0 + end - start) + start * f64::from(extent)).round() as i32
        };
        Point::new(moved(at.x, size.width, self.across), moved(at.y, size.height, self.down))
    }
}
