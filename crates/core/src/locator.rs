//! Finds a widget again, by the best that its screen offers: its id, its label, and its place among
//! its like.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::packed::{pack, unpack};
use crate::{Flags, Hasher, Label, Node, Rect, Screen, ScreenMark};

const MAX_LABEL_CHARS: usize = 200;
const MAX_NEIGHBOURS: usize = 6;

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
    /// Release 0.1 did not record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// Which of its like a widget is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    flags: Flags,
    in_list: bool,
    /// Counts its like, from 0.
    index: u32,
    has_twins: bool,
    /// Others have its label with other digits, so here the digits tell widgets apart.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_numbered: bool,
    /// Where others have the same label, the hash of the words beside it in its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<u32>,
    /// Hashes of some other rows' labels. While most of them stay, the list is a menu and no feed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    neighbours: Vec<u32>,
}

/// How sure it is that a widget is the one that was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It has the id or the label, or is the only one of its like.
    Own,
    /// It has the position, and there is nothing else to go by: it is an icon, or a row of a feed.
    Unnamed,
    /// It has the position of a widget that had another name.
    Position,
}

/// A node, and the part of it that a finger can reach.
pub(crate) type Found = (usize, Rect);

impl WidgetLocator {
    pub(crate) fn of(screen: &Screen<'_>, index: usize) -> Self {
        let node = &screen.nodes()[index];
        let (text, description) = labels(screen, index);
        let (class, id) = (node.class.to_owned(), node.id().into_owned());
        let locator = Self { class, id, text, description, index: 0, place: None };
        let position =
            |among: &[Found]| among.iter().take_while(|&&(other, _)| other != index).count() as u32;
        let kin = locator.kin(screen);
        let mut place = Place {
            flags: node.flags & Flags::INTERACTIVE,
            in_list: node.is_in_list,
            ..Place::default()
        };
        let like = locator.like(screen, &kin, &place);
        (place.index, place.has_twins) = (position(&like), like.len() > 1);
        place.row = row_of(screen, index).filter(|_| locator.namesakes(screen, &like).len() > 1);
        place.is_numbered = like.iter().any(|&(other, _)| {
            label_hash(screen, other) == label_hash(screen, index)
                && !locator.has_labels_of(screen, other)
        });
        let others = like.iter().filter(|&&(other, _)| place.in_list && other != index);
        place.neighbours = others
            .filter_map(|&(other, _)| label_hash(screen, other))
            .take(MAX_NEIGHBOURS)
            .collect();
        Self { index: position(&kin), place: Some(place), ..locator }
    }

    pub(crate) fn size(&self) -> usize {
        self.class.len() + self.id.len() + self.text.len() + self.description.len() + 200
    }

