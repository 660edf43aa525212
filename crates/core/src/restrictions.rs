//! What a campaign's steering says about one screen.

use std::sync::Arc;

use crate::{Point, Rect};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    /// Where no finger may land.
    pub barred: Vec<Rect>,
    /// The screen is to be left at once.
    pub is_off_limits: bool,
    /// It is another app's, and is explored all the same.
    pub is_guest: bool,
    pub is_focus: bool,
    /// What the campaign calls this screen.
    pub name: Option<String>,
    /// What to type, and where. The first that fits counts.
    pub texts: Vec<(Rect, Arc<[String]>)>,
}

impl Restrictions {
    pub fn bars(&self, point: Point) -> bool {
        self.barred.iter().any(|area| area.contains(point))
    }
}
