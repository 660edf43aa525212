//! Checks the input, finds the phones, and presents what the campaign found.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Context as _;
use tapswarm_config::{
    Attachments, CampaignArgs, CampaignOptions, ConfigError, HistoryFile, ReportInputs,
};
use tapswarm_coordinator::LocalHistory;
use tapswarm_graph::{KnowledgeFile, MemoryGraphs};
use tapswarm_history::Provenance;
use tapswarm_jvm::Translation;
use tapswarm_mubot::{Advisor, LocalAdvisor, Models, RtenRuntime};
use tapswarm_phone::Rack;
use tapswarm_protocol::CampaignSpec;
use tapswarm_relay::{MemoryRelay, Relay};
use tapswarm_report::COVERAGE_FOLDER;
use tapswarm_simulator::SimulatedRack;
use tapswarm_strategies::registration;
use uuid::Uuid;

use super::embedded::Embedded;
use super::phones::Phones;
use crate::exit::{Exit, Failure, OrFailure};
use crate::jvm::{self, JvmArgs};
use crate::progress::counted;
use crate::runtime::Clock;
use crate::{outcome, results, terminal};

/// Simulated phones take no time of their own, so without a pause the clock would never move.
const MIN_VIRTUAL_THROTTLE: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tapswarm run --apk app.apk --duration 20m
  tapswarm run --apk base.apk --apk split_config.en.apk --serial R5CT102ABCD
  tapswarm run --package com.example.shop --steps 2000 --knowledge shop.knowledge.json
  tapswarm run --apk new.apk --changed-since old.apk --knowledge shop.knowledge.json
  tapswarm run --apk app.apk --build \"$COMMIT\" --history shop.history.db
  tapswarm run --apk app.apk --jvm --phones 2 --steps 1000
  tapswarm run --sim app.json.xz --phones 10 --steps 900 --seed 1
  tapswarm run campaign.toml --out results")]
pub struct Args {
    /// Print report.json instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    jvm: JvmArgs,
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let options = args.campaign.load()?;
    let clock = if options.sim.is_some() { Clock::Virtual } else { Clock::Real };
    let relay = Arc::new(MemoryRelay::default());
    clock.block_on(async {
        let plan = Plan::make(options, &args.jvm, clock).await?;
        Plan { prints_json: args.json, ..plan }.carry_out(relay).await
    })
}

/// A campaign whose input is sound and whose phones are there.
pub struct Plan {
    options: CampaignOptions,
    inputs: ReportInputs,
    spec: CampaignSpec,
    attachments: Attachments,
    graphs: Arc<MemoryGraphs>,
    advisor: Option<Arc<dyn Advisor>>,
    rack: Arc<dyn Rack>,
    /// For JVM phones. It is made ahead, so that it takes none of the campaign's time.
    translation: Option<Arc<Translation>>,
    history: Option<Arc<LocalHistory>>,
    clock: Clock,
    prints_json: bool,
}

impl Plan {
    /// Reads each file once, since it may be a pipe. The input is judged before the phones are,
    /// unless only they can name the app.
    pub async fn make(
        options: CampaignOptions,
        jvm: &JvmArgs,
        clock: Clock,
    ) -> Result<Self, Failure> {
        let (app, inputs) = (options.read_app()?, options.read_report_inputs()?);
        let (package, found) = match app.package {
            Some(package) => (package, None),
            None => {
                let phones = Phones::find(&options).await.map_err(|_| ConfigError::NoApp)?;
                (phones.simulated_app().await.ok_or(ConfigError::NoApp)?, Some(phones))
            }
        };
        let mut spec = options.spec(package, 1)?;
        let mut attachments = options.pack(&mut spec, &inputs)?;
        let history = history(&options, &mut spec, &mut attachments)?;
        let (graphs, advisor) = (graphs(&options, &spec)?, advisor(&options, &spec)?);
        let mut translation = None;
        let rack: Arc<dyn Rack> = if let Some(model) = app.model {
            spec.exploration.throttle = spec.exploration.throttle.max(MIN_VIRTUAL_THROTTLE);
            Arc::new(SimulatedRack::new(Arc::new(model), spec.max_phones as usize))
        } else if options.uses_jvm() {
            let rack = jvm.rack(spec.max_phones).await?;
            translation = Some(jvm::translate(&rack, &options.apk).await?);
            Arc::new(rack)
        } else {
            let phones = match found {
                Some(phones) => phones,
                None => Phones::find(&options).await.map_err(jvm::suggest)?,
            };
            options.size(&mut spec, phones.count)?;
            Arc::new(phones.rack)
        };
        results::create(options.out())?;
        Ok(Self {
            options,
            inputs,
            spec,
            attachments,
            graphs,
            advisor,
            rack,
            translation,
            history,
            clock,
            prints_json: false,
        })
    }