    pub fn is_checkable(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.flags.contains(Flags::CHECKABLE))
    }

    pub fn is_in_list(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.in_list)
    }

    /// `mark` is of the screen on which it was recorded.
    pub(crate) fn find(
        &self,
        screen: &Screen<'_>,
        mark: Option<ScreenMark>,
    ) -> Option<(Found, Fit)> {
        let (found, fit) = self.nearest(screen, mark)?;
        // A touch that cannot do anything is no evidence.
        let is_disabled = screen.nodes()[found.0].flags.contains(Flags::DISABLED);
        Some((found, if is_disabled { Fit::Position } else { fit }))
    }

    fn nearest(&self, screen: &Screen<'_>, mark: Option<ScreenMark>) -> Option<(Found, Fit)> {
        let (kin, unplaced) = (
            self.kin(screen),
            Place { index: self.index, has_twins: self.index > 0, ..Place::default() },
        );
        let place = self.place.as_ref().unwrap_or(&unplaced);
        let like = self.like(screen, &kin, place);
        let is_alone = like.len() == 1 && !place.has_twins;
        // Another build can have moved it into a list, or made it another kind of control.
        let mut named = Some(self.namesakes(screen, &like))
            .filter(|named| !named.is_empty())
            .unwrap_or_else(|| self.namesakes(screen, &kin));
        named.retain(|&(node, _)| place.row.is_none() || row_of(screen, node) == place.row);
        let distance = |found: &Found| {
            like.iter()
                .position(|other| other == found)
                .map_or(usize::MAX, |at| at.abs_diff(place.index as usize))
        };
        if let Some(&found) = named.iter().min_by_key(|found| distance(found)) {
            let has_other_number = place.is_numbered && !self.has_labels_of(screen, found.0);
            let fit = match () {
                () if has_other_number && !place.in_list => Fit::Position,
                () if has_other_number || named.len() > 1 => Fit::Unnamed,
                () => Fit::Own,
            };
            return Some((found, fit));
        }
        let &found = like.iter().min_by_key(|found| distance(found))?;
        if let Some(then) = mark.filter(|_| self.id.is_empty()) {
            // Every screen has a third button, so a place counts only on the same screen.
            let now = ScreenMark::of(screen);
            let (has_title, has_shape) = (then.title == now.title, then.shape == now.shape);
            let is_near = if self.is_labelled() && !place.in_list {
                has_title && has_shape
            } else {
                has_title || has_shape
            };
            if !is_near || (!place.in_list && place.index as usize >= like.len()) {
                return None;
            }
        }
        let stays =
            |label: &&u32| like.iter().any(|&(node, _)| label_hash(screen, node) == Some(**label));
        let is_feed = 2 * place.neighbours.iter().filter(stays).count() < place.neighbours.len();
        let fit = match () {
            () if is_alone && (!self.id.is_empty() || !self.is_labelled()) => Fit::Own,
            () if !self.is_labelled() || is_feed || self.place.is_none() => Fit::Unnamed,
            () => Fit::Position,
        };
        Some((found, fit))
    }

    fn has_labels_of(&self, screen: &Screen<'_>, node: usize) -> bool {
        let (text, description) = labels(screen, node);
        text == self.text && description == self.description
    }

    fn is_labelled(&self) -> bool {
        !self.text.is_empty() || !self.description.is_empty()
    }

    fn kin(&self, screen: &Screen<'_>) -> Vec<Found> {
        reachable(screen, |node| node.class == self.class && node.id() == self.id).collect()
    }

    /// Without an id, a class says next to nothing, so what a widget can do counts too.
    fn like(&self, screen: &Screen<'_>, kin: &[Found], place: &Place) -> Vec<Found> {
        let is_like = |&(index, _): &Found| {
            let node = &screen.nodes()[index];
            (node.flags & Flags::INTERACTIVE, node.is_in_list) == (place.flags, place.in_list)
                && screen.label(index).is_some() == self.is_labelled()
        };
        let takes_all = !self.id.is_empty() || (place.flags.is_empty() && !place.in_list);
        kin.iter().copied().filter(|found| takes_all || is_like(found)).collect()
    }

    /// Those with its labels, or else with labels that differ only in their digits. A button comes
    /// before the containers that have its label.
    fn namesakes(&self, screen: &Screen<'_>, among: &[Found]) -> Vec<Found> {
        let rank = |&(node, _): &Found| {
            let (text, description) = labels(screen, node);
            let is_alike = [(&text, &self.text), (&description, &self.description)].iter().all(
                |(one, other)| {
                    Label::hash(one) == Label::hash(other) && one.is_empty() == other.is_empty()
                },
            );
            let is_inert = !screen.nodes()[node].flags.intersects(Flags::INTERACTIVE);
            (is_alike && self.is_labelled())
                .then(|| (text != self.text || description != self.description, is_inert))
        };
        let ranked: Vec<_> =
            among.iter().filter_map(|found| Some((rank(found)?, *found))).collect();
        let best = ranked.iter().map(|&(rank, _)| rank).min();
        ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, found)| found).collect()
    }
}

fn label_hash(screen: &Screen<'_>, index: usize) -> Option<u32> {
    screen.label(index).map(|label| Label::hash(&label.words))
}

/// The first other words in the nearest container that has any.
fn row_of(screen: &Screen<'_>, index: usize) -> Option<u32> {
    let (nodes, own) = (screen.nodes(), screen.label(index)?.words);
    let mut around = std::iter::successors(Some(index), |&at| nodes[at].parent)
        .take_while(|&at| !nodes[at].is_list());
    let words = around
        .find_map(|at| {
            nodes[at..=at + nodes[at].descendants]
                .iter()
                .filter_map(Node::own_label)
                .find(|label| label.words != own)
        })?
        .words;
    Some(Hasher::new("row").text(&words).finish() as u32)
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

/// A host of release 0.1 finds the widget by its other fields.
impl Serialize for WidgetLocator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Self::serialize(self, serializer);
        }
        let description = pack(&self.description, self.place.as_ref());
        (&self.class, &self.id, &self.text, description, self.index).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for WidgetLocator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        let (class, id, text, packed, index) = Deserialize::deserialize(deserializer)?;
        let (description, place) = unpack(packed);
        Ok(Self { class, id, text, description, index, place })
    }
}
