//! Steps that a team has written down, such as a login.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tapswarm_core::{Action, ActionKind, Point, Target};

use crate::{RuleScreen, Selector};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_WAIT: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub name: String,
    /// Run the script whenever the screen matches this selector. Without `when`, the script runs at
    /// the first launch, and whenever the app's data has been cleared.
    pub when: Option<Selector>,
    /// Run the script at most this many times between two launches of the app.
    pub times: Option<u32>,
    /// Keep exploring if the script fails.
    #[serde(default)]
    pub optional: bool,
    pub steps: Vec<Step>,
}

/// One thing to do. A step that names a widget waits for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub wait_for: Option<Selector>,
    pub tap: Option<Selector>,
    pub long_tap: Option<Selector>,
    /// A pixel, as `[x, y]`.
    pub tap_at: Option<[i32; 2]>,
    /// Replaces the content of the field `into`. `${name}` stands for a secret.
    #[serde(rename = "type")]
    pub text: Option<String>,
    pub into: Option<Selector>,
    /// The direction in which the finger moves, on the widget `on` or else on the whole screen.
    pub swipe: Option<Direction>,
    pub on: Option<Selector>,
    pub press: Option<Key>,
    /// A deep link to open.
    pub open: Option<String>,
    /// Fail at once unless the screen matches this selector.
    pub assert: Option<Selector>,
    /// Fail at once if the screen matches this selector.
    pub assert_not: Option<Selector>,
    /// How long to wait for the widget; 10s by default.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Duration>,
    /// How long to pause after the step; the campaign's throttle by default.
    #[serde(with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub pause: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// A key to press. Each stands for its key code in `android.view.KeyEvent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Back = 4,
    Up = 19,
    Down = 20,
    Left = 21,
    Right = 22,
    Tab = 61,
    Enter = 66,
    Delete = 67,
    Menu = 82,
    Search = 84,
}

/// What a step comes to on one screen.
#[derive(Debug, PartialEq, Eq)]
pub enum StepAction {
    Act(Action),
    Pass,
    /// The screen is not as the step needs it.
    Unmet,
}

impl Step {
    /// Each thing that the step asks for, in words.
    fn verbs(&self) -> Vec<String> {
        let place = |selector: &Option<Selector>| {
            selector.as_ref().map_or("the screen".to_owned(), Selector::to_string)
        };
        let on = |verb, selector: &Option<Selector>| {
            selector.as_ref().map(|selector| format!("{verb} {selector}"))
        };
        let lower = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        let verbs = [
            on("wait for", &self.wait_for),
            on("tap", &self.tap),
            on("long-tap", &self.long_tap),
            self.tap_at.map(|[x, y]| format!("tap ({x}, {y})")),
            self.text.as_ref().map(|_| format!("type into {}", place(&self.into))),
            self.swipe.map(|way| format!("swipe {} on {}", lower(&way), place(&self.on))),
            self.press.map(|key| format!("press {}", lower(&key))),
            self.open.as_ref().map(|link| format!("open {link}")),
            on("assert", &self.assert),
            on("assert no", &self.assert_not),
        ];
        verbs.into_iter().flatten().collect()
    }