    pub async fn carry_out(self, relay: Arc<dyn Relay>) -> Result<Exit, Failure> {
        let Self {
            ref options,
            inputs,
            spec,
            attachments,
            graphs,
            advisor,
            rack,
            translation,
            history,
            clock,
            prints_json,
        } = self;
        let (package, out) = (&spec.package, options.out());
        results::set_aside(out)?;
        inputs.keep(out).or_trouble()?;
        let (one, many) = match &translation {
            Some(translation) => {
                jvm::save_classes(translation, &out.join(COVERAGE_FOLDER).join(jvm::CLASSES_FILE))?;
                ("JVM phone", "JVM phones")
            }
            None => ("phone", "phones"),
        };
        terminal::tell(format_args!(
            "exploring {package} on {} with seed {}",
            counted(spec.max_phones.into(), one, many),
            spec.exploration.seed
        ));
        let embedded = Embedded {
            rack,
            graphs: graphs.clone(),
            advisor,
            relay,
            apks: &options.apk,
            attachments: &attachments,
            out,
            history,
            clock,
        };
        let (mut status, interruption) = embedded.run(spec.clone()).await?;
        results::accept_interruption(&mut status, interruption, out)?;
        if let Some(path) = &options.knowledge
            && let Err(error) = graphs.knowledge(&spec.team, package).save(path, package)
        {
            terminal::tell(format_args!("warning: cannot write {}: {error}", path.display()));
        }
        if let Some(summary) = &status.summary {
            results::present(summary, out, prints_json)?;
        }
        outcome::judge(&status, interruption)
    }
}

fn graphs(options: &CampaignOptions, spec: &CampaignSpec) -> Result<Arc<MemoryGraphs>, Failure> {
    let graphs = MemoryGraphs::new(|| tokio::time::Instant::now().into_std());
    if let Some(path) = &options.knowledge {
        let knowledge = KnowledgeFile::load(path, &spec.package).or_bad_file(path)?;
        graphs.set_knowledge(&spec.team, &spec.package, knowledge);
    }
    Ok(Arc::new(graphs))
}

/// Also gives the campaign the replays that the history wants checked.
fn history(
    options: &CampaignOptions,
    spec: &mut CampaignSpec,
    attachments: &mut Attachments,
) -> Result<Option<Arc<LocalHistory>>, Failure> {
    let Some(HistoryFile { history, records, fingerprint }) = options.open_history()? else {
        return Ok(None);
    };
    let rechecks = history.rechecks(spec).context("cannot read the history").or_bad_input()?;
    spec.rechecks = rechecks.map(|file| attachments.add_steering(&file)).transpose()?;
    let submitted_unix_ms = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    let provenance = Provenance { id: Uuid::now_v7().to_string(), submitted_unix_ms, fingerprint };
    Ok(Some(Arc::new(LocalHistory::new(history, provenance, records))))
}

fn advisor(
    options: &CampaignOptions,
    spec: &CampaignSpec,
) -> Result<Option<Arc<dyn Advisor>>, Failure> {
    let mut strategies = spec.strategies.iter().filter_map(|share| registration(share.strategy));
    if options.bundle.is_none() && !strategies.any(|strategy| strategy.uses_model) {
        return Ok(None);
    }
    let mut models = Models::load(options.bundle.as_slice(), RtenRuntime::start).or_bad_input()?;
    models.select(spec.exploration.model.version()).or_bad_input()?;
    Ok(Some(Arc::new(LocalAdvisor::new(models))))
}
