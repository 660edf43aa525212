//! Wires a coordinator and a host to in-memory back ends, and sees one campaign through.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use tapswarm_config::Attachments;
use tapswarm_coordinator::{Coordinator, LocalHistory, MemoryStore, Policy, ResultsFolder};
use tapswarm_core::trace::TRACES_FOLDER;
use tapswarm_engine::HealthLimits;
use tapswarm_graph::MemoryGraphs;
use tapswarm_host::{Backends, Host, HostSettings};
use tapswarm_mubot::Advisor;
use tapswarm_phone::Rack;
use tapswarm_protocol::{CampaignId, CampaignSpec, CampaignStatus, Name, Phase};
use tapswarm_relay::Relay;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::link::DirectLink;
use crate::exit::{Failure, OrFailure};
use crate::progress::Progress;
use crate::runtime::{Clock, Interruption, Signals};
use crate::terminal;

/// The id of the one campaign that there is.
pub const CAMPAIGN: CampaignId = CampaignId(Uuid::nil());
const POLL_EVERY: Duration = Duration::from_millis(200);
/// How long the campaign waits once it has no phone left.
const PATIENCE: Duration = Duration::from_secs(30);
/// No other host could take over a lease, and the user's own machine needs no limit on time.
const ENDLESS: Duration = Duration::from_secs(366 * 24 * 3600);
/// Someone chose these phones, so they rest only when about to switch off.
const HEALTH: HealthLimits = HealthLimits { min_battery_percent: 5, max_temperature_celsius: 50.0 };

pub struct Embedded<'a> {
    pub rack: Arc<dyn Rack>,
    pub graphs: Arc<MemoryGraphs>,
    pub advisor: Option<Arc<dyn Advisor>>,
    pub relay: Arc<dyn Relay>,
    pub apks: &'a [PathBuf],
    pub attachments: &'a Attachments,
    pub out: &'a Path,
    pub history: Option<Arc<LocalHistory>>,
    pub clock: Clock,
}

impl Embedded<'_> {
    /// Returns the finished campaign, and the signal that cut it short.
    pub async fn run(
        self,
        spec: CampaignSpec,
    ) -> Result<(CampaignStatus, Option<Interruption>), Failure> {
        let mut signals = Signals::catch()?;
        let coordinator = self.start(&spec);
        let id = CAMPAIGN;
        let spec = CampaignSpec { queue_timeout: PATIENCE, ..spec };
        // The host's first report comes first, so that the campaign is not said to wait for it.
        let first_report = async {
            while coordinator.devices().await.is_ok_and(|devices| devices.is_empty()) {
                sleep(POLL_EVERY / 10).await;
            }
        };
        let _ = timeout(PATIENCE, first_report).await;
        coordinator.submit(id, "", &spec).await.or_bad_input()?;

        let (mut progress, mut interruption) = (Progress::new(), None);
        loop {
            let status = coordinator.campaign(id).await.or_trouble()?;
            if status.phase == Phase::Finished {
                return Ok((status, interruption));
            }
            progress.show(&status);
            let Ok(signal) = timeout(POLL_EVERY, signals.next()).await else { continue };
            if interruption.replace(signal).is_some() {
                return Err(Failure::trouble(format!(
                    "stopped at once; `tapswarm report {}` builds the report",
                    self.out.display()
                )));
            }
            terminal::tell("stopping; the report follows");
            coordinator.cancel(id).await.or_trouble()?;
        }
    }

    /// Both services run until the runtime ends.
    fn start(&self, spec: &CampaignSpec) -> Arc<Coordinator> {
        let since_epoch = match self.clock {
            Clock::Real => UNIX_EPOCH.elapsed().unwrap_or_default(),
            Clock::Virtual => Duration::ZERO,
        };
        let coordinator = Coordinator::new(
            Uuid::nil(),
            Policy { lease_ttl: ENDLESS, max_duration: ENDLESS, ..Policy::default() },
            Arc::new(MemoryStore::new(since_epoch)),
            self.graphs.clone(),
            Arc::new(ResultsFolder { path: self.out.to_owned(), history: self.history.clone() }),
        );
        let link = Arc::new(DirectLink {
            coordinator: coordinator.clone(),
            apks: self.apks.to_vec(),
            files: self.attachments.files.iter().cloned().collect(),
            mapping: self.attachments.mapping.clone(),
            traces: self.out.join(TRACES_FOLDER),
            clock: self.clock,
        });
        let settings = HostSettings {
            name: Name::default(),
            labels: BTreeSet::new(),
            serials: spec.selector.serials.clone(),
            health: HEALTH,
            is_shared: false,
            drain_timeout: Duration::ZERO,
        };
        let backends = Backends {
            rack: self.rack.clone(),
            graphs: self.graphs.clone(),
            advisor: self.advisor.clone(),
            link,
            relay: self.relay.clone(),
        };
        let host = Host::new(settings, Uuid::max(), backends);
        tokio::spawn(host.run(CancellationToken::new()));
        tokio::spawn(coordinator.clone().run(CancellationToken::new()));
        coordinator
    }
}
