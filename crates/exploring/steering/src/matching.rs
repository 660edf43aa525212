//! Applies the rules to one screen.

use std::collections::BTreeSet;

use tapswarm_core::{Crash, CrashKind, Hasher, Package, Restrictions, Signature};

use crate::{ActivityName, Avoid, Invariant, Rule, RuleScreen, Steering};

/// Why a screen is to be left at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Avoided(Rule),
    NotAllowed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    pub crash: Crash,
    /// Something is missing, and may yet load.
    pub may_heal: bool,
    /// What must never show is the screen's title, as on an error page, which could be any screen's.
    pub is_whole_page: bool,
}

#[derive(Debug, Default)]
pub struct RuleMatches {
    /// Whether the screen is off limits is left to the caller, who knows how it was reached.
    pub restrictions: Restrictions,
    pub exclusion: Option<Exclusion>,
    pub violations: Vec<Violation>,
    pub matched: Vec<Rule>,
}

impl RuleMatches {
    fn note<T>(&mut self, rule: fn(usize) -> Rule, list: &[T], fits: impl Fn(&T) -> bool) -> bool {
        let before = self.matched.len();
        self.matched.extend((0..list.len()).filter(|&at| fits(&list[at])).map(rule));
        self.matched.len() > before
    }
}

impl Steering {
    /// `shunned` holds the keys of widgets that have led off limits.
    pub fn judge(
        &self,
        scene: &RuleScreen<'_>,
        app: &Package,
        shunned: &BTreeSet<u64>,
    ) -> RuleMatches {
        let (mut found, screen) = (RuleMatches::default(), scene.screen);
        let is_front = |package: &Package| screen.front_package() == Some(package.as_str());
        let is_known = is_front(app) && !scene.activity.is_empty();
        found.note(Rule::Screen, &self.screen, |named| scene.names.contains(&&*named.name));
        found.restrictions.name = scene.names.first().map(|&name| name.to_owned());
        found.restrictions.is_guest =
            found.note(Rule::AllowedPackage, &self.allowed_packages, is_front);
        found.restrictions.is_focus = found.note(Rule::Focus, &self.focus, |name| {
            scene.is_in(name) || screen.title().is_some_and(|title| name.is(&title))
        });
        let is_allowed =
            found.note(Rule::AllowedActivity, &self.allowed_activities, |name| scene.is_in(name));
        if is_known && !is_allowed && !self.allowed_activities.is_empty() {
            found.exclusion = Some(Exclusion::NotAllowed);
        }
        for (at, Avoid { widget, region, activity, package }) in self.avoid.iter().enumerate() {
            let is_here = activity.as_ref().is_none_or(|name| scene.is_in(name));
            let widgets = widget.as_ref().filter(|_| is_here).map(|selector| selector.find(scene));
            if !is_here
                || widgets.as_ref().is_some_and(Vec::is_empty)
                || !package.as_ref().is_none_or(is_front)
            {
                continue;
            }
            found.matched.push(Rule::Avoid(at));
            match (region, widgets) {
                (Some(region), _) => found.restrictions.barred.push(region.on(screen.size())),
                (None, Some(widgets)) => found
                    .restrictions
                    .barred
                    .extend(widgets.into_iter().map(|node| scene.trigger_area(node))),
                (None, None) => found.exclusion = Some(Exclusion::Avoided(Rule::Avoid(at))),
            }
        }
        if !shunned.is_empty() {
            let known = scene.keyed_widgets().filter(|(key, _)| shunned.contains(key));
            found.restrictions.barred.extend(known.map(|(_, bounds)| bounds));
        }
        self.offer_texts(scene, &mut found);
        if is_front(app) {
            for (at, invariant) in self.invariant.iter().enumerate() {
                if invariant.on.as_ref().is_none_or(|on| on.holds(scene)) {
                    found.matched.push(Rule::Invariant(at));
                    found.violations.extend(invariant.violation(scene, app));
                }
            }
        }
        found
    }

    /// Whether a screen is off limits, as far as its activity and the campaign's name for it tell.
    pub fn excludes(&self, activity: &str, screen_name: Option<&str>) -> bool {
        let fits = |name: &ActivityName| {
            name.matches(activity) || screen_name.is_some_and(|own| name.is(own))
        };
        let is_whole = |avoid: &&Avoid| avoid.widget.is_none() && avoid.region.is_none();
        self.avoid.iter().filter(is_whole).any(|avoid| avoid.activity.as_ref().is_some_and(fits))
            || !(self.allowed_activities.is_empty() || self.allowed_activities.iter().any(fits))
    }

    /// Rules that name a field come before those for any field.
    fn offer_texts(&self, scene: &RuleScreen<'_>, found: &mut RuleMatches) {
        let mut inputs: Vec<_> = self.input.iter().enumerate().collect();
        inputs.sort_by_key(|(_, input)| input.into.is_none());
        for (at, input) in inputs {
            let fields: Vec<_> = match &input.into {
                Some(into) => {
                    into.find(scene).into_iter().map(|node| scene.field_around(node)).collect()
                }
                None => vec![scene.screen.size().rect()],
            };
            found.matched.extend(fields.first().map(|_| Rule::Input(at)));
            found
                .restrictions
                .texts
                .extend(fields.into_iter().map(|field| (field, input.texts.clone())));
        }
    }
}

impl Invariant {
    fn violation(&self, scene: &RuleScreen<'_>, app: &Package) -> Option<Violation> {
        let (stored, mut is_whole_page) = (scene.stored().screen, false);
        let message = match (&self.never, &self.always) {
            (Some(never), _) if never.holds(scene) => {
                let nodes = never.find(scene);
                let is_title = |&node: &usize| {
                    stored
                        .label(node)
                        .zip(stored.title())
                        .is_some_and(|(label, title)| label.name().starts_with(&title))
                };
                is_whole_page = nodes.iter().any(is_title);
                let shown = nodes.first().map(|&node| stored.describe(node));
                format!("{} shows", shown.unwrap_or_else(|| never.to_string()))
            }
            (_, Some(always)) if !always.holds(scene) => format!("nothing matches {always}"),
            _ => return None,
        };
        let crash = Crash {
            kind: CrashKind::Invariant,
            package: app.to_string(),
            error: self.name.clone(),
            signature: Signature(
                Hasher::new("invariant").text(app.as_str()).text(&self.name).finish(),
            ),
            former_signature: None,
            location: Some(scene.activity.to_owned()).filter(|name| !name.is_empty()),
            stack: format!("The invariant {:?} is broken: {message}.", self.name),
            message,
        };
        Some(Violation { crash, may_heal: self.always.is_some(), is_whole_page })
    }
}
