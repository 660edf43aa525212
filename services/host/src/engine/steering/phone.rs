//! Puts steering between a phone and whoever drives it.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::trace::{IncidentKind, Record, RulesRecord};
use tapswarm_core::{
    Action, ClassHits, Component, ExecutionData, PhoneInfo, Point, Signature, SimulatorScore,
};
use tapswarm_phone::{
    App, Health, LoggedCrash, News, Observation, Phone, PhoneError, Preparation, Prepared,
    Screenshot,
};
use tapswarm_steering::{Exclusion, Judgement, Rule, Scene};
use tokio::time::Instant;

use super::routine::Standing;
use super::{Helm, Pilot};
use crate::engine::code_meter::coverage_record;
use crate::engine::discreet::Discreet;
use crate::engine::recovery::LOOK_AGAIN_AFTER;

/// How long a screen gets to load what an invariant requires.
const LOADING_TIME: Duration = Duration::from_secs(5);
const COVERAGE_EVERY: Duration = Duration::from_secs(30);
/// Launches in a row that open an avoided activity before the phone gives up.
const AVOIDED_LAUNCHES: u32 = 4;
/// Listed among the rules, so that the report tells if it never came.
const COVERAGE_RULE: &str = "coverage (the app handed over no execution data)";

pub struct Steered<'a> {
    pub(super) phone: Discreet<'a>,
    pub(super) pilot: &'a Pilot,
    pub(super) helm: &'a Helm,
    pub(super) standings: Vec<Standing>,
    matched: BTreeSet<Rule>,
    /// The invariants that the last screen broke. A breach counts once while it lasts.
    broken: BTreeSet<Signature>,
    news: News,
    last_seen: Option<Observation>,
    /// The last action, if it was a tap, with the screen that it was on.
    last_tap: Option<(Observation, Point)>,
    has_just_launched: bool,
    avoided_launches: u32,
    /// Where launches have led. These are allowed even if a list forgets them.
    entrances: Vec<Component>,
    /// What ends the rotation and the outage that are on.
    remedies: [Option<Action>; 2],
    collects_coverage: bool,
    /// Absent until the app has handed over any.
    probes: Option<ExecutionData>,
    /// Absent before the first launch.
    next_coverage: Option<Instant>,
}

impl<'a> Steered<'a> {
    pub fn new(phone: &'a mut dyn Phone, pilot: &'a Pilot, helm: &'a Helm) -> Self {
        let steering = &pilot.kit.steering;
        let mut declared: Vec<_> = steering.rules().map(|rule| steering.describe(rule)).collect();
        // On a JVM phone the step loop takes every hit, asked or not.
        let collects_coverage = pilot.kit.collects_coverage && !phone.info().is_jvm;
        declared.extend(collects_coverage.then(|| COVERAGE_RULE.to_owned()));
        if !declared.is_empty() {
            helm.note(Record::Rules(RulesRecord { declared, matched: Vec::new() }), None);
        }
        Self {
            phone: Discreet::new(phone, &helm.vault),
            pilot,
            helm,
            standings: vec![Standing::default(); steering.script.len()],
            matched: BTreeSet::new(),
            broken: BTreeSet::new(),
            news: News::default(),
            last_seen: None,
            last_tap: None,
            has_just_launched: false,
            avoided_launches: 0,
            entrances: Vec::new(),
            remedies: [None, None],
            collects_coverage,
            probes: None,
            next_coverage: None,
        }
    }

