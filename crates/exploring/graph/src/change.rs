//! What phones tell each other, and the bytes that it is stored as.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tapswarm_core::{ActionId, ActivityId, PhoneKind, Signature, StateId};

use crate::{Case, CaseProgress, Transition};

/// One action of one state: the unit that is claimed and tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub state: StateId,
    pub action: ActionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    State(StateId, ActivityId),
    /// Another app, or the launcher.
    Outside,
    Crash,
}

/// Changes can be applied in any order, so replicas need no agreement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Visited(StateId, ActivityId),
    Moved(Slot, Destination),
    Crashed(Signature),
    TransitionFound(Transition),
    /// A launch has led here.
    Started(StateId),
    CaseOpened(Arc<Case>),
    /// How the case stands with the phone that took it on in this round.
    CaseProgressed(Signature, u32, CaseProgress),
    /// A phone has come, or gone.
    PhonesChanged(i8),
    /// The phone with this number was there at this time of the campaign, or has left.
    Present(u64, PhoneKind, Option<u64>),
    MetOn(Signature, PhoneKind),
    /// These steps have brought the crash back on this kind of phone. Each other kind tries them.
    Shortened(Arc<Case>, PhoneKind),
    /// Tries keep failing, or their screen cannot be read. Later campaigns learn nothing from it.
    Inconclusive(Slot),
    /// Lines of the app that no phone had run, by their ids. It comes before the action's `Moved`.
    RanNewCode(Option<Slot>, Vec<u32>),
    /// The bytes of a change to a [`crate::SharedState`], or of one that only a later release knows.
    #[serde(skip)]
    Strategy(Vec<u8>),
}

impl Destination {
    /// Stands for every place outside the app in the reuse model.
    pub(crate) const OUTSIDE: ActivityId = ActivityId(0);

    pub fn activity(self) -> ActivityId {
        match self {
            Self::State(_, activity) => activity,
            Self::Outside | Self::Crash => Self::OUTSIDE,
        }
    }
}

impl Change {
    /// The number that each variant is stored under. Strategies have those in between.
    pub const KINDS: &[u8] = &[0, 1, 3, 11, 12, 13, 14, 15, 23, 24, 25, 26, 27];

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Strategy(bytes) => bytes.clone(),
            own => encode(Self::KINDS, own),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        decode(Self::KINDS, bytes).unwrap_or_else(|| Self::Strategy(bytes.to_vec()))
    }
}

/// Postcard starts an enum with its variant's position, and the kind takes that byte's place.
pub(crate) fn encode(kinds: &[u8], change: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_allocvec(change).expect("a change's sequences have known lengths");
    bytes[0] = kinds[usize::from(bytes[0])];
    bytes
}

/// Nothing for a change that is of another kind, or cut short.
pub(crate) fn decode<T: DeserializeOwned>(kinds: &[u8], bytes: &[u8]) -> Option<T> {
    let (kind, fields) = bytes.split_first()?;
    let variant = kinds.iter().position(|known| known == kind)? as u8;
    postcard::from_bytes(&[&[variant], fields].concat()).ok()
}