    pub(crate) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        [&self.wait_for, &self.assert, &self.assert_not].into_iter().flatten().chain(self.widget())
    }

    /// Whether the step is about something in a window of this package.
    pub fn names_widget_of(&self, package: &str, scene: &RuleScreen<'_>) -> bool {
        let mut nodes = self.selectors().flat_map(|selector| selector.find(scene));
        nodes.any(|node| scene.screen.nodes()[node].package == package)
    }

    fn widget(&self) -> Option<&Selector> {
        [&self.tap, &self.long_tap, &self.into, &self.on].into_iter().find_map(Option::as_ref)
    }

    /// `is_secret` tells which names `${name}` can have.
    pub fn check(&self, is_secret: &dyn Fn(&str) -> bool) -> Result<(), String> {
        let is_pause = self.pause.is_some() && self.verbs().is_empty();
        let rules = [
            (
                self.verbs().len() == 1 || is_pause,
                "give exactly one of wait_for, tap, long_tap, tap_at, type, swipe, press, open, \
                 assert, assert_not and pause",
            ),
            (self.text.is_some() == self.into.is_some(), "`type` and `into` go together"),
            (self.on.is_none() || self.swipe.is_some(), "`on` can be used only with `swipe`"),
            (self.timeout.max(self.pause) <= Some(MAX_WAIT), "a step can wait at most 10m"),
        ];
        if let Some((_, rule)) = rules.iter().find(|(holds, _)| !holds) {
            return Err((*rule).to_owned());
        }
        self.widget().map_or(Ok(()), |selector| selector.check(true))?;
        [&self.wait_for, &self.assert, &self.assert_not]
            .into_iter()
            .flatten()
            .try_for_each(|selector| selector.check(false))?;
        self.text.iter().try_for_each(|text| check_secrets(text, is_secret))?;
        self.open.iter().try_for_each(|link| check_link(link, is_secret))
    }

    pub fn patience(&self) -> Duration {
        let is_assertion = self.assert.is_some() || self.assert_not.is_some();
        self.timeout.unwrap_or(if is_assertion { Duration::ZERO } else { USUAL_TIMEOUT })
    }

    pub fn action(&self, scene: &RuleScreen<'_>) -> StepAction {
        let screen = scene.screen;
        let reachable = |node: usize| {
            Some((Some(node), screen.reachable(screen.nodes()[node].bounds)))
                .filter(|(_, area)| !area.is_empty())
        };
        let area = match self.widget() {
            Some(selector) => selector.find(scene).into_iter().find_map(reachable),
            None => Some((None, screen.reachable(screen.size().rect()))),
        };
        let is_met = [&self.wait_for, &self.assert]
            .into_iter()
            .flatten()
            .all(|selector| selector.holds(scene))
            && self.assert_not.as_ref().is_none_or(|selector| !selector.holds(scene));
        let Some((node, bounds)) = area.filter(|_| is_met) else { return StepAction::Unmet };
        let at = node
            .and_then(|node| screen.uncovered(node, bounds.center()))
            .unwrap_or(bounds.center());
        let swipe = |way| {
            let kind = match way {
                Direction::Up => ActionKind::SwipeUp,
                Direction::Down => ActionKind::SwipeDown,
                Direction::Left => ActionKind::SwipeLeft,
                Direction::Right => ActionKind::SwipeRight,
            };
            Target { node: 0, bounds }.action(kind)
        };
        let actions = [
            self.tap.as_ref().map(|_| Action::Tap { at }),
            self.long_tap.as_ref().map(|_| Action::LongTap { at }),
            self.tap_at.map(|pixel| Action::Tap { at: Point::from(pixel) }),
            self.text.clone().map(|text| Action::Text { at, text }),
            self.swipe.map(swipe),
            self.press.map(|key| {
                if key == Key::Back { Action::Back } else { Action::Key { code: key as u16 } }
            }),
            self.open.clone().map(|link| Action::Open { link }),
        ];
        actions.into_iter().flatten().next().map_or(StepAction::Pass, StepAction::Act)
    }
}

pub fn check_link(link: &str, is_secret: &dyn Fn(&str) -> bool) -> Result<(), String> {
    if !link.contains(':') || link.contains(char::is_control) {
        return Err("a link must look like scheme://path".to_owned());
    }
    check_secrets(link, is_secret)
}

fn check_secrets(text: &str, is_secret: &dyn Fn(&str) -> bool) -> Result<(), String> {
    let mut names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    names.find(|name| !is_secret(name)).map_or(Ok(()), |name| {
        Err(format!("${{{name}}} is neither in [secrets] nor a column of the accounts"))
    })
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pause =
            || format!("pause {}", humantime::format_duration(self.pause.unwrap_or_default()));
        f.write_str(&self.verbs().pop().unwrap_or_else(pause))
    }
}
