//! One lease from start to end: prepare the phone, explore, hand the phone back, deliver.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tapswarm_advisor::Advisor;
use tapswarm_core::trace::{End, Header, Ready, Record, format_for};
use tapswarm_core::{HASH_VERSION, Serial, derive_seed};
use tapswarm_fleet::{CampaignSpec, LeaseOrder, Name, ShardEnd, ShardOutcome, ShardReport};
use tapswarm_graph::{GraphError, GraphSession, GraphStore, Membership};
use tapswarm_phone::{App, Health, Phone, Preparation, Prepared};
use tapswarm_relay::Relay;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::Campaign;
use super::explorer::Explorer;
use super::halt::Halt;
use super::permit::{Permit, Stop, Terms};
use super::recorder::Recorder;
use super::steering::{Helm, Pilot, Steered};
use crate::{HealthLimits, Link, LinkError};

/// On top of the throttle: longer than a step takes even with slow dumps and a retry.
const CLAIM_TTL: Duration = Duration::from_secs(30);
const MAX_STAGGER: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// Release 0.1 takes a JVM phone for a device.
const OLD_COORDINATOR: &str =
    "this is a JVM phone, and the campaign did not ask for one; upgrade the coordinator";

/// What all of a host's shards use.
#[derive(Clone)]
pub(crate) struct Services {
    pub(crate) graphs: Arc<dyn GraphStore>,
    /// Absent where no campaign can need one.
    pub(crate) advisor: Option<Arc<dyn Advisor>>,
    pub(crate) link: Arc<dyn Link>,
    pub(crate) relay: Arc<dyn Relay>,
    pub(crate) health: HealthLimits,
    /// The host's name, if it is shared between campaigns.
    pub(crate) shared_host: Option<Name>,
}

pub(crate) struct Shard {
    pub(super) lease: LeaseOrder,
    pub(super) campaign: Arc<Campaign>,
    pub(super) permit: Permit,
    pub(super) steps: Arc<AtomicU64>,
    /// As the phone last gave it while exploring.
    pub(super) health: Arc<Mutex<Option<Health>>>,
    pub(super) helm: Helm,
    end: watch::Sender<Option<ShardEnd>>,
}

/// The worker's end of a shard.
pub(crate) struct ShardHandle {
    lease: LeaseOrder,
    terms: watch::Sender<Terms>,
    steps: Arc<AtomicU64>,
    health: Arc<Mutex<Option<Health>>>,
    end: watch::Receiver<Option<ShardEnd>>,
}

impl Shard {
    pub(crate) fn new(
        lease: LeaseOrder,
        campaign: Arc<Campaign>,
        expiry: Instant,
    ) -> (Self, ShardHandle) {
        let (terms_sender, terms) = watch::channel(Terms { expiry, stop: None });
        let (end, end_receiver) = watch::channel(None);
        let (steps, health) = (Arc::<AtomicU64>::default(), Arc::<Mutex<_>>::default());
        let handle = ShardHandle {
            lease: lease.clone(),
            terms: terms_sender,
            steps: steps.clone(),
            health: health.clone(),
            end: end_receiver,
        };
        let permit = Permit { terms, campaign_end: campaign.end() };
        (
            Self { helm: Helm::new(&lease.secrets), lease, campaign, permit, steps, health, end },
            handle,
        )
    }

    pub(crate) async fn run(&self, phone: &mut dyn Phone, services: &Services) -> ShardEnd {
        let mut recorder =
            match self.permit.check().and_then(|()| self.start_trace(phone, services)) {
                Ok(recorder) => recorder,
                Err(halt) => return halt.into_parts().1,
            };
        let Err(halt) = self.steer(phone, services, &mut recorder).await;
        *self.health.lock() = None;
        let (reason, end) = halt.into_parts();
        let at_ms = self.campaign.elapsed_ms();
        let written =
            recorder.write(&Record::End(End { at_ms, reason, detail: end.detail.clone() }));
        let released = phone.release(services.shared_host.is_some()).await;
        if let Some(trouble) = written
            .err()
            .map(|error| error.to_string())
            .or(released.err().map(|error| error.to_string()))
        {
            tracing::warn!(phone = %self.lease.serial, "could not wind up: {trouble}");
        }
        if matches!(end.outcome, ShardOutcome::Failed | ShardOutcome::Unfit) {
            tracing::warn!(phone = %self.lease.serial, "gave up: {}", end.detail);
        }
        end
    }

    async fn steer(
        &self,
        phone: &mut dyn Phone,
        services: &Services,
        recorder: &mut Recorder,
    ) -> Result<Infallible, Halt> {
        let load = || Pilot::load(&self.campaign.spec, services.link.as_ref());
        let pilot = self.while_permitted(self.campaign.pilot.get_or_try_init(load)).await?;
        let phone = &mut Steered::new(phone, pilot, &self.helm);
        let (prepared, graph) = self.while_permitted(self.set_up(phone, services)).await?;
        let halt = self.explore(phone, services, recorder, prepared, graph, pilot).await;
        phone.collect_coverage().await;
        self.helm.flush(recorder)?;
        Err(halt)
    }

