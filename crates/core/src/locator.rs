//! Finds a widget again, by the best that its screen offers: its id, its label, and its place among
//! its like.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Flags, Hasher, Node, Rect, Screen};

const MAX_LABEL_CHARS: usize = 200;
/// No dump can hold this character.
const SEPARATOR: char = '\0';

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, remote = "Self")]
pub struct WidgetLocator {
    pub class: String,
    pub id: String,
    /// The widget's label, unless that is a description.
    pub text: String,
    pub description: String,
    /// Counts the visible widgets of this class and id, from 0.
    pub index: u32,
    /// Only for a widget without an id, whose class says next to nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// Which of its like a widget is, and on which screen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    title: String,
    /// A hash of the screen's controls, for a screen whose title is content.
    shape: u32,
    flags: Flags,
    in_list: bool,
    /// Counts its like, from 0.
    index: u32,
}

impl WidgetLocator {
    pub(crate) fn of(screen: &Screen<'_>, index: usize) -> Self {
        let node = &screen.nodes()[index];
        let (text, description) = labels(screen, index);
        let (class, id) = (node.class.to_owned(), node.id().into_owned());
        let mut locator = Self { class, id, text, description, index: 0, place: None };
        let position = |among: Vec<(usize, Rect)>| {
            among.iter().take_while(|&&(other, _)| other != index).count() as u32
        };
        locator.index = position(locator.kin(screen).collect());
        if locator.id.is_empty() {
            let (flags, in_list) = (node.flags & Flags::INTERACTIVE, node.is_in_list);
            let title = screen.title().unwrap_or_default();
            let place = Place { title, shape: shape(screen), flags, in_list, index: 0 };
            locator.place = Some(Place { index: position(locator.like(screen, &place)), ..place });
        }
        locator
    }

    pub(crate) fn size(&self) -> usize {
        let place = self.place.as_ref().map_or(0, |place| 96 + 2 * place.title.len());
        self.class.len() + self.id.len() + self.text.len() + self.description.len() + place
    }

    /// The part of the widget that a finger can reach.
    pub(crate) fn find(&self, screen: &Screen<'_>) -> Option<Rect> {
        let Some(place) = &self.place else {
            return self.nearest(screen, self.kin(screen), self.index, false);
        };
        let like = self.like(screen, place);
        let is_labelled = self.is_labelled();
        let by_label = |among: Vec<_>| self.nearest(screen, among.into_iter(), place.index, true);
        // Another build can have moved it into a list, or made it another kind of control.
        let found = is_labelled
            .then(|| by_label(like.clone()).or_else(|| by_label(self.kin(screen).collect())));
        found.flatten().or_else(|| {
            // Every screen has a third button, so a place counts only on the same screen.
            let has_title = screen.title().unwrap_or_default() == place.title;
            let has_shape = shape(screen) == place.shape;
            let is_row = place.in_list && (has_title || has_shape);
            let is_sure = if is_labelled { has_title && has_shape } else { has_title || has_shape };
            let at_place = like.get(place.index as usize).filter(|_| is_sure || is_row);
            at_place.or(like.last().filter(|_| is_row)).map(|&(_, frame)| frame)
        })
    }

    fn is_labelled(&self) -> bool {
        !self.text.is_empty() || !self.description.is_empty()
    }

    fn kin(&self, screen: &Screen<'_>) -> impl Iterator<Item = (usize, Rect)> {
        reachable(screen, |node| node.class == self.class && node.id() == self.id)
    }

    fn like(&self, screen: &Screen<'_>, place: &Place) -> Vec<(usize, Rect)> {
        let is_like = |&(index, _): &(usize, Rect)| {
            let node = &screen.nodes()[index];
            (node.flags & Flags::INTERACTIVE, node.is_in_list) == (place.flags, place.in_list)
                && screen.label(index).is_some() == self.is_labelled()
        };
        self.kin(screen).filter(is_like).collect()
    }

    /// By labels, and then by the distance from `index`.
    fn nearest(
        &self,
        screen: &Screen<'_>,
        among: impl Iterator<Item = (usize, Rect)>,
        index: u32,
        needs_label: bool,
    ) -> Option<Rect> {
        let ranked = among.enumerate().map(|(position, (node, frame))| {
            let (text, description) = labels(screen, node);
            let is_inert = !screen.nodes()[node].flags.intersects(Flags::INTERACTIVE);
            (
                text != self.text,
                description != self.description,
                needs_label && is_inert,
                position.abs_diff(index as usize),
                frame,
            )
        });
        let (other_text, other_description, .., frame) = ranked.min()?;
        (!needs_label || !(other_text || other_description)).then_some(frame)
    }
}

/// The wanted widgets that a finger can reach, with the part that it can reach.
pub(crate) fn reachable(
    screen: &Screen<'_>,
    is_wanted: impl Fn(&Node<'_>) -> bool,
) -> impl Iterator<Item = (usize, Rect)> {
    screen
        .front_nodes()
        .filter(move |(_, node)| node.is_visible() && is_wanted(node))
        .map(|(index, node)| (index, screen.reachable(node.bounds)))
        .filter(|(_, frame)| !frame.is_empty())
}

/// A widget's text and description.
fn labels(screen: &Screen<'_>, index: usize) -> (String, String) {
    let cut = |label: &str| label.chars().take(MAX_LABEL_CHARS).collect::<String>();
    match screen.label(index) {
        Some(label) if label.is_description => (String::new(), cut(&label.words)),
        label => (
            label.map(|label| cut(&label.words)).unwrap_or_default(),
            cut(&screen.nodes()[index].description()),
        ),
    }
}

/// Neither words nor sizes count, so it holds on another phone and in another language.
fn shape(screen: &Screen<'_>) -> u32 {
    let controls = screen.front_nodes().map(|(_, node)| node).filter(|node| {
        node.flags.intersects(Flags::INTERACTIVE) && node.is_visible() && !node.is_in_list
    });
    let hash = |node: &Node<'_>| {
        let abilities = (node.flags & Flags::INTERACTIVE).bits().into();
        Hasher::new("shape").text(node.class).number(abilities).number(node.depth.into()).finish()
            as u32
    };
    controls.map(hash).fold(0, u32::wrapping_add)
}

/// The shared graph's format has no field names, and room for release 0.1's five fields alone. So
/// there, the place follows the description. A host of 0.1 still finds such a widget by the rest.
impl Serialize for WidgetLocator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Self::serialize(self, serializer);
        }
        let mut description = self.description.clone();
        if let Some(place) = &self.place {
            description.push(SEPARATOR);
            description += &serde_json::to_string(place).map_err(serde::ser::Error::custom)?;
        }
        (&self.class, &self.id, &self.text, description, self.index).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for WidgetLocator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        let (class, id, text, packed, index): (_, _, _, String, _) =
            Deserialize::deserialize(deserializer)?;
        let (description, place) = packed.rsplit_once(SEPARATOR).unwrap_or((&packed, ""));
        let (description, place) = (description.to_owned(), serde_json::from_str(place).ok());
        Ok(Self { class, id, text, description, index, place })
    }
}