    /// Nothing if the screen cannot be read.
    pub(super) fn in_scene<T>(
        &self,
        seen: &Observation,
        look: impl FnOnce(&Scene<'_>) -> T,
    ) -> Option<T> {
        let mut screen = seen.screen().ok().filter(|it| it.front_package().is_some())?;
        screen.prefer(seen.activity.as_ref().map_or(self.pilot.package.as_str(), |it| &it.package));
        Some(look(&Scene::new(&screen, seen.activity.as_ref())))
    }

    pub(super) fn note_matches(&mut self, rules: impl IntoIterator<Item = Rule>) {
        let new = rules.into_iter().filter(|&rule| self.matched.insert(rule));
        let matched: Vec<_> = new.map(|rule| self.pilot.kit.steering.describe(rule)).collect();
        if !matched.is_empty() {
            self.helm.note(Record::Rules(RulesRecord { declared: Vec::new(), matched }), None);
        }
    }

    /// The data is in the app's memory, so this precedes whatever ends its process.
    pub(in crate::engine) async fn collect_coverage(&mut self) {
        let Some(next) = self.next_coverage.as_mut().filter(|_| self.collects_coverage) else {
            return;
        };
        *next = Instant::now() + COVERAGE_EVERY;
        let data = self.phone.coverage().await.unwrap_or_else(|error| {
            self.news.incidents.push((IncidentKind::ActionFailed, error.to_string()));
            Vec::new()
        });
        if self.probes.is_none() && !data.is_empty() {
            let matched = vec![COVERAGE_RULE.to_owned()];
            self.helm.note(Record::Rules(RulesRecord { declared: Vec::new(), matched }), None);
            self.probes = Some(ExecutionData::default());
        }
        let Some(probes) = &mut self.probes else { return };
        let fresh: Vec<_> = ClassHits::read(&data).filter(|hits| probes.add(hits)).collect();
        if let Some(record) = coverage_record(&fresh) {
            self.helm.note(record, None);
        }
    }

    fn judge(&self, seen: &Observation) -> Result<Option<Judgement>, PhoneError> {
        let Pilot { kit, package, shunned, .. } = self.pilot;
        let judged = self.in_scene(seen, |scene| {
            let judgement = kit.steering.judge(scene, package, &shunned.read());
            if scene.is_too_costly() {
                Err(PhoneError::Refused(Scene::TOO_COSTLY.to_owned()))
            } else {
                Ok(judgement)
            }
        });
        judged.transpose()
    }

    fn is_off_limits(
        &mut self,
        exclusion: Option<Exclusion>,
        seen: &Observation,
    ) -> Result<bool, PhoneError> {
        let is_entrance = std::mem::take(&mut self.has_just_launched);
        let is_off_limits = match (exclusion, &seen.activity) {
            (Some(Exclusion::Avoided(rule)), _) => {
                self.avoided_launches += u32::from(is_entrance);
                if self.avoided_launches >= AVOIDED_LAUNCHES {
                    let rule = self.pilot.kit.steering.describe(rule);
                    return Err(PhoneError::Refused(format!(
                        "the app starts where it must not be: {rule}"
                    )));
                }
                true
            }
            (Some(Exclusion::NotAllowed), Some(activity)) if !self.entrances.contains(activity) => {
                self.entrances.extend(is_entrance.then(|| activity.clone()));
                !is_entrance
            }
            _ => false,
        };
        if !is_off_limits && is_entrance {
            self.avoided_launches = 0;
        }
        if let Some((before, point)) = self.last_tap.take_if(|_| is_off_limits) {
            let widget = self.in_scene(&before, |scene| scene.widget_at(point)).flatten();
            self.pilot.shunned.write().extend(widget);
        }
        Ok(is_off_limits)
    }

    /// A launch is a clean start, as a replay's is.
    async fn before_launch(&mut self) -> Result<(), PhoneError> {
        self.collect_coverage().await;
        for remedy in &mut self.remedies {
            if let Some(action) = remedy {
                self.phone.perform(action).await?;
            }
            *remedy = None;
        }
        for (standing, script) in self.standings.iter_mut().zip(&self.pilot.kit.steering.script) {
            (standing.runs, standing.is_spent) = (0, standing.is_spent && script.when.is_none());
        }
        self.broken.clear();
        self.next_coverage.get_or_insert_with(|| Instant::now() + COVERAGE_EVERY);
        Ok(())
    }
}

#[async_trait]
impl Phone for Steered<'_> {
    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        if self.next_coverage.is_some_and(|due| Instant::now() >= due) {
            self.collect_coverage().await;
        }
        let loaded = self.clock() + LOADING_TIME;
        loop {
            let seen = self.phone.observe().await?;
            if self.pilot.kit.steering.rules().next().is_none() {
                return Ok(seen);
            }
            let mut seen = self.run_due_scripts(seen).await?;
            let Some(Judgement { ruling, exclusion, breaches, matched }) = self.judge(&seen)?
            else {
                return Ok(seen);
            };
            let new = || breaches.iter().filter(|it| !self.broken.contains(&it.crash.signature));
            if new().next().is_some() && new().all(|it| it.may_heal) && self.clock() < loaded {
                self.settle(LOOK_AGAIN_AFTER).await;
                continue;
            }
            let logged =
                new().map(|it| LoggedCrash { crash: it.crash.clone(), log: String::new() });
            self.news.crashes.extend(logged.collect::<Vec<_>>());
            self.broken = breaches.iter().map(|it| it.crash.signature).collect();
            self.note_matches(matched);
            seen.ruling = ruling;
            seen.ruling.is_off_limits = self.is_off_limits(exclusion, &seen)?;
            return Ok(self.last_seen.insert(seen).clone());
        }
    }

    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        (self.last_tap, self.has_just_launched) = (None, *action == Action::Launch);
        match action {
            Action::Launch => self.before_launch().await?,
            Action::Background { kills: true } => self.collect_coverage().await,
            Action::Tap { at } | Action::LongTap { at } => {
                self.last_tap = self.last_seen.take().zip(Some(*at))
            }
            Action::Rotate { turns } => {
                self.remedies[0] = (*turns != 0).then_some(Action::Rotate { turns: 0 })
            }
            Action::Network { is_on } => {
                self.remedies[1] = (!is_on).then_some(Action::Network { is_on: true })
            }
            _ => {}
        }
        self.phone.perform(action).await?;
        if let Action::Open { link } = action {
            self.note_matches(
                self.pilot.kit.steering.links.iter().position(|it| it == link).map(Rule::Link),
            );
        }
        Ok(())
    }

    async fn news(&mut self, thorough: bool) -> News {
        let mut news = self.phone.news(thorough).await;
        if let Some(mapping) = &self.pilot.mapping {
            news.crashes
                .iter_mut()
                .for_each(|logged| logged.crash = mapping.retrace(logged.crash.clone()));
        }
        news.crashes.append(&mut self.news.crashes);
        news.incidents.append(&mut self.news.incidents);
        news
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        self.collect_coverage().await;
        self.standings.iter_mut().for_each(|standing| standing.is_spent = false);
        self.phone.reset().await
    }

    fn info(&self) -> &PhoneInfo {
        self.phone.info()
    }

    async fn health(&mut self) -> Result<Health, PhoneError> {
        self.phone.health().await
    }

    async fn prepare(&mut self, app: &App, how: &Preparation) -> Result<Prepared, PhoneError> {
        self.phone.prepare(app, how).await
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        self.phone.screenshot().await
    }

    async fn settle(&mut self, pause: Duration) {
        self.phone.settle(pause).await;
    }

    fn clock(&self) -> Instant {
        self.phone.clock()
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        self.phone.coverage().await
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        self.phone.unlock().await
    }

    async fn reconnect(&mut self, patience: Duration) -> Result<(), PhoneError> {
        self.phone.reconnect(patience).await
    }

    async fn score(&mut self) -> SimulatorScore {
        self.phone.score().await
    }

    async fn release(&mut self, clean: bool) -> Result<(), PhoneError> {
        self.phone.release(clean).await
    }
}
