//! A campaign whose phones wait for testers, and the portal in front of it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use humantime::parse_duration;
use tapswarm_fleet::CampaignId;
use tapswarm_portal::{Checks, Rules, serve};
use tapswarm_relay::{MemoryRelay, RedisRelay, Relay};
use tokio::net::TcpListener;

use super::links::LinkArgs;
use crate::campaign::{CampaignArgs, FleetOptions};
use crate::client::{CoordinatorArgs, Session, Submission};
use crate::exit::{Blame, Exit, Failure};
use crate::jvm::JvmArgs;
use crate::run::{CAMPAIGN, Plan};
use crate::runtime::{Clock, Signals};
use crate::service::RedisArgs;
use crate::service::coordinator::socket_address;
use crate::{results, terminal};

pub const USUAL_ADDRESS: &str = "127.0.0.1:7430";
const USUAL_DURATION: Duration = Duration::from_secs(8 * 3600);
const COORDINATOR_PATIENCE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// Plain HTTP. For testers elsewhere, put a proxy with TLS in front
    #[arg(long, value_name = "ADDR", default_value = USUAL_ADDRESS, value_parser = socket_address)]
    listen: SocketAddr,
    /// Use a fleet's phones, through --coordinator and --redis, in place of this machine's
    #[arg(long = "fleet")]
    on_fleet: bool,
    /// With --fleet: opening again with the same key goes on with the same campaign
    #[arg(long, requires = "on_fleet")]
    key: Option<String>,
    #[command(flatten)]
    sessions: SessionArgs,
    #[command(flatten)]
    links: LinkArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    jvm: JvmArgs,
    #[command(flatten)]
    fleet_options: FleetOptions,
    #[command(flatten)]
    coordinator: CoordinatorArgs,
    #[command(flatten)]
    redis: RedisArgs,
}

/// The defaults of the checks and the reset are the Polariz paper's.
#[derive(clap::Args)]
#[command(next_help_heading = "Sessions")]
struct SessionArgs {
    /// A completion code needs this long on a phone
    #[arg(long, value_name = "D", default_value = "3m", value_parser = parse_duration)]
    min_time: Duration,
    /// A code needs this many activities
    #[arg(long, value_name = "N", default_value_t = 2)]
    min_activities: u64,
    /// A code needs this many lines in the phone's log
    #[arg(long, value_name = "N", default_value_t = 300)]
    min_log_lines: u64,
    /// Take the phone back after this long without input
    #[arg(long, value_name = "D", default_value = "2m", value_parser = parse_duration)]
    idle_limit: Duration,
    /// Take the phone back after this long in any case
    #[arg(long, value_name = "D", default_value = "30m", value_parser = parse_duration)]
    session_limit: Duration,
    /// Clear the app's data between sessions this often; 0s clears it for every tester
    #[arg(long, value_name = "D", default_value = "30m", value_parser = parse_duration)]
    reset_every: Duration,
}

impl SessionArgs {
    fn rules(&self) -> Rules {
        let checks = Checks {
            seconds: self.min_time.as_secs(),
            activities: self.min_activities,
            log_lines: self.min_log_lines,
        };
        let [idle_limit, session_limit] =
            [self.idle_limit, self.session_limit].map(|it| it.min(USUAL_DURATION));
        Rules { idle_limit, session_limit, reset_every: self.reset_every, checks }
    }
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let options = args.campaign.load()?.for_people(USUAL_DURATION);
    Clock::Real.block_on(async {
        let listener = TcpListener::bind(args.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}", args.listen)).or_trouble()?;
        let (key, address) =
            (args.links.key_file.read_or_make()?, listener.local_addr().or_trouble()?);
        let open = |relay: Arc<dyn Relay>, campaign: CampaignId| {
            args.links.print(&key, &address.to_string())?;
            terminal::tell(format_args!(
                "the portal is open on {address}; Ctrl-C closes it and writes the report"
            ));
            tokio::spawn(serve(listener, key, args.sessions.rules(), relay, campaign));
            Ok::<_, Failure>(())
        };
        if !args.on_fleet {
            let (plan, relay) = (
                Plan::make(options, &args.jvm, Clock::Real).await?,
                Arc::new(MemoryRelay::default()),
            );
            open(relay.clone(), CAMPAIGN)?;
            return plan.carry_out(relay).await;
        }
        if args.jvm.loosens() {
            terminal::tell("warning: on a fleet, each host's own flags say what an app may reach");
        }
        results::create(options.out())?;
        let submission = Submission::new(options, &args.fleet_options, args.key)?;
        let relay = Arc::new(RedisRelay::new(&args.redis.connect().await?));
        let mut session = Session::new(&args.coordinator)?;
        submission.upload(&session).await?;
        let (signals, id) = (Signals::catch()?, submission.queue(&session).await?.id);
        terminal::tell(format_args!("campaign {id}"));
        open(relay, id)?;
        session.patience = COORDINATOR_PATIENCE;
        submission.see_through(id, &session, signals, false).await
    })
}
