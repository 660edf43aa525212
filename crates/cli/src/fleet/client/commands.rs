//! The client's flags, and the commands that are one call and a table.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tapswarm_api::json::{campaign_json, device_json};
use tapswarm_api::v1::device_service_client::DeviceServiceClient;
use tapswarm_api::{MAX_MESSAGE_BYTES, v1};
use tapswarm_config::ReportFlags;
use tapswarm_config::settings::SettingsFile;
use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, CampaignStatus, DeviceStatus, Name};

use super::session::{CALL_DEADLINE, CoordinatorArgs, Session, campaigns};
use super::{display, download, submit, watch};
use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Clock;
use crate::{outcome, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Queue a campaign on a fleet, and print its id
    #[command(after_help = "\
Examples:
  tapswarm submit --apk app.apk --phones 20 --duration 20m --wait --out results
  tapswarm submit campaign.toml --key \"$CI_JOB_ID\" --min-api 33 --label lab-a")]
    Submit(Box<Client<submit::Args>>),
    /// List a fleet's campaigns, or show one
    Status(Client<StatusArgs>),
    /// Follow a campaign to its end, and exit with the same status as `run` would
    Watch(Client<WatchArgs>),
    /// Stop a campaign; its report still covers what was done
    Cancel(Client<Campaign>),
    /// Download a finished campaign's results
    Fetch(Client<FetchArgs>),
    /// List a fleet's phones
    Devices(Client<DevicesArgs>),
    /// Take a host, or one of its phones, out of service
    #[command(
        after_help = "Examples:\n  tapswarm drain rack-3\n  tapswarm drain rack-3 R5CT102ABCD"
    )]
    Drain(Client<HostOrPhone>),
    /// Put a drained host or phone back into service
    Undrain(Client<HostOrPhone>),
    /// Remove an offline host or phone from the fleet's list
    Remove(Client<HostOrPhone>),
}

#[derive(clap::Args)]
pub struct Client<T: clap::Args> {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    _settings: SettingsFile,
    #[command(flatten)]
    args: T,
    #[command(flatten)]
    coordinator: CoordinatorArgs,
}

#[derive(clap::Args)]
pub struct Campaign {
    /// The campaign's id
    id: CampaignId,
}

#[derive(clap::Args)]
pub struct Waiting {
    /// How long to keep retrying when no coordinator can be reached
    #[arg(long, value_name = "D", env = "TAPSWARM_PATIENCE", default_value = "10m")]
    #[arg(value_parser = humantime::parse_duration)]
    pub patience: Duration,
}

#[derive(clap::Args)]
pub struct StatusArgs {
    /// A campaign's id [default: list the newest]
    id: Option<CampaignId>,
    /// How many campaigns to list
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

#[derive(clap::Args)]
pub struct WatchArgs {
    #[command(flatten)]
    campaign: Campaign,
    #[command(flatten)]
    waiting: Waiting,
}

#[derive(clap::Args)]
pub struct FetchArgs {
    #[command(flatten)]
    campaign: Campaign,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = tapswarm_config::DEFAULT_RESULTS_FOLDER)]
    out: PathBuf,
    #[command(flatten)]
    inputs: ReportFlags,
}

#[derive(clap::Args)]
pub struct DevicesArgs {
    /// Only this host's phones
    host: Option<Name>,
}

#[derive(clap::Args)]
pub struct HostOrPhone {
    /// The host's name, as `tapswarm devices` lists it
    host: Name,
    /// The serial of one of the host's phones [default: all]
    serial: Option<Serial>,
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Submit(client) => client.run(submit::execute),
        Command::Status(client) => client.run(status),
        Command::Watch(client) => client.run(follow),
        Command::Cancel(client) => client.run(cancel),
        Command::Fetch(client) => client.run(fetch),
        Command::Devices(client) => client.run(devices),
        Command::Drain(client) => client.run(|args, it, json| drain(args, it, json, true)),
        Command::Undrain(client) => client.run(|args, it, json| drain(args, it, json, false)),
        Command::Remove(client) => client.run(remove),
    }
}

type Outcome = Result<Exit, Failure>;

impl<T: clap::Args> Client<T> {
    fn run<F: Future<Output = Outcome>>(
        self,
        command: impl FnOnce(T, Session, bool) -> F,
    ) -> Outcome {
        Clock::Real.block_on(async {
            command(self.args, Session::new(&self.coordinator)?, self.json).await
        })
    }
}

