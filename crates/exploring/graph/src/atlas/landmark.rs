//! A screen, by what any strategy can tell of it in any build.

use serde::{Deserialize, Serialize};
use tapswarm_core::{Hasher, Label, LandmarkId, Screen, ScreenMark, untitled_name};

/// Where a launch or a link is taken.
pub const ANYWHERE: LandmarkId = LandmarkId(0);
const MAX_TITLE_CHARS: usize = 100;

/// All scroll positions of a list are one landmark.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Landmark {
    pub activity: String,
    /// Empty if it has none.
    pub title: String,
    /// As on a product's page. It is a strategy's guess, and so no part of the id.
    pub is_title_content: bool,
    /// What the campaign called it.
    pub name: Option<String>,
    /// [`ScreenMark::controls`].
    pub controls: u32,
    /// The [`widget_key`]s of what can be touched on it.
    pub widgets: Vec<u32>,
}

impl Landmark {
    /// Without its widgets.
    pub fn of(screen: &Screen<'_>, activity: &str, is_title_content: bool) -> Self {
        Self {
            activity: activity.to_owned(),
            title: screen.title().unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect(),
            is_title_content,
            name: screen.restrictions().name.clone(),
            controls: ScreenMark::of(screen).controls,
            widgets: Vec::new(),
        }
    }

    pub fn id(&self) -> LandmarkId {
        let title = Label::hash(&self.title);
        let start = Hasher::new("landmark").text(&self.activity);
        LandmarkId(start.number(title.into()).number(self.controls.into()).finish())
    }

    /// Another build may give a screen another button, and another day may give it another title.
    pub fn resembles(&self, other: &Self) -> bool {
        let has_title = Label::hash(&self.title) == Label::hash(&other.title);
        let is_title_content = self.is_title_content || other.is_title_content;
        self.activity == other.activity
            && ((has_title && !self.title.is_empty())
                || (self.controls == other.controls && (has_title || is_title_content)))
    }

    /// Like [`Self::resembles`], but never with another title.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.resembles(other) && Label::hash(&self.title) == Label::hash(&other.title)
    }

    /// What people would call it.
    pub fn words(&self) -> &str {
        let title = Some(self.title.as_str()).filter(|it| !it.is_empty());
        self.name.as_deref().or(title).unwrap_or_else(|| untitled_name(&self.activity))
    }
}

/// Tells whether an earlier build had the widget at this index.
pub fn widget_key(screen: &Screen<'_>, node: usize) -> u32 {
    let label = screen.label(node).map_or(0, |label| Label::hash(&label.words));
    Hasher::new("touchable").text(&screen.nodes()[node].id()).number(label.into()).finish() as u32
}
