//! Refuses rules that are incomplete, ambiguous or could never match.

use tapswarm_core::Package;

use crate::{Avoid, Invariant, Region, Rule, Script, Selector, Steering, check_link};

const MAX_RULES: usize = 10_000;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct SteeringError(String);

impl Steering {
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
            it.iter().try_for_each(|selector| selector.check(needs_widget))
        };
        match rule {
            Rule::Script(at) => {
                let Script { name, when, steps, .. } = &self.script[at];
                require(
                    self.script[..at].iter().all(|other| other.name != *name),
                    "another has the same name",
                )?;
                require(!steps.is_empty(), "it has no steps")?;
                selector(when, false)?;
                (1..).zip(steps).try_for_each(|(number, step)| {
                    step.check(is_secret).map_err(|flaw| format!("step {number}: {flaw}"))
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
                    self.invariant[..at].iter().all(|other| other.name != *name),
                    "another has the same name",
                )?;
                require(never.is_some() != always.is_some(), "give either `never` or `always`")?;
                [on, never, always].into_iter().try_for_each(|given| selector(given, false))
            }
            Rule::Link(at) => check_link(&self.links[at], is_secret),
            Rule::AllowedActivity(_) | Rule::AllowedPackage(_) | Rule::Focus(_) => Ok(()),
        }
    }
}
