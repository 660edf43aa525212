//! The campaign file's `[steering]` table.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tapswarm_core::{Action, Package, Rect, Size};

use crate::{ActivityName, Script, Selector};

const MAX_RULES: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Steering {
    /// If any are given, the app's other activities are left at once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_activities: Vec<ActivityName>,
    /// Other apps that are explored when this one opens them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub allowed_packages: Vec<Package>,
    /// Activities to spend more steps in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<ActivityName>,
    /// Deep links, opened now and then as further ways in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub disturbances: BTreeSet<Disturbance>,
    /// The percentage of steps that disturb the app; 2 by default.
    pub disturbance_rate: Option<u8>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub script: Vec<Script>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<Avoid>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<Input>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invariant: Vec<Invariant>,
}

/// Widgets or a region that nothing may touch, or an activity or a package to stay out of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Avoid {
    pub widget: Option<Selector>,
    /// With `widget`, this is avoided in its place, while it shows.
    pub region: Option<Region>,
    /// Alone, the whole activity. Otherwise, where the rule holds.
    pub activity: Option<ActivityName>,
    #[schemars(with = "Option<String>")]
    pub package: Option<Package>,
}

/// `[left, top, right, bottom]`: shares of the screen if none is above 1, and otherwise pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Region(pub [f64; 4]);

/// What to type into some fields, or into all others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub into: Option<Selector>,
    pub texts: Arc<[String]>,
}

/// A breach is reported like a crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invariant {
    /// Identifies it from one campaign to the next.
    pub name: String,
    /// The screens that it holds on; all of the app's by default.
    pub on: Option<Selector>,
    pub never: Option<Selector>,
    pub always: Option<Selector>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct SteeringError(String);

impl Region {
    pub(crate) fn on(self, display: Size) -> Rect {
        let [left, top, right, bottom] = self.0;
        let is_shares = self.0.iter().all(|&it| it <= 1.0);
        let (x, y) =
            if is_shares { (display.width.into(), display.height.into()) } else { (1.0, 1.0) };
        [(left * x).floor(), (top * y).floor(), (right * x).ceil(), (bottom * y).ceil()]
            .map(|it| it as i32)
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
        ];
        lists.into_iter().flat_map(|(rule, count)| (0..count).map(rule))
    }

    /// Enough to find the rule in its file.
    pub fn describe(&self, rule: Rule) -> String {
        match rule {
            Rule::Script(at) => format!("script {:?}", self.script[at].name),
            Rule::Avoid(at) => {
                let Avoid { widget, region, activity, package } = &self.avoid[at];
                let parts = [
                    widget.as_ref().map(Selector::to_string),
                    region.map(|it| format!("region {:?}", it.0)),
                    activity.as_ref().map(|it| format!("activity {it}")),
                    package.as_ref().map(|it| format!("package {it}")),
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
            Rule::Link(at) => format!("link {}", self.links[at]),
        }
    }

    /// `is_secret` tells which names `${name}` can have.
    pub fn validate(
        &self,
        app: Option<&Package>,
        is_secret: &dyn Fn(&str) -> bool,
    ) -> Result<(), SteeringError> {
        if self.rules().count() > MAX_RULES {
            return Err(SteeringError(format!("steering can have at most {MAX_RULES} rules")));
        }
        if self.disturbance_rate > Some(50) {
            return Err(SteeringError("disturbance_rate is a percentage, up to 50".to_owned()));
        }
        self.rules().try_for_each(|rule| {
            let flaw = |flaw| SteeringError(format!("{}: {flaw}", self.describe(rule)));
            self.check(rule, app, is_secret).map_err(flaw)
        })
    }

    fn check(
        &self,
        rule: Rule,
        app: Option<&Package>,
        is_secret: &dyn Fn(&str) -> bool,
    ) -> Result<(), String> {
        let require = |holds: bool, flaw: &str| if holds { Ok(()) } else { Err(flaw.to_owned()) };
        let selector = |it: &Option<Selector>, needs_widget| {
            it.iter().try_for_each(|it| it.check(needs_widget))
        };
        let secrets = |text: &String| {
            let mut names =
                text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            let unknown = names.find(|name| !is_secret(name));
            unknown.map_or(Ok(()), |name| {
                Err(format!("${{{name}}} is neither in [secrets] nor a column of the accounts"))
            })
        };
        let link = |link: &String| {
            require(
                link.contains(':') && !link.contains(char::is_control),
                "a link looks like scheme://path",
            )?;
            secrets(link)
        };
        match rule {
            Rule::Script(at) => {
                let Script { name, when, steps, .. } = &self.script[at];
                require(
                    self.script[..at].iter().all(|it| it.name != *name),
                    "another has the same name",
                )?;
                require(!steps.is_empty(), "it has no steps")?;
                selector(when, false)?;
                (1..).zip(steps).try_for_each(|(number, step)| {
                    let texts = step
                        .text
                        .iter()
                        .try_for_each(secrets)
                        .and(step.open.iter().try_for_each(link));
                    step.check().and(texts).map_err(|flaw| format!("step {number}: {flaw}"))
                })
            }
            Rule::Avoid(at) => {
                let Avoid { widget, region, activity, package } = &self.avoid[at];
                let is_in_app = widget.is_some() || region.is_some() || activity.is_some();
                require(
                    is_in_app != package.is_some(),
                    "give a widget, a region or an activity, or else a package",
                )?;
                require(package.is_none() || package.as_ref() != app, "that is the app itself")?;
                require(
                    region.is_none_or(Region::is_sound),
                    "a region is [left, top, right, bottom]",
                )?;
                selector(widget, true)
            }
            Rule::Input(at) => {
                require(!self.input[at].texts.is_empty(), "it has no texts")?;
                selector(&self.input[at].into, true)
            }
            Rule::Invariant(at) => {
                let Invariant { name, on, never, always } = &self.invariant[at];
                require(
                    self.invariant[..at].iter().all(|it| it.name != *name),
                    "another has the same name",
                )?;
                require(never.is_some() != always.is_some(), "give either `never` or `always`")?;
                [on, never, always].into_iter().try_for_each(|it| selector(it, false))
            }
            Rule::Link(at) => link(&self.links[at]),
            Rule::AllowedActivity(_) | Rule::AllowedPackage(_) | Rule::Focus(_) => Ok(()),
        }
    }
}
