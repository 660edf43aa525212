//! A campaign whose phones wait for testers, and the portal in front of it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use humantime::parse_duration;
use tapswarm_config::{CampaignArgs, CampaignOptions};
use tapswarm_portal::{Checks, PhoneLog, Prospect, Rules, serve};
use tapswarm_protocol::CampaignId;
use tapswarm_relay::{MemoryRelay, Relay};
use tokio::net::TcpListener;

use super::links::LinkArgs;
use crate::exit::{Exit, Failure, OrFailure};
use crate::jvm::JvmArgs;
use crate::run::{CAMPAIGN, Plan};
use crate::runtime::{Clock, socket_address};
use crate::terminal;

pub const USUAL_ADDRESS: &str = "127.0.0.1:7430";
const USUAL_SCREENS: u64 = 2;
const USUAL_DURATION: Duration = Duration::from_secs(8 * 3600);

#[derive(clap::Args)]
pub struct Args {
    /// Plain HTTP. For testers elsewhere, put a proxy with TLS in front
    #[arg(long, value_name = "ADDR", default_value = USUAL_ADDRESS, value_parser = socket_address)]
    listen: SocketAddr,
    #[command(flatten)]
    sessions: SessionArgs,
    #[command(flatten)]
    links: LinkArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    jvm: JvmArgs,
    #[cfg(feature = "fleet")]
    #[command(flatten)]
    fleet: crate::fleet::portal::OnFleet,
}

/// The defaults of the checks and the reset are the Polariz paper's.
#[derive(clap::Args)]
#[command(next_help_heading = "Sessions")]
struct SessionArgs {
    /// A completion code needs this long on a phone
    #[arg(long, value_name = "D", default_value = "3m", value_parser = parse_duration)]
    min_time: Duration,
    /// A code needs this many screens, told apart by their titles [default: 2, unless
    /// --min-activities is given]
    #[arg(long, value_name = "N")]
    min_screens: Option<u64>,
    /// A code needs this many activities. Many apps have only one
    #[arg(long, value_name = "N")]
    min_activities: Option<u64>,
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
            screens: self.min_screens.or(self.min_activities.map(|_| 0)).unwrap_or(USUAL_SCREENS),
            activities: self.min_activities.unwrap_or(0),
            log_lines: self.min_log_lines,
        };
        let [idle_limit, session_limit] =
            [self.idle_limit, self.session_limit].map(|limit| limit.min(USUAL_DURATION));
        Rules { idle_limit, session_limit, reset_every: self.reset_every, checks }
    }
}

fn prospect(options: &CampaignOptions) -> Result<Prospect, Failure> {
    let app = options.read_app()?;
    let log = match (&app.model, options.uses_jvm()) {
        (Some(_), _) => PhoneLog::Empty,
        (None, true) => PhoneLog::AppOnly,
        (None, false) => PhoneLog::Usual,
    };
    Ok(Prospect {
        duration: options.duration.unwrap_or(USUAL_DURATION),
        activities: Some(app.activities.len() as u64).filter(|&count| count > 0),
        screens: app.model.map(|model| model.totals().screens as u64),
        log,
    })
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let options = args.campaign.load()?.for_people(USUAL_DURATION);
    for hurdle in args.sessions.rules().hurdles(&prospect(&options)?) {
        terminal::tell(format_args!("warning: {hurdle}"));
    }
    Clock::Real.block_on(async {
        let listener = TcpListener::bind(args.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}", args.listen)).or_trouble()?;
        let (key, address) =
            (args.links.key_file.read_or_make()?, listener.local_addr().or_trouble()?);
        let mut ledger = args.links.read_ledger()?;
        ledger.url = args.links.url.clone().or(Some(format!("http://{address}")));
        let open = |relay: Arc<dyn Relay>, campaign: CampaignId| {
            ledger.save();
            args.links.print(&key, &ledger)?;
            terminal::tell(format_args!(
                "the portal is open on {address}; Ctrl-C closes it and writes the report"
            ));
            tokio::spawn(serve(listener, key, ledger, args.sessions.rules(), relay, campaign));
            Ok::<_, Failure>(())
        };
        #[cfg(feature = "fleet")]
        if args.fleet.on_fleet {
            return args.fleet.run(options, &args.jvm, open).await;
        }
        let plan = Plan::make(options, &args.jvm, Clock::Real).await?;
        let relay = Arc::new(MemoryRelay::default());
        open(relay.clone(), CAMPAIGN)?;
        plan.carry_out(relay).await
    })
}
