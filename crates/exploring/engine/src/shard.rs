//! One lease from start to end: prepare the phone, explore, hand the phone back, deliver.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tapswarm_aim::{Pilot, Targets};
use tapswarm_core::trace::{End, Header, Ready, Record, format_for};
use tapswarm_core::{Exploration, HASH_VERSION, PhoneInfo, Serial, derive_seed};
use tapswarm_graph::{Atlas, GraphError, GraphSession, GraphStore, Membership};
use tapswarm_mubot::Advisor;
use tapswarm_phone::{App, Health, Phone, Preparation, Prepared};
use tapswarm_protocol::{CampaignSpec, LeaseOrder, Name, ShardEnd, ShardOutcome, ShardReport};
use tapswarm_relay::Relay;
use tapswarm_strategies::{Setup, new_graph, registration};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::explorer::Explorer;
use crate::halt::{Halt, unless_fenced};
use crate::lease::{LeaseCheck, LeaseTerms, Stop};
use crate::people::Testers;
use crate::phone_run::PhoneRun;
use crate::trace::{StepRecorder, TraceWriter};
use crate::{AppUnderTest, Campaign, CampaignRules, HealthLimits, Link, LinkError};

/// On top of the throttle: longer than a step takes even with slow dumps and a retry.
const CLAIM_TTL: Duration = Duration::from_secs(30);
const MAX_STAGGER: Duration = Duration::from_secs(1);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(1))
    .with_jitter()
    .without_max_times();
/// Release 0.1 takes a JVM phone for a device.
const OLD_COORDINATOR: &str =
    "this is a JVM phone, and the campaign did not ask for one; upgrade the coordinator";

/// What all of a host's shards use.
#[derive(Clone)]
pub struct Services {
    pub graphs: Arc<dyn GraphStore>,
    /// Absent where no campaign can need one.
    pub advisor: Option<Arc<dyn Advisor>>,
    pub link: Arc<dyn Link>,
    pub relay: Arc<dyn Relay>,
    pub health: HealthLimits,
    /// The host's name, if it is shared between campaigns.
    pub shared_host: Option<Name>,
}

pub struct Shard {
    pub(crate) lease: LeaseOrder,
    pub(crate) campaign: Arc<Campaign>,
    pub(crate) lease_check: LeaseCheck,
    pub(crate) steps: Arc<AtomicU64>,
    /// As the phone last gave it while exploring.
    pub health: watch::Sender<Health>,
    end: watch::Sender<Option<ShardEnd>>,
}

/// The worker's end of a shard.
pub struct ShardHandle {
    lease: LeaseOrder,
    terms: watch::Sender<LeaseTerms>,
    steps: Arc<AtomicU64>,
    end: watch::Receiver<Option<ShardEnd>>,
}

impl Shard {
    pub fn new(lease: LeaseOrder, campaign: Arc<Campaign>, expiry: Instant) -> (Self, ShardHandle) {
        let (terms_sender, terms) = watch::channel(LeaseTerms { expiry, stop: None });
        let (end, end_receiver) = watch::channel(None);
        let (steps, health) = (Arc::<AtomicU64>::default(), watch::Sender::default());
        let handle = ShardHandle {
            lease: lease.clone(),
            terms: terms_sender,
            steps: steps.clone(),
            end: end_receiver,
        };
        let lease_check = LeaseCheck { terms, campaign_end: campaign.end() };
        (Self { lease, campaign, lease_check, steps, health, end }, handle)
    }

    pub async fn run(&self, phone: &mut dyn Phone, services: &Services) -> ShardEnd {
        let mut trace = match self.start_trace(phone.info().clone(), services).await {
            Ok(trace) => trace,
            Err(halt) => return halt.into_parts().1,
        };
        let Err(halt) = self.drive(phone, services, &mut trace).await;
        // Steps that never reached the disk must not count as taken.
        let (reason, end) = trace.flush().await.map_or_else(Halt::from, |()| halt).into_parts();
        let at_ms = self.campaign.elapsed_ms();
        let written = trace.write(Record::End(End { at_ms, reason, detail: end.detail.clone() }));
        let written = written.and(trace.flush().await);
        let released = phone.release(services.shared_host.is_some()).await;
        if let Some(trouble) = written
            .err()
            .map(|error| error.to_string())
            .or(released.err().map(|error| error.to_string()))
        {
            tracing::warn!(phone = %self.lease.serial, "could not finish the trace or release the phone: {trouble}");
        }
        if matches!(end.outcome, ShardOutcome::Failed | ShardOutcome::Unfit) {
            tracing::warn!(phone = %self.lease.serial, "gave up: {}", end.detail);
        }
        end
    }