fn show(status: &CampaignStatus, as_json: bool) -> Outcome {
    if as_json {
        terminal::print_json(&campaign_json(status))?;
    } else {
        terminal::print(display::campaign_details(status))?;
    }
    Ok(Exit::Clean)
}

async fn status(args: StatusArgs, session: Session, as_json: bool) -> Outcome {
    if let Some(id) = args.id {
        return show(&session.campaign(id).await?, as_json);
    }
    let (mut listed, mut page_token) = (Vec::new(), Some(String::new()));
    while let Some(token) = page_token.take().filter(|_| listed.len() < args.limit) {
        let page_size = (args.limit - listed.len()).try_into().unwrap_or(u32::MAX);
        let request = &v1::ListCampaignsRequest { page_size, page_token: token };
        let call =
            |transport| async move { campaigns(transport).list_campaigns(request.clone()).await };
        let page = session.call(CALL_DEADLINE, call).await?.into_inner();
        for campaign in page.campaigns {
            listed.push(CampaignStatus::try_from(campaign).or_trouble()?);
        }
        page_token = Some(page.next_page_token).filter(|token| !token.is_empty());
    }
    if as_json {
        let campaigns: Vec<_> = listed.iter().map(campaign_json).collect();
        terminal::print_json(&json!({ "campaigns": campaigns }))?;
    } else {
        terminal::print(display::campaign_table(&listed))?;
    }
    Ok(Exit::Clean)
}

async fn follow(args: WatchArgs, mut session: Session, as_json: bool) -> Outcome {
    let id = session.campaign(args.campaign.id).await?.id;
    session.patience = args.waiting.patience;
    let status = watch::until_finished(&session, id).await?;
    if as_json {
        show(&status, true)?;
    } else if let Some(summary) = &status.summary {
        outcome::present(summary, None)?;
    }
    outcome::judge(&status, None)
}

async fn cancel(args: Campaign, session: Session, as_json: bool) -> Outcome {
    show(&session.cancel(args.id).await?, as_json)
}

async fn fetch(args: FetchArgs, session: Session, as_json: bool) -> Outcome {
    let (id, inputs) = (args.campaign.id, args.inputs.read()?);
    let rebuilt = download::results(&session, id, &args.out, &inputs).await?;
    let mut status = session.campaign(id).await?;
    status.summary = rebuilt.or(status.summary);
    match status.summary.as_ref().filter(|_| !as_json) {
        Some(summary) => outcome::present(summary, Some(&args.out)).map(|()| Exit::Clean),
        None => show(&status, as_json),
    }
}

async fn devices(args: DevicesArgs, session: Session, as_json: bool) -> Outcome {
    let call = |transport| async {
        let mut client =
            DeviceServiceClient::new(transport).max_decoding_message_size(MAX_MESSAGE_BYTES);
        client.list_devices(v1::ListDevicesRequest {}).await
    };
    let mut listed = Vec::new();
    for device in session.call(CALL_DEADLINE, call).await?.into_inner().devices {
        listed.push(DeviceStatus::try_from(device).or_trouble()?);
    }
    listed.retain(|device| args.host.as_ref().is_none_or(|host| *host == device.host));
    if as_json {
        let devices: Vec<_> = listed.iter().map(device_json).collect();
        terminal::print_json(&json!({ "devices": devices }))?;
    } else {
        terminal::print(display::device_table(&listed))?;
    }
    Ok(Exit::Clean)
}

async fn drain(args: HostOrPhone, session: Session, as_json: bool, drained: bool) -> Outcome {
    let serial = args.serial.map(|serial| serial.to_string());
    let request = &v1::SetDrainedRequest { host: args.host.to_string(), serial, drained };
    let call = |transport| async move {
        DeviceServiceClient::new(transport).set_drained(request.clone()).await
    };
    session.call(CALL_DEADLINE, call).await?;
    devices(DevicesArgs { host: Some(args.host) }, session, as_json).await
}

async fn remove(args: HostOrPhone, session: Session, as_json: bool) -> Outcome {
    let serial = args.serial.map(|serial| serial.to_string());
    let request = &v1::RemoveDeviceRequest { host: args.host.to_string(), serial };
    let call = |transport| async move {
        DeviceServiceClient::new(transport).remove_device(request.clone()).await
    };
    session.call(CALL_DEADLINE, call).await?;
    devices(DevicesArgs { host: Some(args.host) }, session, as_json).await
}
