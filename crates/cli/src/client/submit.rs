//! `tapswarm submit`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;
use futures::stream;
use sha2::{Digest as _, Sha256};
use tapswarm_api::{PART_BYTES, v1};
use tapswarm_core::Hasher;
use tapswarm_fleet::{CampaignId, CampaignSpec, CampaignStatus, Digest};
use uuid::Uuid;

use super::commands::Waiting;
use super::session::{CALL_DEADLINE, STREAM_DEADLINE, Session, campaigns};
use super::{display, download, watch};
use crate::campaign::{CampaignArgs, CampaignOptions, FleetOptions};
use crate::context::Context;
use crate::exit::{Blame, Exit, Failure};
use crate::runtime::Signals;
use crate::{outcome, results, terminal};

/// Enough for a coordinator's restart, and short enough that a wrong URL is soon told.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Args {
    /// Show progress, download the results, and exit as `run` does; a signal cancels the campaign
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    waiting: Waiting,
    /// Submitting again with the same key, such as a CI job's id, finds the first campaign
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
    } else if !submission.context.is_empty() {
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
        (true, false) => terminal::print_json(&display::campaign_json(&status))?,
        (true, true) => terminal::tell(status.id),
    }
    let Some(signals) = signals else { return Ok(Exit::Clean) };
    session.patience = args.waiting.patience;
    submission.see_through(status.id, &session, signals, as_json).await
}

pub struct Submission {
    options: CampaignOptions,
    spec: CampaignSpec,
    context: Context,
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
        let (spec, context) = (spec(&options, flags)?, options.read_context()?);
        Ok(Self { options, spec, context, key: key.unwrap_or_else(|| Uuid::now_v7().to_string()) })
    }

    pub async fn upload(&self, session: &Session) -> Result<(), Failure> {
        upload_missing(session, &self.spec.apks, &self.options).await
    }

    pub async fn queue(&self, session: &Session) -> Result<CampaignStatus, Failure> {
        let (key, spec) = (self.key.clone(), Some(self.spec.clone().into()));
        let request = &v1::SubmitCampaignRequest { key, spec };
        let call = |it| async move { campaigns(it).submit_campaign(request.clone()).await };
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
                let rebuilt = download::results(session, id, options.out(), &self.context).await?;
                status.summary = rebuilt.or(status.summary);
            }
            Ok(status)
        };
        let mut interruption = None;
        let status = tokio::select! {
            status = finish() => status,
            signal = signals.next() => {
                interruption = Some(signal);
                terminal::tell("cancelling; the report follows");
                tokio::select! {
                    status = async { session.cancel(id).await?; finish().await } => status,
                    _ = signals.next() => Err(Failure::trouble(format!("left; `tapswarm fetch {id}` gets the results"))),
                }
            }
        }?;
        if as_json {
            terminal::print_json(&display::campaign_json(&status))?;
        } else if let Some(summary) = &status.summary {
            outcome::present(summary, Some(options.out()))?;
        }
        outcome::judge(&status, interruption)
    }
}

fn spec(options: &CampaignOptions, flags: &FleetOptions) -> Result<CampaignSpec, Failure> {
    let least = flags.min_phones.or(options.fleet.min_phones).unwrap_or(1);
    let package = options.read_app()?.package.ok_or_else(CampaignOptions::no_app)?;
    let mut spec = options.spec(package, least.max(options.serial.len() as u32).max(1))?;
    options.fleet.apply(&mut spec);
    flags.apply(&mut spec);
    for path in &options.apk {
        let digest = digest(path).with_context(|| format!("cannot read {}", path.display()));
        spec.apks.push(digest.or_bad_input()?);
    }
    spec.validate().or_bad_input()?;
    Ok(spec)
}

fn parts(mut file: File) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || {
        let mut part = Vec::with_capacity(PART_BYTES);
        let size = file.by_ref().take(PART_BYTES as u64).read_to_end(&mut part);
        size.map(|size| (size > 0).then_some(part)).transpose()
    })
}

fn digest(path: &Path) -> io::Result<Digest> {
    let mut hasher = Sha256::new();
    for part in parts(File::open(path)?) {
        hasher.update(part?);
    }
    Ok(<[u8; 32]>::from(hasher.finalize()).into())
}

async fn upload_missing(
    session: &Session,
    digests: &[Digest],
    options: &CampaignOptions,
) -> Result<(), Failure> {
    let request =
        &v1::FindMissingApksRequest { digests: digests.iter().map(Digest::to_string).collect() };
    let call = |it| async move { campaigns(it).find_missing_apks(request.clone()).await };
    let missing = session.call(CALL_DEADLINE, call).await?.into_inner().digests;
    for (digest, path) in
        request.digests.iter().zip(&options.apk).filter(|it| missing.contains(it.0))
    {
        terminal::tell(format_args!("uploading {}", path.display()));
        // A failed read cuts the upload short, which the digest then shows.
        let upload = |it| async move {
            let read = File::open(path).into_iter().flat_map(parts).map_while(Result::ok);
            let messages = read.map(|data| v1::UploadApkRequest { data: data.into() });
            campaigns(it).upload_apk(stream::iter(messages)).await
        };
        if session.call(STREAM_DEADLINE, upload).await?.into_inner().digest != *digest {
            let path = path.display();
            return Err(Failure::bad_input(format!(
                "{path} changed while it was read; submit again"
            )));
        }
    }
    Ok(())
}
