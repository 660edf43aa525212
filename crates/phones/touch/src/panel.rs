//! Follows the fingers on one device, by Linux's multi-touch protocols A and B or its single-touch one.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use tapswarm_core::Point;

use crate::line::*;

/// More than any panel tells apart.
const MAX_FINGERS: usize = 32;

/// From the first finger's landing until the last has lifted.
#[derive(Debug)]
pub(crate) struct Contact {
    pub(crate) times: Option<(Duration, Duration)>,
    /// In the order in which they landed.
    pub(crate) fingers: Vec<Finger>,
}

#[derive(Debug)]
pub(crate) struct Finger {
    id: i32,
    pub(crate) from: Point,
    pub(crate) to: Point,
}

/// The kernel sends only what has changed, so these outlast a finger.
#[derive(Clone, Copy, Default)]
struct Slot {
    id: Option<i32>,
    x: Option<i32>,
    y: Option<i32>,
}

#[derive(Default)]
pub(crate) struct Panel {
    slots: BTreeMap<i32, Slot>,
    slot: i32,
    single: Slot,
    is_touched: Option<bool>,
    /// Protocol A's fingers in this frame; absent until the device has shown that it speaks A.
    listed: Option<Vec<Slot>>,
    /// Protocol A's finger in hand.
    listing: Slot,
    has_lifted: bool,
    contact: Option<Contact>,
    /// Whether a finger was down at a place that the recording does not give.
    pub(crate) lacks_a_place: bool,
}

impl Panel {
    pub(crate) fn is_mid_contact(&self) -> bool {
        self.contact.is_some()
    }

    pub(crate) fn push(&mut self, Event { time, kind, code, value }: Event) -> Option<Contact> {
        match (kind, code) {
            (ABS, MT_SLOT) => self.slot = value.clamp(0, MAX_FINGERS as i32),
            (ABS, MT_TRACKING_ID) => self.set(|slot| slot.id = (value >= 0).then_some(value)),
            (ABS, MT_X) => self.set(|slot| slot.x = Some(value)),
            (ABS, MT_Y) => self.set(|slot| slot.y = Some(value)),
            (ABS, MT_TOUCH_MAJOR | MT_PRESSURE) => self.has_lifted = value == 0,
            (ABS, ABS_X) => self.single.x = Some(value),
            (ABS, ABS_Y) => self.single.y = Some(value),
            (KEY, BTN_TOUCH) => self.is_touched = Some(value != 0),
            (SYN, SYN_MT_REPORT) => {
                let (listed, finger) =
                    (self.listed.get_or_insert_default(), mem::take(&mut self.listing));
                let id = finger.id.or(Some(listed.len() as i32));
                let is_down = !mem::take(&mut self.has_lifted) && finger.x.is_some();
                listed.extend(
                    (is_down && listed.len() < MAX_FINGERS).then_some(Slot { id, ..finger }),
                );
            }
            // The kernel's buffer overflowed, so where the fingers went is unknown.
            (SYN, SYN_DROPPED) => self.contact = None,
            (SYN, SYN_REPORT) => return self.end_frame(time),
            _ => {}
        }
        None
    }

    fn set(&mut self, change: impl Fn(&mut Slot)) {
        change(self.slots.entry(self.slot).or_default());
        change(&mut self.listing);
    }

    fn end_frame(&mut self, time: Option<Duration>) -> Option<Contact> {
        let mut down = match &mut self.listed {
            Some(listed) => mem::take(listed),
            None if self.slots.is_empty() => {
                vec![Slot { id: self.is_touched.map(|_| 0), ..self.single }]
            }
            None => self.slots.values().copied().collect(),
        };
        down.retain(|slot| slot.id.is_some() && self.is_touched != Some(false));
        if let Some(contact) = &mut self.contact {
            contact.times = contact.times.map(|(began, _)| began).zip(time);
        }
        if down.is_empty() {
            return self.contact.take();
        }
        for slot in down {
            let Slot { id: Some(id), x: Some(x), y: Some(y) } = slot else {
                self.lacks_a_place = true;
                continue;
            };
            let begin = || Contact { times: time.zip(time), fingers: Vec::new() };
            let (fingers, at) =
                (&mut self.contact.get_or_insert_with(begin).fingers, Point { x, y });
            match fingers.iter().position(|finger| finger.id == id) {
                Some(known) => fingers[known].to = at,
                None if fingers.len() < MAX_FINGERS => {
                    fingers.push(Finger { id, from: at, to: at })
                }
                None => {}
            }
        }
        None
    }
}