    /// Reports the end, but only once the results are safe.
    pub async fn finish(self, end: ShardEnd, link: &dyn Link) {
        link.deliver(&self.lease).await;
        self.end.send_replace(Some(end));
    }

    pub(crate) fn seed_for(&self, purpose: &str) -> u64 {
        derive_seed(self.campaign.spec.exploration.seed, purpose, self.lease.shard.into())
    }

    pub(crate) fn settings(&self) -> &Exploration {
        &self.campaign.spec.exploration
    }

    pub(crate) fn may_clear_data(&self, phone: &PhoneInfo) -> bool {
        phone.may_clear_data(self.settings().clear_data)
    }

    async fn start_trace(
        &self,
        phone: PhoneInfo,
        services: &Services,
    ) -> Result<TraceWriter, Halt> {
        self.lease_check.check()?;
        let CampaignSpec { package, exploration, selector, .. } = &self.campaign.spec;
        if phone.is_jvm && !selector.jvm {
            return Err(Halt::Unfit(OLD_COORDINATOR.to_owned()));
        }
        let header = Header {
            format: format_for(&phone),
            hash: HASH_VERSION,
            package: package.clone(),
            strategy: self.lease.strategy,
            mode: exploration.mode,
            budget: exploration.budget,
            seed: exploration.seed,
            shard: self.lease.shard,
            phone,
            host: services.shared_host.as_ref().map(Name::to_string),
            started_unix_ms: self.campaign.started_unix_ms,
        };
        let folder = services.link.trace_folder(&self.lease);
        Ok(TraceWriter::create(folder, header, exploration.screenshots).await?)
    }

    async fn drive(
        &self,
        phone: &mut dyn Phone,
        services: &Services,
        trace: &mut TraceWriter,
    ) -> Result<Infallible, Halt> {
        let load = || CampaignRules::load(&self.campaign.spec, services.link.as_ref());
        let rules = self.while_permitted(self.campaign.rules.get_or_try_init(load)).await?;
        let (prepared, graph) = self.while_permitted(self.set_up(phone, services)).await?;
        let aim = || self.find_targets(rules, &prepared, services);
        let targets = self.while_permitted(self.campaign.targets.get_or_try_init(aim)).await?;
        self.get_ready(&prepared, services, trace).await?;
        let app = AppUnderTest::new(phone, &prepared, rules, &self.lease.secrets);
        let mut run =
            PhoneRun::new(services, app, StepRecorder::new(self, trace, graph, prepared.code));
        let mut testers = Testers::default();
        let Err(halt) = match registration(self.lease.strategy) {
            Some(strategy) => {
                let strategy = (strategy.build)(Setup {
                    settings: self.settings(),
                    seed: self.seed_for("strategy"),
                    strings: &prepared.strings,
                    shard: self.lease.shard,
                    may_clear_data: self.may_clear_data(run.app.info()),
                    links: &prepared.links,
                    has_fences: rules.file.steering.has_fences(),
                    must_stay_upright: rules.file.steering.avoids_regions(),
                });
                let pilot = |targets| Pilot::new(targets, &rules.file.steering, self.lease.shard);
                let pilot = targets.as_ref().map(pilot);
                self.while_permitted(Explorer::new(&mut run, strategy, pilot).explore()).await
            }
            None => self.while_permitted(testers.serve(&mut run)).await,
        };
        let halt = run.wind_up(testers.close_session(None)).await.err().unwrap_or(halt);
        run.app.collect_coverage().await;
        run.app.write_records(run.recorder.trace, &run.recorder.activity)?;
        Err(halt)
    }

    /// Waits out an unreachable coordinator or graph; the lease bounds that wait.
    async fn set_up(
        &self,
        phone: &mut dyn Phone,
        services: &Services,
    ) -> Result<(Prepared, Box<dyn GraphSession>), Halt> {
        let CampaignSpec { package, apks, exploration, .. } = &self.campaign.spec;
        let apks = patiently(|| services.link.apks(apks)).await?;
        let preparation = Preparation {
            driver: exploration.driver,
            clear_data: exploration.clear_data,
            grant_permissions: exploration.grant_permissions,
            seed: self.seed_for("phone"),
        };
        let prepared = phone.prepare(&App { package: package.clone(), apks }, &preparation).await?;
        let membership = Membership {
            campaign: self.campaign.id,
            package: package.clone(),
            mode: exploration.mode,
            fence: self.lease.fence,
            claim_ttl: CLAIM_TTL + exploration.throttle,
            new_graph,
        };
        Ok((prepared, ask_graph_store(|| services.graphs.join(&membership)).await?))
    }

