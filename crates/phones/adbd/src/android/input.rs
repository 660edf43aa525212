//! Touches, keys and text, on their way to whatever has the display.

use std::time::Duration;

use tapswarm_core::{Action, ActionKind, Flags, Point, Rect, Screen};
use tapswarm_simulator::log::Buffer;
use tapswarm_simulator::machine::{Front, KEYCODE_BACK, KEYCODE_HOME};
use tapswarm_simulator::model::ScreenIndex;
use tokio::time::Instant;

use super::overlay::keyboard_area;
use super::{DENSITY, Device, Overlay};
use crate::Fault;

pub(crate) const INJECTION_REFUSED: &str = "java.lang.SecurityException: Injecting input events \
    requires the caller (or the source of the instrumentation, if any) to have the INJECT_EVENTS \
    permission.";
/// A finger that moves less than this many pixels has not moved: 8 dp.
const TOUCH_SLOP: u32 = 24;
const FOCUS_LAG: Duration = Duration::from_millis(300);
const MAX_FIELD_BYTES: usize = 64 << 10;

pub(crate) const CONTROL_KEYS: [u16; 2] = [113, 114];
const KEYCODE_POWER: u16 = 26;
const KEYCODE_A: u16 = 29;
const KEYCODE_V: u16 = 50;
const KEYCODE_DEL: u16 = 67;
const KEYCODE_MENU: u16 = 82;
const KEYCODE_SLEEP: u16 = 223;
const KEYCODE_WAKEUP: u16 = 224;
const KEYCODE_PASTE: u16 = 279;
const KEY_NAMES: [(&str, u16); 12] = [
    ("HOME", KEYCODE_HOME),
    ("BACK", KEYCODE_BACK),
    ("POWER", KEYCODE_POWER),
    ("A", KEYCODE_A),
    ("V", KEYCODE_V),
    ("DEL", KEYCODE_DEL),
    ("MENU", KEYCODE_MENU),
    ("CTRL_LEFT", CONTROL_KEYS[0]),
    ("CTRL_RIGHT", CONTROL_KEYS[1]),
    ("SLEEP", KEYCODE_SLEEP),
    ("WAKEUP", KEYCODE_WAKEUP),
    ("PASTE", KEYCODE_PASTE),
];

/// Any other name gives `KEYCODE_UNKNOWN`, which does nothing.
pub(crate) fn key_code(name: &str) -> u16 {
    let bare = name.strip_prefix("KEYCODE_").unwrap_or(name);
    let named = KEY_NAMES.iter().find(|(known, _)| *known == bare).map(|(_, code)| *code);
    name.parse().ok().or(named).unwrap_or(0)
}

pub(crate) enum Input {
    Touch {
        from: Point,
        to: Point,
        held: Duration,
    },
    /// The first half of a touch.
    Down(Point),
    Up(Point),
    Key {
        code: u16,
        with_control: bool,
    },
    Text(String),
}

impl Input {
    pub fn tap(at: Point) -> Self {
        Self::Touch { from: at, to: at, held: Duration::ZERO }
    }

    pub fn key(code: u16) -> Self {
        Self::Key { code, with_control: false }
    }

    pub fn select_all() -> Self {
        Self::Key { code: KEYCODE_A, with_control: true }
    }

    pub fn delete() -> Self {
        Self::key(KEYCODE_DEL)
    }

    pub fn paste() -> Self {
        Self::Key { code: KEYCODE_V, with_control: true }
    }
}

/// What input has left on the current screen.
#[derive(Clone, Default)]
pub(crate) struct InputState {
    /// Where the tap landed, and the field's bounds.
    focus: Option<(Point, Rect)>,
    /// Until when the focus stays where it was.
    lagging_focus: Option<(Instant, Option<(Point, Rect)>)>,
    pub(super) shows_keyboard: bool,
    pub(super) contents: Vec<(Rect, String)>,
    is_all_selected: bool,
    finger: Option<(Point, jiff::Timestamp)>,
}

impl InputState {
    pub(super) fn focus(&self) -> Option<(Point, Rect)> {
        let lagging = self.lagging_focus.filter(|(until, _)| Instant::now() < *until);
        lagging.map_or(self.focus, |(_, earlier)| earlier)
    }
}

impl Device {
    pub fn shows_keyboard(&self) -> bool {
        self.editing.shows_keyboard
    }

    /// Returns false where the vendor forbids injection.
    pub fn input(&mut self, input: Input) -> bool {
        if self.faults.holds(Fault::NoInjection) {
            return false;
        }
        match input {
            Input::Touch { from, to, held } => self.touch(from, to, held),
            Input::Down(at) => {
                self.editing.finger = Some((at, self.now()));
                return true;
            }
            Input::Up(to) => {
                if let Some((from, since)) = self.editing.finger.take() {
                    self.touch(from, to, self.now().duration_since(since).unsigned_abs());
                }
            }
            Input::Key { code, with_control } => self.key(code, with_control),
            Input::Text(text) => self.type_text(&text),
        }
        for fault in self.faults.events() {
            self.inject(fault);
        }
        true
    }

    pub(super) fn screen(&self) -> Option<ScreenIndex> {
        match self.machine.front() {
            Front::App { screen, .. } => Some(*screen),
            Front::Launcher | Front::Foreign => None,
        }
    }

