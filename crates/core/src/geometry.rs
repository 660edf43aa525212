//! Pixel geometry, with Android's conventions.

use serde::{Deserialize, Serialize};

/// A pixel, counted from the top left of the display. Stored as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

/// Right and bottom are excluded. Stored as `[left, top, right, bottom]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize)]
#[serde(from = "[i32; 4]", into = "[i32; 4]")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Size {
    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> i32 {
        self.right.saturating_sub(self.left).max(0)
    }

    pub fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top).max(0)
    }

    pub fn area(self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    pub fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    pub fn center(self) -> Point {
        self.at(0.5, 0.5)
    }

    /// The pixel at the given fractions (0 to below 1) of the width and the height.
    pub fn at(self, across: f64, down: f64) -> Point {
        Point::new(
            self.left.saturating_add((f64::from(self.width()) * across) as i32),
            self.top.saturating_add((f64::from(self.height()) * down) as i32),
        )
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// The shared part, which may be empty.
    pub fn intersect(self, other: Self) -> Self {
        Self::new(
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        )
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    /// The largest rectangle of `self` that `cover` leaves free, which may be empty.
    pub fn without(self, cover: Self) -> Self {
        if self.intersect(cover).is_empty() {
            return self;
        }
        let sides = [
            Self { bottom: cover.top, ..self },
            Self { top: cover.bottom, ..self },
            Self { right: cover.left, ..self },
            Self { left: cover.right, ..self },
        ];
        sides.into_iter().max_by_key(|side| side.area()).unwrap_or_default()
    }
}

impl From<[i32; 2]> for Point {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [i32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl From<[i32; 4]> for Rect {
    fn from([left, top, right, bottom]: [i32; 4]) -> Self {
        Self { left, top, right, bottom }
    }
}

impl From<Rect> for [i32; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn right_and_bottom_edges_are_outside() {
        let rect = Rect::new(10, 20, 30, 40);
        assert!(rect.contains(Point::new(10, 20)));
        assert!(!rect.contains(Point::new(30, 25)));
        assert!(!rect.contains(Point::new(15, 40)));
    }

    #[test]
    fn a_cover_leaves_the_largest_free_side() {
        let list = Rect::new(0, 100, 1000, 1900);
        assert_eq!(list.without(Rect::new(0, 1200, 1000, 2000)), Rect::new(0, 100, 1000, 1200));
        assert_eq!(list.without(Rect::new(0, 0, 1000, 100)), list);
        assert!(list.without(Rect::new(0, 0, 1000, 2000)).is_empty());
    }

    #[test]
    fn extreme_bounds_do_not_overflow() {
        let huge = Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX);
        assert!(huge.contains(huge.center()));
        assert!(huge.area() > 0);
    }
}
