//! The campaign file's `[steering]` table.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tapswarm_core::{Action, Package, Rect, Size};

use crate::{ActivityName, Script, Selector};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Steering {
    /// Explore only these activities, and leave the app's other activities at once. If the list is
    /// empty, all are allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_activities: Vec<ActivityName>,
    /// Other apps to explore when the app under test opens them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub allowed_packages: Vec<Package>,
    /// Screens to go straight to and explore from: activities, titles, or names that the campaign
    /// gives to screens.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<ActivityName>,
    /// Deep links to open occasionally, as extra entry points into the app.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// System events to inject while exploring, such as a rotation or the loss of the network.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub disturbances: BTreeSet<Disturbance>,
    /// The percentage of steps that inject a disturbance; 2 by default.
    pub disturbance_rate: Option<u8>,
    /// Fixed sequences of steps, such as a login.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub script: Vec<Script>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<Avoid>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<Input>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invariant: Vec<Invariant>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub screen: Vec<NamedScreen>,
}

/// Gives a screen a name. Reports show the name, and rules accept it wherever they accept an
/// activity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedScreen {
    pub name: String,
    /// Every screen that matches this selector gets the name.
    pub when: Selector,
}

/// Widgets or a region that tapswarm must not touch, or an activity or a package to stay out of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Avoid {
    pub widget: Option<Selector>,
    /// A region not to touch. With `widget`, the region is avoided instead of the widget, and only
    /// while the widget is on the screen.
    pub region: Option<Region>,
    /// On its own, an activity to stay out of. With `widget` or `region`, the activity in which the
    /// rule applies.
    pub activity: Option<ActivityName>,
    #[schemars(with = "Option<String>")]
    pub package: Option<Package>,
}

/// `[left, top, right, bottom]`, as fractions of the screen if no value is above 1, and otherwise
/// in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Region(pub [f64; 4]);

/// Texts to type into the fields that match `into`. Without `into`, they are for all fields that no
/// other rule matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub into: Option<Selector>,
    pub texts: Arc<[String]>,
}

/// Something that must `never` or must `always` be on the screen. A violation is reported like a
/// crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invariant {
    /// Identifies the invariant from one campaign to the next.
    pub name: String,
    /// Check the invariant only on screens that match this selector. By default, it is checked on
    /// all of the app's screens.
    pub on: Option<Selector>,
    pub never: Option<Selector>,
    pub always: Option<Selector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disturbance {
    Rotation,
    Background,
    ProcessDeath,
    NetworkOff,
}

/// A rule, by its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Script(usize),
    Avoid(usize),
    Input(usize),
    /// It matches on the screens that it holds on.
    Invariant(usize),
    AllowedActivity(usize),
    AllowedPackage(usize),
    Focus(usize),
    Link(usize),
    Screen(usize),
}

impl Region {
    pub(crate) fn on(self, display: Size) -> Rect {
        let [left, top, right, bottom] = self.0;
        let is_shares = self.0.iter().all(|&side| side <= 1.0);
        let (x, y) =
            if is_shares { (display.width.into(), display.height.into()) } else { (1.0, 1.0) };
        [(left * x).floor(), (top * y).floor(), (right * x).ceil(), (bottom * y).ceil()]
            .map(|side| side as i32)
            .into()
    }

    pub fn is_sound(self) -> bool {
        let [left, top, right, bottom] = self.0;
        0.0 <= left && left < right && 0.0 <= top && top < bottom && (right + bottom).is_finite()
    }
}

impl Disturbance {
    pub fn action(self) -> Action {
        match self {
            Self::Rotation => Action::Rotate { turns: 1 },
            Self::Background => Action::Background { kills: false },
            Self::ProcessDeath => Action::Background { kills: true },
            Self::NetworkOff => Action::Network { is_on: false },
        }
    }
}

impl Steering {
    /// Whether some of the app is off limits. A move that could land anywhere is then unsafe.
    pub fn has_fences(&self) -> bool {
        !self.avoid.is_empty() || !self.allowed_activities.is_empty()
    }

    /// A region is written for the upright screen, and covers something else once that is turned.
    pub fn avoids_regions(&self) -> bool {
        self.avoid.iter().any(|rule| rule.region.is_some())
    }

    pub fn rules(&self) -> impl Iterator<Item = Rule> + use<> {
        let lists = [
            (Rule::Script as fn(usize) -> Rule, self.script.len()),
            (Rule::Avoid, self.avoid.len()),
            (Rule::Input, self.input.len()),
            (Rule::Invariant, self.invariant.len()),
            (Rule::AllowedActivity, self.allowed_activities.len()),
            (Rule::AllowedPackage, self.allowed_packages.len()),
            (Rule::Focus, self.focus.len()),
            (Rule::Link, self.links.len()),
            (Rule::Screen, self.screen.len()),
        ];
        lists.into_iter().flat_map(|(rule, count)| (0..count).map(rule))
    }

    /// Enough to find the rule in its file.
    pub fn describe(&self, rule: Rule) -> String {
        match rule {
            Rule::Script(at) if self.script[at].optional => {
                format!("optional script {:?}", self.script[at].name)
            }
            Rule::Script(at) => format!("script {:?}", self.script[at].name),
            Rule::Avoid(at) => {
                let Avoid { widget, region, activity, package } = &self.avoid[at];
                let parts = [
                    widget.as_ref().map(Selector::to_string),
                    region.map(|region| format!("region {:?}", region.0)),
                    activity.as_ref().map(|name| format!("activity {name}")),
                    package.as_ref().map(|name| format!("package {name}")),
                ];
                format!(
                    "avoid {} ({})",
                    at + 1,
                    Vec::from_iter(parts.into_iter().flatten()).join(", ")
                )
            }
            Rule::Input(at) => {
                let field = self.input[at]
                    .into
                    .as_ref()
                    .map_or("any field".to_owned(), Selector::to_string);
                format!("input {} ({field})", at + 1)
            }
            Rule::Invariant(at) => format!("invariant {:?}", self.invariant[at].name),
            Rule::AllowedActivity(at) => {
                format!("allowed activity {}", self.allowed_activities[at])
            }
            Rule::AllowedPackage(at) => format!("allowed package {}", self.allowed_packages[at]),
            Rule::Focus(at) => format!("focus {}", self.focus[at]),
            Rule::Screen(at) => format!("screen {:?}", self.screen[at].name),
            Rule::Link(at) => format!("link {}", self.links[at]),
        }
    }
}