    fn touch(&mut self, from: Point, to: Point, held: Duration) {
        let long_press = Duration::from_millis(if self.api_level() >= 31 { 400 } else { 500 });
        let action = if from.x.abs_diff(to.x).max(from.y.abs_diff(to.y)) > TOUCH_SLOP {
            Action::Swipe { from, to }
        } else if held >= long_press {
            Action::LongTap { at: from }
        } else {
            Action::Tap { at: from }
        };
        let (kind, size) = (action.kind(), self.model().size);
        if self.is_locked || !self.is_awake {
            self.is_locked &= !(self.is_awake && kind == ActionKind::SwipeUp);
        } else if let (Some(code), ActionKind::Tap) = (self.image.bars.key_at(from), kind) {
            self.key(code, false);
        } else if self.overlay.is_some() {
            let is_picking =
                matches!(self.overlay, Some(Overlay::PhotoPicker | Overlay::FilePicker));
            self.uncover(|overlay| match kind {
                ActionKind::Tap => overlay.is_dismissed_by_tap(from, size),
                _ => kind == ActionKind::SwipeUp && *overlay == Overlay::Shade,
            });
            if is_picking && self.overlay.is_none() {
                self.write_log(
                    Buffer::Main,
                    self.app_pid.unwrap_or_default(),
                    'I',
                    "Picker",
                    "picked",
                );
            }
        } else if self.editing.shows_keyboard && keyboard_area(size).contains(from) {
            self.type_text("k");
        } else if self.image.bars.status.contains(from) && kind == ActionKind::SwipeDown {
            self.cover(Overlay::Shade);
        } else if size.rect().contains(from)
            && self.passing().is_none()
            && self.turns_page(&action, held)
        {
            // A tap that leaves the screen takes the focus with it.
            if kind == ActionKind::Tap {
                self.focus(from);
            }
            self.act(&action);
        }
    }

    /// ViewPager wants a flick of 400 dp a second, or a drag over 60% of its width.
    fn turns_page(&self, action: &Action, held: Duration) -> bool {
        let is_sideways = matches!(action.kind(), ActionKind::SwipeLeft | ActionKind::SwipeRight);
        let (Action::Swipe { from, to }, true) =
            (action, is_sideways && self.faults.holds(Fault::StiffPager))
        else {
            return true;
        };
        let distance = f64::from(from.x.abs_diff(to.x));
        distance >= 0.6 * f64::from(self.model().size.width)
            || distance >= 400.0 * f64::from(DENSITY) / 160.0 * held.as_secs_f64()
    }

    /// Does nothing outside text fields.
    pub fn focus(&mut self, point: Point) {
        if let Some(field) = self.field_at(point) {
            let lag = self.faults.holds(Fault::SlowFocus).then(|| Instant::now() + FOCUS_LAG);
            self.editing.lagging_focus = lag.map(|until| (until, self.editing.focus()));
            self.editing.shows_keyboard = self.image.options.keyboard;
            self.editing.focus = Some((point, field));
            self.editing.is_all_selected = false;
        }
    }

    pub fn go_home(&mut self) {
        self.uncover(|_| true);
        self.act(&Action::Key { code: KEYCODE_HOME });
    }

    /// A text field, or else a place where the model takes text.
    fn field_at(&self, point: Point) -> Option<Rect> {
        let Front::App { screen, dump } = self.machine.front() else { return None };
        let parsed = Screen::parse(dump).ok()?;
        let fields = parsed.nodes().iter().filter(|node| node.flags.contains(Flags::EDITABLE));
        let edges = self.model().screen(*screen).edges.iter();
        (fields.rev().map(|node| node.bounds))
            .chain(edges.filter(|edge| edge.on == ActionKind::Text).filter_map(|edge| edge.bounds))
            .find(|bounds| bounds.contains(point))
    }

    fn key(&mut self, code: u16, with_control: bool) {
        match (code, with_control) {
            (KEYCODE_WAKEUP, _) => self.is_awake = true,
            (KEYCODE_POWER, _) if !self.is_awake => self.is_awake = true,
            (KEYCODE_POWER | KEYCODE_SLEEP, _) => self.sleep(),
            _ if !self.is_awake => {}
            _ if self.is_locked => self.is_locked = code != KEYCODE_MENU,
            (KEYCODE_HOME, _) => self.go_home(),
            (KEYCODE_BACK, _) if self.overlay.is_some() => {
                self.uncover(Overlay::is_dismissed_by_back)
            }
            (KEYCODE_BACK, _) if self.editing.shows_keyboard => self.editing.shows_keyboard = false,
            (KEYCODE_BACK, _) => self.act(&Action::Back),
            (KEYCODE_A, true) => self.editing.is_all_selected = true,
            (KEYCODE_V, true) | (KEYCODE_PASTE, _) => {
                self.type_text(&self.clipboard.clone().unwrap_or_default());
            }
            (KEYCODE_DEL, _) => drop(self.focused_content().and_then(String::pop)),
            _ => {}
        }
    }

    /// Without what was selected, since every edit replaces that.
    fn focused_content(&mut self) -> Option<&mut String> {
        if self.is_locked || !self.is_awake || self.overlay.is_some() {
            return None;
        }
        let (_, field) = self.editing.focus()?;
        let InputState { contents, is_all_selected, .. } = &mut self.editing;
        let index = contents.iter().position(|(bounds, _)| *bounds == field).unwrap_or_else(|| {
            contents.push((field, String::new()));
            contents.len() - 1
        });
        let content = &mut contents[index].1;
        if std::mem::take(is_all_selected) {
            content.clear();
        }
        Some(content)
    }

    fn type_text(&mut self, text: &str) {
        let Some((at, _)) = self.editing.focus().filter(|_| !text.is_empty()) else { return };
        let Some(content) = self.focused_content() else { return };
        content.push_str(text);
        content.truncate(content.floor_char_boundary(MAX_FIELD_BYTES));
        self.act(&Action::Text { at, text: text.to_owned() });
    }
}
