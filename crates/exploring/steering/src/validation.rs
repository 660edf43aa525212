//! Refuses rules that are incomplete, ambiguous or could never match.

use tapswarm_core::Package;

use crate::activity::is_screen_name;
use crate::{
    ActivityName, Avoid, Invariant, NamedScreen, Region, Rule, Script, Selector, Steering, Step,
    check_link,
};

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
            return Err(SteeringError(
                "disturbance_rate must be a percentage of at most 50".to_owned(),
            ));
        }
        self.activity_names().try_for_each(|name| self.check_name(name)).map_err(SteeringError)?;
        self.rules().try_for_each(|rule| {
            let flaw = |flaw| SteeringError(format!("{}: {flaw}", self.describe(rule)));
            self.check(rule, app, is_secret).map_err(flaw)
        })
    }

    pub fn check_name(&self, name: &ActivityName) -> Result<(), String> {
        if !name.needs_a_screen() || self.is_screen(name) {
            return Ok(());
        }
        Err(format!(
            "\"{name}\" is not an activity's name, such as com.app.Cart or .Cart, and no \
             [[steering.screen]] has that name"
        ))
    }

    pub fn allows_by_screen(&self) -> bool {
        self.allowed_activities.iter().any(|name| self.is_screen(name))
    }

    fn is_screen(&self, name: &ActivityName) -> bool {
        self.screen.iter().any(|named| name.is(&named.name))
    }

    /// Names that fit neither one of the app's `activities` nor a screen that the campaign names.
    pub fn unknown_activities(&self, activities: &[String]) -> Vec<&ActivityName> {
        let is_known = |name: &&ActivityName| {
            self.is_screen(name) || activities.iter().any(|class| name.matches(class))
        };
        self.activity_names().filter(|name| !is_known(name)).collect()
    }

    fn activity_names(&self) -> impl Iterator<Item = &ActivityName> {
        let of_scripts = self.script.iter().flat_map(|script| {
            script.when.iter().chain(script.steps.iter().flat_map(Step::selectors))
        });
        let of_invariants =
            self.invariant.iter().flat_map(|rule| [&rule.on, &rule.never, &rule.always]).flatten();
        let of_avoided = self.avoid.iter().filter_map(|avoid| avoid.widget.as_ref());
        let of_inputs = self.input.iter().filter_map(|input| input.into.as_ref());
        let selectors = of_scripts
            .chain(of_invariants)
            .chain(of_avoided)
            .chain(of_inputs)
            .chain(self.screen.iter().map(|named| &named.when));
        let avoided = self.avoid.iter().filter_map(|avoid| avoid.activity.as_ref());
        selectors
            .filter_map(|selector| selector.activity.as_ref())
            .chain(avoided)
            // A focus can also be a title, which only the running app can tell.
            .chain(self.focus.iter().filter(|name| name.to_string().contains('.')))
            .chain(&self.allowed_activities)
    }

    fn check(
        &self,
        rule: Rule,
        app: Option<&Package>,
        is_secret: &dyn Fn(&str) -> bool,
    ) -> Result<(), String> {
        let require = |holds: bool, flaw: &str| if holds { Ok(()) } else { Err(flaw.to_owned()) };
        let selector = |given: &Option<Selector>, needs_widget| {
            given.iter().try_for_each(|selector| selector.check(needs_widget))
        };
        match rule {
            Rule::Script(at) => {
                let Script { name, when, steps, .. } = &self.script[at];
                require(
                    self.script[..at].iter().all(|other| other.name != *name),
                    "another one has the same name",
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
                require(
                    package.is_none() || package.as_ref() != app,
                    "the app under test cannot be avoided",
                )?;
                require(
                    region.is_none_or(Region::is_sound),
                    "a region must be [left, top, right, bottom], with 0 <= left < right and 0 \
                     <= top < bottom",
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
                    "another one has the same name",
                )?;
                require(never.is_some() != always.is_some(), "give either `never` or `always`")?;
                [on, never, always].into_iter().try_for_each(|given| selector(given, false))
            }
            Rule::Screen(at) => {
                let NamedScreen { name, when } = &self.screen[at];
                require(
                    is_screen_name(name),
                    "a name cannot be empty, or contain `.`, `/` or `*`",
                )?;
                let builds_on_name = when
                    .activity
                    .as_ref()
                    .is_some_and(|activity| !activity.is(name) && self.is_screen(activity));
                require(
                    !builds_on_name,
                    "its `activity` must be an activity, and not another screen",
                )?;
                when.check(false)
            }
            Rule::Link(at) => check_link(&self.links[at], is_secret),
            Rule::AllowedActivity(_) | Rule::AllowedPackage(_) | Rule::Focus(_) => Ok(()),
        }
    }
}
