//! Sorts `getevent`'s lines by device, and says what a recording lacks.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::line::{ABS_X, ABS_Y, BUTTONS, Event, KEY, Line, MT_X, MT_Y};
use crate::panel::{Contact, Panel};
use crate::{Axes, Gesture, Shape};

/// Several times what the best-equipped phone has.
const MAX_DEVICES: usize = 256;
/// Stands in for an unknown panel's width while the touches suggest no larger one.
const USUAL_WIDTH: i32 = 1080;

#[derive(Default)]
struct Device {
    ranges: BTreeMap<u16, RangeInclusive<i32>>,
    panel: Panel,
    largest_x: i32,
}

/// Takes a live `getevent`, line by line.
#[derive(Default)]
pub struct Reader {
    devices: BTreeMap<String, Device>,
    listed: String,
    has_events: bool,
}

/// A whole saved recording.
#[derive(Debug)]
pub struct Recording {
    pub gestures: Vec<Gesture>,
    /// What is missing, and so left out or not told apart.
    pub notes: Vec<&'static str>,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum RecordingError {
    #[error("it is not the output of getevent; record with `adb shell getevent -lt`")]
    Foreign,
    #[error("it lists input devices, but holds no events; record with `adb shell getevent -lt`")]
    NoEvents,
    #[error("it holds events, but none from a touch screen or a button")]
    NoTouches,
    #[error("it ends before the fingers of its only gesture have lifted")]
    Unfinished,
}

impl Device {
    fn axes(&self) -> Option<Axes> {
        let pair =
            |x, y| Some(Axes { x: self.ranges.get(x)?.clone(), y: self.ranges.get(y)?.clone() });
        pair(&MT_X, &MT_Y).or_else(|| pair(&ABS_X, &ABS_Y))
    }

    fn gesture(&self, contact: &Contact) -> Option<Gesture> {
        let axes = self.axes();
        let width = axes.as_ref().map_or(self.largest_x.max(USUAL_WIDTH), |axes| *axes.x.end());
        Some(Gesture { times: contact.times, shape: Shape::of(contact, width.into())?, axes })
    }
}

impl Reader {
    /// The lines of `getevent -p` tell it the axes.
    pub fn push(&mut self, line: &str) -> Option<Gesture> {
        match Line::parse(line)? {
            Line::Device(name) => {
                self.device(name)?;
                name.clone_into(&mut self.listed);
            }
            Line::Axis(code, range) => {
                self.device(&self.listed.clone())?.ranges.insert(code, range);
            }
            Line::Event(name, event) => return self.event(name, event),
        }
        None
    }

    pub fn has_touch_screen(&self) -> bool {
        self.devices.values().any(|device| device.axes().is_some())
    }

    fn device(&mut self, name: &str) -> Option<&mut Device> {
        if !self.devices.contains_key(name) && self.devices.len() < MAX_DEVICES {
            // The events of a single device are printed without its name.
            let screen = self
                .devices
                .values()
                .find(|device| name.is_empty() && device.ranges.contains_key(&MT_X));
            let ranges = screen.map(|device| device.ranges.clone()).unwrap_or_default();
            self.devices.insert(name.to_owned(), Device { ranges, ..Device::default() });
        }
        self.devices.get_mut(name)
    }

    fn event(&mut self, name: &str, event: Event) -> Option<Gesture> {
        self.has_events = true;
        let button = BUTTONS
            .iter()
            .find(|button| (event.kind, event.code, event.value) == (KEY, button.0, 0));
        if let Some(&(_, _, code)) = button {
            let (times, shape) = (event.time.zip(event.time), Shape::Key { code });
            return Some(Gesture { times, shape, axes: None });
        }
        let device = self.device(name)?;
        if event.code == MT_X {
            device.largest_x = device.largest_x.max(event.value);
        }
        let contact = device.panel.push(event)?;
        device.gesture(&contact)
    }
}

impl Recording {
    /// `axes` is the output of `getevent -p`, if `text` does not start with it.
    pub fn read(axes: &str, text: &str) -> Result<Self, RecordingError> {
        let mut reader = Reader::default();
        let lines = [axes, text].into_iter().flat_map(|text| text.split(['\r', '\n']));
        let gestures: Vec<_> = lines.filter_map(|line| reader.push(line)).collect();
        let panels = || reader.devices.values().map(|device| &device.panel);
        let is_cut = panels().any(Panel::is_mid_contact);
        match () {
            () if !gestures.is_empty() => {}
            () if is_cut => return Err(RecordingError::Unfinished),
            () if reader.has_events => return Err(RecordingError::NoTouches),
            () if reader.devices.is_empty() => return Err(RecordingError::Foreign),
            () => return Err(RecordingError::NoEvents),
        }
        let notes = [
            (
                gestures.iter().any(|gesture| gesture.times.is_none()),
                "the recording has no timestamps, so long taps count as taps; record with \
                 `getevent -t`",
            ),
            (is_cut, "the recording ends in the middle of a gesture, which is left out"),
            (
                panels().any(|panel| panel.lacks_a_place),
                "a finger landed without a position, and is left out until it moves",
            ),
        ];
        let notes = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        Ok(Self { gestures, notes })
    }

    /// Whether some touches are in a panel's own units, for lack of its axes.
    pub fn lacks_axes(&self) -> bool {
        self.gestures
            .iter()
            .any(|gesture| gesture.axes.is_none() && !matches!(gesture.shape, Shape::Key { .. }))
    }
}
