//! The app on one phone, under a campaign's steering. Strategies, replays and testers all drive it
//! through these stages, so all find it logged in, and are told what not to touch.

use std::io;
use std::sync::Arc;

use tapswarm_core::{Action, Crash, Display, PhoneInfo, Screen};
use tapswarm_phone::{LoggedCrash, News, Phone, PhoneError, Prepared, Screenshot};
use tapswarm_protocol::Secrets;
use tapswarm_steering::Rule;

use super::coverage::CoverageCollector;
use super::detectors::{Deaths, LostInput, TouchTargets};
use super::device::{Device, RawDump};
use super::entered::EnteredActivities;
use super::readiness::{Readiness, close_keyboard};
use super::rules::{Judged, RuleChecker};
use super::scripts::ScriptRunner;
use super::snapshot::RedactedDump;
use super::steering_log::SteeringLog;
use super::trail::Trail;
use super::{CampaignRules, Redactor, Situation, Snapshot};
use crate::recovery::LOOK_AGAIN_AFTER;
use crate::trace::TraceWriter;

pub struct AppUnderTest<'a> {
    pub(crate) campaign: &'a CampaignRules,
    device: Device<'a>,
    home_package: Option<String>,
    readiness: Readiness,
    scripts: ScriptRunner<'a>,
    rules: RuleChecker<'a>,
    trail: Trail,
    deaths: Deaths,
    lost_input: LostInput,
    touch_targets: TouchTargets,
    coverage: CoverageCollector,
    log: SteeringLog<'a>,
    is_rotated: bool,
    is_offline: bool,
}

impl<'a> AppUnderTest<'a> {
    pub fn new(
        phone: &'a mut dyn Phone,
        prepared: &Prepared,
        campaign: &'a CampaignRules,
        secrets: &Secrets,
    ) -> Self {
        let display = Arc::new(Display {
            size: phone.info().display,
            keyboard: prepared.keyboard_package.clone(),
        });
        // On a JVM phone every step takes the hits, asked or not.
        let collects_coverage = campaign.file.collects_coverage && !phone.info().is_jvm;
        Self {
            campaign,
            device: Device {
                phone,
                redactor: Redactor::new(secrets),
                app: &campaign.package,
                display,
                early_picture: None,
                showed_secret: false,
                entered: EnteredActivities::default(),
            },
            home_package: prepared.home_package.clone(),
            readiness: Readiness::default(),
            scripts: ScriptRunner::new(campaign),
            rules: RuleChecker::new(campaign),
            trail: Trail::default(),
            deaths: Deaths::default(),
            lost_input: LostInput::default(),
            touch_targets: TouchTargets::new(prepared.density),
            coverage: CoverageCollector::new(collects_coverage),
            log: SteeringLog::new(&campaign.file.steering, collects_coverage),
            is_rotated: false,
            is_offline: false,
        }
    }

    /// For calls that involve neither steering nor secrets.
    pub(crate) fn phone(&mut self) -> &mut dyn Phone {
        self.device.phone
    }

    pub(crate) fn info(&self) -> &PhoneInfo {
        self.device.phone.info()
    }

    pub(crate) fn redactor(&mut self) -> &mut Redactor {
        &mut self.device.redactor
    }

    /// A step's first six stages at once, for replays.
    pub(crate) async fn look(&mut self, keeps_keyboard: bool) -> Result<Arc<Snapshot>, PhoneError> {
        let observation = self.observe(false).await?;
        let snapshot = Snapshot::parse(self.redact(observation));
        let snapshot = self.await_readiness(snapshot, keeps_keyboard).await?;
        let snapshot = self.run_scripts(snapshot).await?;
        self.apply_rules(snapshot).await
    }

    /// The same for testers, who wait for the app and close its keyboard by themselves.
    pub(crate) async fn glance(&mut self) -> Result<Arc<Snapshot>, PhoneError> {
        let observation = self.observe(false).await?;
        let snapshot = Snapshot::parse(self.redact(observation));
        let snapshot = self.run_scripts(snapshot).await?;
        self.apply_rules(snapshot).await
    }