    /// Reports the end, but only once the results are safe.
    pub(crate) async fn finish(self, end: ShardEnd, link: &dyn Link) {
        link.deliver(&self.lease).await;
        self.end.send_replace(Some(end));
    }

    pub(super) fn seed_for(&self, purpose: &str) -> u64 {
        derive_seed(self.campaign.spec.exploration.seed, purpose, self.lease.shard.into())
    }

    fn start_trace(&self, phone: &dyn Phone, services: &Services) -> Result<Recorder, Halt> {
        let CampaignSpec { package, exploration, selector, .. } = &self.campaign.spec;
        if phone.info().is_jvm && !selector.jvm {
            return Err(Halt::Unfit(OLD_COORDINATOR.to_owned()));
        }
        let header = Header {
            format: format_for(phone.info()),
            hash: HASH_VERSION,
            package: package.clone(),
            strategy: self.lease.strategy,
            mode: exploration.mode,
            budget: exploration.budget,
            seed: exploration.seed,
            shard: self.lease.shard,
            phone: phone.info().clone(),
            host: services.shared_host.as_ref().map(Name::to_string),
            started_unix_ms: self.campaign.started_unix_ms,
        };
        Ok(Recorder::create(
            &services.link.trace_folder(&self.lease),
            header,
            exploration.screenshots,
        )?)
    }

    /// Waits out an unreachable coordinator or graph; the permit bounds that wait.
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
        };
        let give_up = Instant::now() + CLAIM_TTL;
        loop {
            match services.graphs.join(&membership).await {
                Ok(graph) => return Ok((prepared, graph)),
                Err(fenced @ GraphError::Fenced) => return Err(Halt::Released(fenced.to_string())),
                Err(error) if Instant::now() >= give_up => {
                    return Err(Halt::Failed(error.to_string()));
                }
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    }

    async fn explore(
        &self,
        phone: &mut dyn Phone,
        services: &Services,
        recorder: &mut Recorder,
        prepared: Prepared,
        graph: Box<dyn GraphSession>,
        pilot: &Pilot,
    ) -> Halt {
        self.campaign.discoveries.lock().activities_total = prepared.activities.len() as u64;
        let ready = Ready {
            at_ms: self.campaign.elapsed_ms(),
            driver: prepared.driver.to_owned(),
            version: prepared.version.clone(),
            activities: prepared.activities.clone(),
            simulator: prepared.simulator,
            code: prepared.code.as_ref().map(|map| map.packages().to_vec()),
        };
        if let Err(error) = recorder.ready(ready) {
            return error.into();
        }
        if services.shared_host.is_some() {
            // Phones that start together stay in step, and each round is a burst. Multiples of the
            // golden ratio spread any number of them evenly over one pause.
            let phase = (f64::from(self.lease.shard) * 0.618_034).fract();
            sleep(self.campaign.spec.exploration.throttle.min(MAX_STAGGER).mul_f64(phase)).await;
        }
        let mut explorer = Explorer::new(self, phone, services, recorder, graph, &prepared, pilot);
        let Err(halt) = self.while_permitted(explorer.run()).await;
        explorer.wind_up().await.err().unwrap_or(halt)
    }

    async fn while_permitted<T>(
        &self,
        work: impl Future<Output = Result<T, Halt>>,
    ) -> Result<T, Halt> {
        tokio::select! {
            // Unbiased selection draws from a global generator, and runs would not repeat.
            biased;
            halt = self.permit.clone().withdrawn() => Err(halt),
            result = work => result,
        }
    }
}

/// Waits out an unreachable coordinator.
pub(super) async fn patiently<T, F: Future<Output = Result<T, LinkError>>>(
    ask: impl Fn() -> F,
) -> Result<T, Halt> {
    loop {
        match ask().await {
            Ok(answer) => return Ok(answer),
            Err(LinkError::Refused(why)) => return Err(Halt::Unfit(why)),
            Err(LinkError::Unavailable(_)) => sleep(RETRY_PAUSE).await,
        }
    }
}

impl ShardHandle {
    pub(crate) fn serial(&self) -> &Serial {
        &self.lease.serial
    }

    pub(crate) fn health(&self) -> Option<Health> {
        *self.health.lock()
    }

    pub(crate) fn renew(&self, expiry: Instant) {
        self.terms.send_modify(|terms| terms.expiry = expiry);
    }

    pub(crate) fn revoke(&self) {
        self.renew(Instant::now());
    }

    pub(crate) fn stop(&self, stop: Stop) {
        self.terms.send_modify(|terms| terms.stop = terms.stop.or(Some((stop, Instant::now()))));
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.end.has_changed().is_err()
    }

    pub(crate) fn report(&self) -> ShardReport {
        let never_ran = || ShardEnd { outcome: ShardOutcome::Stopped, detail: String::new() };
        let end = self.has_ended().then(|| self.end.borrow().clone().unwrap_or_else(never_ran));
        ShardReport { fence: self.lease.fence, steps: self.steps.load(Ordering::Relaxed), end }
    }
}
