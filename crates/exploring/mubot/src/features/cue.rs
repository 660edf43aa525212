//! What the widget scorer sees of one place that could be touched.

use tapswarm_core::{Flags, Layout, Point, Rect, Size, Widget};

use super::sketch::block;
use super::words::{CUE_WORDS, words_of};
use super::{Gesture, GestureKind, Sketch, fractions};

pub const CUE_NUMBERS: usize = 40;
const FLAGS: [Flags; 8] = [
    Flags::EDITABLE,
    Flags::LONG_CLICKABLE,
    Flags::CHECKABLE,
    Flags::CHECKED,
    Flags::SELECTED,
    Flags::FOCUSED,
    Flags::DISABLED,
    Flags::SCROLLABLE,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// Shape, flags, content, company and past, each between -1 and about 2.
    pub numbers: [f32; CUE_NUMBERS],
    /// Padded with 0.
    pub words: [u16; CUE_WORDS],
}

/// What the cues of one screen have in common.
struct ScreenFeatures<'a> {
    layout: &'a Layout,
    targets: &'a [Rect],
    previous: &'a Sketch,
    gestures: &'a [Gesture],
    new_share: f32,
    has_field: bool,
}

impl Cue {
    /// One for each target, in order; that order has no effect on a cue. `previous` is the screen
    /// before this one, and `gestures` are the latest ones, oldest first.
    pub(crate) fn all(
        layout: &Layout,
        targets: &[Rect],
        previous: &Sketch,
        gestures: &[Gesture],
    ) -> Vec<Self> {
        let has_field = layout.widgets.iter().any(|widget| widget.flags.contains(Flags::EDITABLE));
        let mut scene =
            ScreenFeatures { layout, targets, previous, gestures, new_share: 0.0, has_field };
        scene.new_share =
            scene.count(|bounds| scene.is_new(bounds)) as f32 / targets.len().max(1) as f32;
        targets.iter().map(|&target| scene.cue(target)).collect()
    }
}

impl ScreenFeatures<'_> {
    fn cue(&self, target: Rect) -> Cue {
        let (family, later) = family(&self.layout.widgets, target);
        let flags = family.first().map(|widget| widget.flags).unwrap_or_default();
        let found = (shape(target, self.layout.size).into_iter())
            .chain(FLAGS.map(|flag| flags.contains(flag).into()))
            .chain(content(&family))
            .chain(self.company(target, later))
            .chain(self.past(target));
        let mut numbers = [0.0; CUE_NUMBERS];
        numbers.iter_mut().zip(found).for_each(|(slot, number)| *slot = number);
        Cue { numbers, words: words_of(&family) }
    }

    fn company(&self, target: Rect, later: &[Widget]) -> [f32; 9] {
        let is_twin =
            |other: Rect| (other.width(), other.height()) == (target.width(), target.height());
        let is_earlier = |other: Rect| (other.top, other.left) < (target.top, target.left);
        let is_over = |widget: &Widget| {
            widget.flags.intersects(Flags::INTERACTIVE) && widget.bounds.contains(target.center())
        };
        [
            amount(self.targets.len()),
            amount(self.count(|other| other != target && is_twin(other))),
            amount(self.count(|other| is_twin(other) && is_earlier(other))),
            amount(self.count(|other| other != target && holds(target, other))),
            amount(self.count(|other| other != target && holds(other, target))),
            self.count(is_earlier) as f32 / self.targets.len() as f32,
            (!later.iter().any(|widget| widget.flags.contains(Flags::CLICKABLE))).into(),
            // Dumps also list what a drawer or a dialog hides.
            later.iter().any(is_over).into(),
            self.has_field.into(),
        ]
    }

    fn past(&self, target: Rect) -> [f32; 10] {
        let size = self.layout.size;
        let hit =
            |gesture: &Gesture| gesture.kind.is_some() && target.contains(gesture.point(size));
        let last = self.gestures.last().copied().unwrap_or_default();
        let [x, y] = fractions(target.center(), size);
        let [across, down] = if last.kind.is_some() { [x - last.x, y - last.y] } else { [0.0; 2] };
        let last_y = last.point(size).y;
        let is_next = last.kind.is_some()
            && target.top > last_y
            && self.count(|other| other.top > last_y && other.top < target.top) == 0;
        [
            self.is_new(target).into(),
            self.new_share,
            hit(&last).into(),
            self.gestures.iter().any(hit).into(),
            down,
            across.hypot(down),
            is_next.into(),
            (last.kind == Some(GestureKind::Text)).into(),
            self.gestures.iter().any(|gesture| gesture.kind == Some(GestureKind::Text)).into(),
            last.kind.is_none().into(),
        ]
    }

    fn is_new(&self, target: Rect) -> bool {
        self.previous.blocks().binary_search(&block(target, self.layout.size)).is_err()
    }

    fn count(&self, counts: impl Fn(Rect) -> bool) -> usize {
        self.targets.iter().filter(|&&bounds| counts(bounds)).count()
    }
}

/// The widget at `target` followed by those inside it, and what is drawn after them all.
fn family(widgets: &[Widget], target: Rect) -> (Vec<&Widget>, &[Widget]) {
    let is_clickable =
        |widget: &Widget| widget.bounds == target && widget.flags.contains(Flags::CLICKABLE);
    // A list's row may be a plain container, which a layout leaves out.
    let is_inside = |widget: &Widget| holds(target, widget.bounds);
    let first =
        widgets.iter().rposition(is_clickable).or_else(|| widgets.iter().position(is_inside));
    let rest = &widgets[first.unwrap_or(widgets.len())..];
    let (family, later) = rest.split_at(rest.iter().take_while(|widget| is_inside(widget)).count());
    (family.iter().collect(), later)
}

fn shape(target: Rect, size: Size) -> [f32; 7] {
    let [left, top] = fractions(Point::new(target.left, target.top), size);
    let [right, bottom] = fractions(Point::new(target.right, target.bottom), size);
    let (x, width, height) = (left + right - 1.0, right - left, bottom - top);
    let scale = |extent: f32| 1.0 + (extent + 0.02).ln() / 2.0;
    [x, top + bottom - 1.0, x.abs(), width, height, scale(width), scale(height)]
}

fn content(family: &[&Widget]) -> [f32; 6] {
    let letters = family.iter().map(|widget| widget.text.chars().count()).sum();
    let own = family.first();
    [
        own.is_some_and(|widget| !widget.id.is_empty()).into(),
        own.is_some_and(|widget| !widget.text.is_empty()).into(),
        family.iter().any(|widget| !widget.description.is_empty()).into(),
        (letters > 0).into(),
        amount(letters),
        amount(family.len()),
    ]
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.intersect(inner) == inner
}

fn amount(count: usize) -> f32 {
    (count as f32).ln_1p() / 3.0
}
