//! Polariz's events (its equation 1), and motifs as short runs of them.

use std::fmt;
use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use crate::ActionKind;

/// Columns and rows. The paper gives no grid; this one keeps a toolbar's corners apart.
pub const REGIONS: (u8, u8) = (3, 5);
pub const MAX_MOTIF_EVENTS: usize = 16;
pub const MAX_MOTIFS: usize = 64;

/// What a widget is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, strum::Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Button,
    Field,
    Submit,
    Row,
    Tab,
    Menu,
    Toggle,
}

/// Written as `tap:2,5` (column and row, from 1), `tap:submit`, `key:66` or `swipe_up`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display)]
#[serde(try_from = "String", into = "String")]
pub enum Event {
    #[display("tap:{column},{row}")]
    TapIn { column: u8, row: u8 },
    #[display("tap:{_0}")]
    TapOn(Role),
    #[display("key:{_0}")]
    Key(u16),
    /// Any other kind of action, wherever it lands.
    Other(ActionKind),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Vec<Event>")]
pub struct Motif(Vec<Event>);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum MotifError {
    #[error(
        "{0:?} is not an event; expected one such as tap:submit, tap:2,5, text, swipe_up or key:66"
    )]
    Event(String),
    #[error("a motif has 1 to {MAX_MOTIF_EVENTS} events, not {0}")]
    Length(usize),
}

impl FromStr for Event {
    type Err = MotifError;

    fn from_str(text: &str) -> Result<Self, MotifError> {
        let region = |place: &str| {
            let (column, row) = place.split_once(',')?;
            let (column, row) = (column.parse().ok()?, row.parse().ok()?);
            let is_inside = (1..=REGIONS.0).contains(&column) && (1..=REGIONS.1).contains(&row);
            is_inside.then_some(Self::TapIn { column, row })
        };
        let event = match text.split_once(':') {
            Some(("tap", place)) => place.parse().ok().map(Self::TapOn).or_else(|| region(place)),
            Some(("key", code)) => code.parse().ok().map(Self::Key),
            _ => (text.parse().ok())
                .filter(|kind| {
                    !matches!(kind, ActionKind::Tap | ActionKind::Key | ActionKind::Launch)
                })
                .map(Self::Other),
        };
        event.ok_or_else(|| MotifError::Event(text.to_owned()))
    }
}

impl TryFrom<String> for Event {
    type Error = MotifError;

    fn try_from(text: String) -> Result<Self, MotifError> {
        text.parse()
    }
}

impl From<Event> for String {
    fn from(event: Event) -> Self {
        event.to_string()
    }
}

impl Motif {
    /// Never empty.
    pub fn events(&self) -> &[Event] {
        &self.0
    }
}

impl TryFrom<Vec<Event>> for Motif {
    type Error = MotifError;

    fn try_from(events: Vec<Event>) -> Result<Self, MotifError> {
        match events.len() {
            1..=MAX_MOTIF_EVENTS => Ok(Self(events)),
            length => Err(MotifError::Length(length)),
        }
    }
}

/// Its events, with spaces between them.
impl fmt::Display for Motif {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.iter().map(Event::to_string).collect::<Vec<_>>().join(" "))
    }
}

impl FromStr for Motif {
    type Err = MotifError;

    fn from_str(text: &str) -> Result<Self, MotifError> {
        text.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>()?.try_into()
    }
}
