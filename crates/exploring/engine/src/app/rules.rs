//! The rules stage: what is barred on a screen, whether it is off limits, and its invariants.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::{Action, Component, Hasher, Point, Signature};
use tapswarm_phone::{LoggedCrash, PhoneError};
use tapswarm_steering::{Exclusion, Rule, RuleMatches, RuleScreen, Violation};

use super::steering_log::SteeringLog;
use super::trail::Trail;
use super::{CampaignRules, Snapshot};

/// How long a screen gets to load what an invariant requires.
const LOADING_TIME: Duration = Duration::from_secs(5);
/// Launches in a row that open an avoided activity before the phone gives up.
const AVOIDED_LAUNCHES: u32 = 4;

pub(super) struct RuleChecker<'a> {
    campaign: &'a CampaignRules,
    /// The invariants that the last screen broke. A violation counts once while it lasts.
    broken: BTreeSet<Signature>,
    /// The rules that applied to the screen since the last action.
    matched: Vec<Rule>,
    last_seen: Option<Arc<Snapshot>>,
    /// The last action, if it was a tap, with the screen that it was on.
    last_tap: Option<(Arc<Snapshot>, Point)>,
    has_just_launched: bool,
    avoided_launches: u32,
    /// Where launches have led. These are allowed even if a list forgets them. Where the list names
    /// screens, an entrance is one screen of its activity, known by its title.
    entrances: Vec<(Component, Option<String>)>,
}

pub(super) enum Judged {
    Ready(Arc<Snapshot>),
    Loading,
}

impl<'a> RuleChecker<'a> {
    pub(super) fn new(campaign: &'a CampaignRules) -> Self {
        let (broken, last_seen, last_tap, has_just_launched, avoided_launches, entrances) =
            Default::default();
        Self {
            campaign,
            broken,
            matched: Vec::new(),
            last_seen,
            last_tap,
            has_just_launched,
            avoided_launches,
            entrances,
        }
    }

    pub(super) fn notice(&mut self, action: &Action) {
        (self.last_tap, self.has_just_launched) = (None, *action == Action::Launch);
        self.matched.clear();
        if let Action::Tap { at } | Action::LongTap { at } = action {
            self.last_tap = self.last_seen.take().zip(Some(*at));
        }
    }

    pub(super) fn has_matched(&self, rule: Rule) -> bool {
        self.matched.contains(&rule)
    }

    pub(super) fn notice_launch(&mut self) {
        self.broken.clear();
    }

    /// `waited` is how long this screen has had to load.
    pub(super) fn judge(
        &mut self,
        mut snapshot: Snapshot,
        waited: Duration,
        trail: &mut Trail,
        log: &mut SteeringLog<'_>,
    ) -> Result<Judged, PhoneError> {
        let CampaignRules { file, package, exits, .. } = self.campaign;
        let Some(scene) =
            snapshot.for_rules(&file.steering).filter(|_| file.steering.rules().next().is_some())
        else {
            trail.follow(&snapshot, package, None);
            return Ok(Judged::Ready(Arc::new(snapshot)));
        };
        let RuleMatches { mut restrictions, exclusion, mut violations, matched } =
            file.steering.judge(&scene, package, &exits.read());
        if scene.is_too_costly() {
            return Err(PhoneError::refused(RuleScreen::TOO_COSTLY));
        }
        trail.follow(&snapshot, package, restrictions.name.as_deref());
        violations.iter_mut().for_each(|violation| sign_by_screen(violation, trail));
        let broken = violations.iter().map(|violation| violation.crash.signature).collect();
        violations.retain(|violation| !self.broken.contains(&violation.crash.signature));
        if !violations.is_empty()
            && violations.iter().all(|new| new.may_heal)
            && waited < LOADING_TIME
        {
            return Ok(Judged::Loading);
        }
        self.broken = broken;
        let logged =
            violations.into_iter().map(|new| LoggedCrash { crash: new.crash, log: String::new() });
        log.news.crashes.extend(logged);
        log.matched(matched.iter().copied());
        self.matched = matched;
        let title = file.steering.allows_by_screen().then(|| scene.screen.title()).flatten();
        let place = snapshot.activity().map(|activity| (activity.clone(), title));
        restrictions.is_off_limits = self.is_off_limits(exclusion, place)?;
        if let Some((before, point)) = self.last_tap.take_if(|_| restrictions.is_off_limits) {
            exits
                .write()
                .extend(before.for_rules(&file.steering).and_then(|scene| scene.widget_at(point)));
        }
        snapshot.set_restrictions(restrictions);
        Ok(Judged::Ready(self.last_seen.insert(Arc::new(snapshot)).clone()))
    }

    fn is_off_limits(
        &mut self,
        exclusion: Option<Exclusion>,
        place: Option<(Component, Option<String>)>,
    ) -> Result<bool, PhoneError> {
        let is_entrance = std::mem::take(&mut self.has_just_launched);
        let is_off_limits = match (exclusion, place) {
            (Some(Exclusion::Avoided(rule)), _) => {
                self.avoided_launches += u32::from(is_entrance);
                if self.avoided_launches >= AVOIDED_LAUNCHES {
                    let rule = self.campaign.file.steering.describe(rule);
                    return Err(PhoneError::refused(format!(
                        "the app starts on a screen that a rule says to avoid: {rule}"
                    )));
                }
                true
            }
            (Some(Exclusion::NotAllowed), Some(place)) if !self.entrances.contains(&place) => {
                self.entrances.extend(is_entrance.then_some(place));
                !is_entrance
            }
            _ => false,
        };
        if !is_off_limits && is_entrance {
            self.avoided_launches = 0;
        }
        Ok(is_off_limits)
    }
}

/// An error page looks the same whichever screen has failed, so that screen is the one that counts.
fn sign_by_screen(Violation { crash, is_whole_page, .. }: &mut Violation, trail: &Trail) {
    let (word, spot) = trail
        .before
        .as_ref()
        .filter(|_| *is_whole_page)
        .map_or(("on", &trail.here), |before| ("after", before));
    crash.former_signature = Some(crash.signature);
    crash.signature = Signature(
        Hasher::new("breach").number(crash.signature.0).text(word).number(spot.key).finish(),
    );
    crash.message += &format!(", {word} the screen {:?}", spot.name);
    crash.stack = format!("The invariant {:?} is broken: {}.", crash.error, crash.message);
}