    /// Nothing for a campaign that aims at nothing, which has no use for earlier campaigns' routes.
    async fn find_targets(
        &self,
        rules: &CampaignRules,
        prepared: &Prepared,
        services: &Services,
    ) -> Result<Option<Targets>, Halt> {
        let (focus, changes) = (&rules.file.steering.focus, rules.file.changes.as_ref());
        if focus.is_empty() && changes.is_none() {
            return Ok(None);
        }
        let CampaignSpec { team, package, .. } = &self.campaign.spec;
        let atlas = Atlas::of(ask_graph_store(|| services.graphs.atlas(team, package)).await?);
        let targets = Targets::of(focus, changes, &atlas, prepared.code.as_deref());
        *self.campaign.atlas.lock() = atlas;
        Ok(Some(targets))
    }

    async fn get_ready(
        &self,
        prepared: &Prepared,
        services: &Services,
        trace: &mut TraceWriter,
    ) -> Result<(), Halt> {
        self.campaign.discoveries.lock().activities_total = prepared.activities.len() as u64;
        trace.ready(Ready {
            at_ms: self.campaign.elapsed_ms(),
            driver: prepared.driver.to_owned(),
            version: prepared.version.clone(),
            activities: prepared.activities.clone(),
            simulator: prepared.simulator,
            code: prepared.code.as_ref().map(|map| map.packages().to_vec()),
        })?;
        if services.shared_host.is_some() {
            // Phones that start together stay in step, and each round is a burst. Multiples of the
            // golden ratio spread any number of them evenly over one pause.
            let phase = (f64::from(self.lease.shard) * 0.618_034).fract();
            sleep(self.campaign.spec.exploration.throttle.min(MAX_STAGGER).mul_f64(phase)).await;
        }
        Ok(())
    }

    async fn while_permitted<T>(
        &self,
        work: impl Future<Output = Result<T, Halt>>,
    ) -> Result<T, Halt> {
        tokio::select! {
            // Unbiased selection draws from a global generator, and runs would not repeat.
            biased;
            halt = self.lease_check.clone().withdrawn() => Err(halt),
            result = work => result,
        }
    }
}

async fn ask_graph_store<T, F: Future<Output = Result<T, GraphError>>>(
    ask: impl Fn() -> F,
) -> Result<T, Halt> {
    let give_up = Instant::now() + CLAIM_TTL;
    let may_pass = |error: &GraphError| *error != GraphError::Fenced && Instant::now() < give_up;
    let answer = ask.retry(BACKOFF).when(may_pass).await;
    unless_fenced(answer)?.map_err(|error| Halt::Failed(error.to_string()))
}

/// Waits out an unreachable coordinator.
pub(crate) async fn patiently<T, F: Future<Output = Result<T, LinkError>>>(
    ask: impl Fn() -> F,
) -> Result<T, Halt> {
    let answer = ask.retry(BACKOFF).when(|error| matches!(error, LinkError::Unavailable(_))).await;
    answer.map_err(|refusal| Halt::Unfit(refusal.to_string()))
}

impl ShardHandle {
    pub fn serial(&self) -> &Serial {
        &self.lease.serial
    }

    pub fn renew(&self, expiry: Instant) {
        self.terms.send_modify(|terms| terms.expiry = expiry);
    }

    pub fn revoke(&self) {
        self.renew(Instant::now());
    }

    pub fn stop(&self, stop: Stop) {
        self.terms.send_modify(|terms| terms.stop = terms.stop.or(Some((stop, Instant::now()))));
    }

    pub fn has_ended(&self) -> bool {
        self.end.has_changed().is_err()
    }

    pub fn report(&self) -> ShardReport {
        let never_ran = || ShardEnd { outcome: ShardOutcome::Stopped, detail: String::new() };
        let end = self.has_ended().then(|| self.end.borrow().clone().unwrap_or_else(never_ran));
        ShardReport { fence: self.lease.fence, steps: self.steps.load(Ordering::Relaxed), end }
    }
}