    pub(crate) async fn observe(&mut self, with_picture: bool) -> Result<RawDump, PhoneError> {
        if self.coverage.is_due() {
            self.collect_coverage().await;
        }
        self.device.observe(with_picture).await
    }

    pub(crate) fn redact(&mut self, dump: RawDump) -> RedactedDump<'a> {
        self.device.redact(dump)
    }

    /// Returns the screen once it has loaded, and the soft keyboard is closed.
    pub(crate) async fn await_readiness(
        &mut self,
        snapshot: Snapshot,
        keeps_keyboard: bool,
    ) -> Result<Snapshot, PhoneError> {
        let snapshot = self.readiness.await_loading(&mut self.device, snapshot).await?;
        if keeps_keyboard {
            return Ok(snapshot);
        }
        Ok(close_keyboard(&mut self.device, &snapshot).await?.unwrap_or(snapshot))
    }

    /// Runs the scripts that are due, such as a login, and returns the screen after them.
    pub(crate) async fn run_scripts(
        &mut self,
        mut snapshot: Snapshot,
    ) -> Result<Snapshot, PhoneError> {
        let asked_at = snapshot.asked_at;
        let home = self.home_package.as_deref();
        if self.scripts.run_due(&mut self.device, &mut self.log, &mut snapshot, home).await? {
            snapshot = self.await_readiness(snapshot, false).await?;
        }
        snapshot.asked_at = asked_at;
        Ok(snapshot)
    }

    /// Marks what must not be touched, and checks the invariants. It waits for a screen that may
    /// still be loading what an invariant requires.
    pub(crate) async fn apply_rules(
        &mut self,
        mut snapshot: Snapshot,
    ) -> Result<Arc<Snapshot>, PhoneError> {
        let asked_at = snapshot.asked_at;
        loop {
            let waited = self.device.phone.clock() - asked_at;
            match self.rules.judge(snapshot, waited, &mut self.trail, &mut self.log)? {
                Judged::Ready(snapshot) => {
                    self.detect(&snapshot);
                    return Ok(snapshot);
                }
                Judged::Loading => self.device.phone.settle(LOOK_AGAIN_AFTER).await,
            }
            let next = self.device.snapshot().await?;
            snapshot = self.run_scripts(next).await?;
        }
    }

    fn detect(&mut self, seen: &Arc<Snapshot>) {
        self.trail.last_seen = Some(seen.clone());
        let is_own = |screen: &&Screen<'_>| {
            screen.front_package() == Some(self.campaign.package.as_str())
                && !screen.restrictions().is_off_limits
        };
        let Some(screen) = seen.screen().ok().filter(is_own) else { return };
        let activity = seen.activity().map_or("", |resumed| &resumed.class);
        let found =
            [self.lost_input.look(screen, activity), self.touch_targets.look(screen, activity)];
        found.into_iter().flatten().for_each(|finding| self.tell(finding));
    }

    fn tell(&mut self, finding: Crash) {
        let crash = Crash { package: self.campaign.package.to_string(), ..finding };
        self.log.news.crashes.push(LoggedCrash { crash, log: String::new() });
    }

    pub(crate) fn has_run_a_script(&self) -> bool {
        self.log.has_run_a_script()
    }

    /// Whether it applied to the last screen. `error` is its name as it is stored.
    pub(crate) fn has_checked_invariant(&self, error: &str) -> bool {
        let invariants = self.campaign.file.steering.invariant.iter().enumerate();
        let checked = invariants.filter(|&(at, _)| self.rules.has_matched(Rule::Invariant(at)));
        let mut names = checked.map(|(_, rule)| &rule.name);
        names.any(|name| name == error || self.device.redactor.hide(name) == error)
    }

    pub(crate) fn situation<'s>(&self, snapshot: &'s Snapshot) -> Situation<'s> {
        Situation::of(snapshot, &self.campaign.package, self.home_package.as_deref())
    }

    pub(crate) async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        self.rules.notice(action);
        self.readiness.notice(action);
        self.deaths.notice(action);
        self.lost_input
            .notice(action, self.trail.last_seen.as_ref().and_then(|seen| seen.screen().ok()));
        self.trail.notice(action);
        match action {
            Action::Launch => self.before_launch().await?,
            Action::Background { kills: true } => {
                self.collect_coverage().await;
                // A new process may ask for its PIN again.
                self.scripts.notice_launch();
            }
            Action::Rotate { turns } => self.is_rotated = *turns != 0,
            Action::Network { is_on } => self.is_offline = !is_on,
            Action::Tap { .. } | Action::LongTap { .. } | Action::Swipe { .. } | Action::Back => {}
            Action::Text { .. } | Action::Key { .. } | Action::Pinch { .. } => {}
            Action::Open { .. }
            | Action::Background { kills: false }
            | Action::DoubleTap { .. } => {}
        }
        self.device.perform(action).await?;
        if let Action::Open { link } = action {
            let links = &self.campaign.file.steering.links;
            self.log.matched(links.iter().position(|known| known == link).map(Rule::Link));
        }
        Ok(())
    }

    /// A launch is a clean start, as a replay's is.
    async fn before_launch(&mut self) -> Result<(), PhoneError> {
        self.collect_coverage().await;
        if self.is_rotated {
            self.device.perform(&Action::Rotate { turns: 0 }).await?;
            self.is_rotated = false;
        }
        if self.is_offline {
            self.device.perform(&Action::Network { is_on: true }).await?;
            self.is_offline = false;
        }
        self.scripts.notice_launch();
        self.rules.notice_launch();
        self.touch_targets.notice_launch();
        self.coverage.notice_launch();
        Ok(())
    }

    pub(crate) async fn settle_after(&mut self, action: &Action) {
        let pause = self.campaign.throttle * action.cost() as u32;
        if self.campaign.waits_for_stillness {
            self.device.phone.await_stillness(pause).await;
        } else {
            self.device.phone.settle(pause).await;
        }
    }

    /// Clears the app's data.
    pub(crate) async fn reset(&mut self) -> Result<(), PhoneError> {
        self.collect_coverage().await;
        self.scripts.notice_cleared_data();
        self.deaths.expect_one();
        self.device.phone.reset().await
    }

    pub(crate) async fn screenshot(
        &mut self,
        seen: &Snapshot,
    ) -> Result<Option<Screenshot>, PhoneError> {
        self.device.screenshot(seen).await
    }

    /// The phone's, with crashes under their real names, and then the rules'.
    pub(crate) async fn news(&mut self, thorough: bool) -> News {
        let mut news = self.device.news(thorough).await;
        if let Some(mapping) = &self.campaign.mapping {
            news.crashes
                .iter_mut()
                .for_each(|logged| logged.crash = mapping.retrace(logged.crash.clone()));
        }
        if let Some(death) = self.deaths.judge(&self.trail.here).filter(|_| news.has_died_silently)
        {
            self.tell(death);
        }
        // A rule's own words can hold a secret.
        for LoggedCrash { crash, .. } in &mut self.log.news.crashes {
            for text in [&mut crash.error, &mut crash.message, &mut crash.stack] {
                *text = self.device.redactor.hide(text);
            }
        }
        news.crashes.append(&mut self.log.news.crashes);
        news.incidents.append(&mut self.log.news.incidents);
        news
    }

    /// The data is in the app's memory, so this precedes whatever ends its process.
    pub(crate) async fn collect_coverage(&mut self) {
        self.coverage.collect(self.device.phone, &mut self.log).await;
    }

    /// `explored` is the activity that exploring was in last.
    pub(crate) fn write_records(&mut self, trace: &TraceWriter, explored: &str) -> io::Result<()> {
        self.log.write_to(trace, &self.device.redactor)?;
        self.device.entered.take_record(explored).map_or(Ok(()), |record| trace.write(record))
    }
}
