//! The bytes that graphs are stored as. Numbers are big-endian, as the scripts read them.

use tapswarm_core::{ActionId, ActivityId};
use tapswarm_graph::{Change, Knowledge, Slot};

/// An action, an activity and how often the one has led to the other.
pub(crate) const COUNT_BYTES: usize = 20;

/// One session, as the author of numbered changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display("{origin:016x}{session:08x}")]
pub(crate) struct Writer {
    /// Tells apart the replicas of a campaign.
    pub(crate) origin: u64,
    pub(crate) session: u32,
}

/// An entry of the change stream: consecutive changes of one writer.
pub(crate) struct Entry<'a> {
    pub(crate) writer: Writer,
    pub(crate) first: u32,
    frames: &'a [u8],
}

impl Writer {
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        [self.origin.to_be_bytes().as_slice(), &self.session.to_be_bytes()].concat()
    }
}

impl<'a> Entry<'a> {
    pub(crate) fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let origin = u64::from_be_bytes(take(&mut bytes)?);
        let session = u32::from_be_bytes(take(&mut bytes)?);
        let first = u32::from_be_bytes(take(&mut bytes)?);
        Some(Self { writer: Writer { origin, session }, first, frames: bytes })
    }

    pub(crate) fn changes(mut self) -> impl Iterator<Item = Change> {
        std::iter::from_fn(move || {
            let (body, rest) = postcard::take_from_bytes::<&[u8]>(self.frames).ok()?;
            self.frames = rest;
            Some(Change::from_bytes(body))
        })
    }
}

/// The length comes first, so that a reader can skip a change that it does not know.
pub(crate) fn frame(change: &Change) -> Vec<u8> {
    postcard::to_allocvec(&change.to_bytes()).expect("bytes have a known length")
}

pub(crate) fn pack_slots(slots: impl Iterator<Item = Slot>) -> Vec<u8> {
    slots.flat_map(|slot| [slot.state.0, slot.action.0]).flat_map(u64::to_be_bytes).collect()
}

pub(crate) fn pack_knowledge(knowledge: &Knowledge) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (action, activity, count) in knowledge.counts() {
        bytes.extend(action.0.to_be_bytes());
        bytes.extend(activity.0.to_be_bytes());
        bytes.extend(count.to_be_bytes());
    }
    bytes
}

pub(crate) fn unpack_knowledge(mut bytes: &[u8]) -> Knowledge {
    let mut knowledge = Knowledge::default();
    while let (Some(action), Some(activity), Some(count)) =
        (take(&mut bytes), take(&mut bytes), take(&mut bytes))
    {
        knowledge.add(
            ActionId(u64::from_be_bytes(action)),
            ActivityId(u64::from_be_bytes(activity)),
            u32::from_be_bytes(count),
        );
    }
    knowledge
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (head, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*head)
}
