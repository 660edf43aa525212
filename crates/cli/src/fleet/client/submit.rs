//! `tapswarm submit`.

use std::time::Duration;

use tapswarm_api::json::campaign_json;
use tapswarm_api::v1;
use tapswarm_config::{
    Attachments, CampaignArgs, CampaignOptions, ConfigError, FleetOptions, ReportInputs,
};
use tapswarm_core::Hasher;
use tapswarm_protocol::{CampaignId, CampaignSpec, CampaignStatus};
use uuid::Uuid;

use super::commands::Waiting;
use super::session::{CALL_DEADLINE, Session, campaigns};
use super::{download, upload, watch};
use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Signals;
use crate::{outcome, results, terminal};

/// Enough for a coordinator's restart, and short enough that a wrong URL is soon told.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Args {
    /// Show progress, download the results, and exit with the same status as `run` would. Ctrl-C or
    /// SIGTERM cancels the campaign
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    waiting: Waiting,
    /// An idempotency key, such as a CI job's id. Submitting again with the same key returns the
    /// first campaign instead of starting another
    #[arg(long)]
    key: Option<String>,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    fleet: FleetOptions,
}

pub async fn execute(args: Args, mut session: Session, as_json: bool) -> Result<Exit, Failure> {
    let submission = Submission::new(args.campaign.load()?, &args.fleet, args.key)?;
    if args.wait {
        results::create(submission.options.out())?;
    } else if !submission.inputs.is_empty() {
        terminal::tell(
            "warning: without --wait, give --hotspots and --baseline to `tapswarm fetch` instead",
        );
    }
    session.patience = FIRST_PATIENCE.min(args.waiting.patience);
    submission.upload(&session).await?;
    let signals = args.wait.then(Signals::catch).transpose()?;
    let status = submission.queue(&session).await?;
    match (as_json, args.wait) {
        (false, _) => terminal::print(status.id)?,
        (true, false) => terminal::print_json(&campaign_json(&status))?,
        (true, true) => terminal::tell(status.id),
    }
    let Some(signals) = signals else { return Ok(Exit::Clean) };
    session.patience = args.waiting.patience;
    submission.see_through(status.id, &session, signals, as_json).await
}

pub struct Submission {
    options: CampaignOptions,
    spec: CampaignSpec,
    inputs: ReportInputs,
    attachments: Attachments,
    key: String,
}

impl Submission {
    pub fn new(
        mut options: CampaignOptions,
        flags: &FleetOptions,
        key: Option<String>,
    ) -> Result<Self, Failure> {
        // A repeated submission must be the same one, seed included.
        let seed_of = |key: &String| Hasher::new("key").text(key).finish() % 1_000_000_000;
        options.seed = options.seed.or(key.as_ref().map(seed_of));
        let (mut spec, inputs) = (spec(&options, flags)?, options.read_report_inputs()?);
        let mut attachments = options.pack(&mut spec, &inputs)?;
        // Only hosts need it, and a large one would be held for as long as the campaign runs.
        attachments.mapping = None;
        spec.apks = Vec::new();
        for path in &options.apk {
            // Hosts then need no bundletool, and all phones get one signature.
            spec.apks.push(attachments.add(&tapswarm_device::installable(path).or_bad_input()?)?);
        }
        Ok(Self {
            options,
            spec,
            inputs,
            attachments,
            key: key.unwrap_or_else(|| Uuid::now_v7().to_string()),
        })
    }

    pub async fn upload(&self, session: &Session) -> Result<(), Failure> {
        upload::missing(session, &self.attachments).await
    }

    pub async fn queue(&self, session: &Session) -> Result<CampaignStatus, Failure> {
        let (key, spec) = (self.key.clone(), Some(self.spec.clone().into()));
        let request = &v1::SubmitCampaignRequest { key, spec };
        let call =
            |transport| async move { campaigns(transport).submit_campaign(request.clone()).await };
        session.call(CALL_DEADLINE, call).await?.into_inner().try_into().or_trouble()
    }

    /// Follows the campaign to its end, and downloads its results. A signal cancels it.
    pub async fn see_through(
        &self,
        id: CampaignId,
        session: &Session,
        mut signals: Signals,
        as_json: bool,
    ) -> Result<Exit, Failure> {
        let options = &self.options;
        let finish = || async {
            let mut status = watch::until_finished(session, id).await?;
            if status.summary.is_some() {
                let rebuilt = download::results(session, id, options.out(), &self.inputs).await?;
                status.summary = rebuilt.or(status.summary);
            }
            Ok(status)
        };
        let mut interruption = None;
        let mut status = tokio::select! {
            status = finish() => status,
            signal = signals.next() => {
                interruption = Some(signal);
                terminal::tell("cancelling; the report follows");
                tokio::select! {
                    status = async { session.cancel(id).await?; finish().await } => status,
                    _ = signals.next() => Err(Failure::trouble(format!("stopped waiting; `tapswarm fetch {id}` gets the results"))),
                }
            }
        }
        // The coordinator has taken the campaign, so the input was sound.
        .map_err(Failure::into_trouble)?;
        results::accept_interruption(&mut status, interruption, options.out())?;
        if as_json {
            terminal::print_json(&campaign_json(&status))?;
        } else if let Some(summary) = &status.summary {
            outcome::present(summary, Some(options.out()))?;
        }
        outcome::judge(&status, interruption)
    }
}

fn spec(options: &CampaignOptions, flags: &FleetOptions) -> Result<CampaignSpec, Failure> {
    let least = flags.min_phones.or(options.fleet.min_phones).unwrap_or(1);
    let package = options.read_app()?.package.ok_or(ConfigError::NoApp)?;
    let mut spec = options.spec(package, least.max(options.serial.len() as u32).max(1))?;
    options.fleet.apply(&mut spec);
    flags.apply(&mut spec);
    spec.validate().or_bad_input()?;
    Ok(spec)
}
