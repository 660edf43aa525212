//! `tapswarm portal open --fleet`.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_config::{CampaignOptions, FleetOptions};
use tapswarm_protocol::CampaignId;
use tapswarm_redis::RedisRelay;
use tapswarm_relay::Relay;

use super::client::{CoordinatorArgs, Session, Submission};
use super::common::RedisArgs;
use crate::exit::{Exit, Failure};
use crate::jvm::JvmArgs;
use crate::runtime::Signals;
use crate::{results, terminal};

const COORDINATOR_PATIENCE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[command(next_help_heading = "Fleet")]
pub struct OnFleet {
    /// Use a fleet's phones, through --coordinator and --redis, in place of this machine's
    #[arg(long = "fleet")]
    pub on_fleet: bool,
    /// With --fleet: opening again with the same key goes on with the same campaign
    #[arg(long, requires = "on_fleet")]
    key: Option<String>,
    #[command(flatten)]
    fleet_options: FleetOptions,
    #[command(flatten)]
    coordinator: CoordinatorArgs,
    #[command(flatten)]
    redis: RedisArgs,
}

impl OnFleet {
    pub async fn run(
        self,
        options: CampaignOptions,
        jvm: &JvmArgs,
        open: impl FnOnce(Arc<dyn Relay>, CampaignId) -> Result<(), Failure>,
    ) -> Result<Exit, Failure> {
        if *jvm != JvmArgs::default() {
            terminal::tell("warning: on a fleet, each host's own flags say what an app may reach");
        }
        results::create(options.out())?;
        let submission = Submission::new(options, &self.fleet_options, self.key)?;
        let relay = Arc::new(RedisRelay::new(&self.redis.connect().await?));
        let mut session = Session::new(&self.coordinator)?;
        submission.upload(&session).await?;
        let (signals, id) = (Signals::catch()?, submission.queue(&session).await?.id);
        terminal::tell(format_args!("campaign {id}"));
        open(relay, id)?;
        session.patience = COORDINATOR_PATIENCE;
        submission.see_through(id, &session, signals, false).await
    }
}
