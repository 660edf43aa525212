//! `tapswarm host`.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tapswarm_config::settings::SettingsFile;
use tapswarm_core::Serial;
use tapswarm_device::AdbRack;
use tapswarm_device::agent::default_jar_path;
use tapswarm_engine::HealthLimits;
use tapswarm_graph_redis::RedisGraphs;
use tapswarm_host::{Backends, Host, HostSettings, RemoteLink};
use tapswarm_mubot::{Advisor, LocalAdvisor, Models, RtenRuntime};
use tapswarm_phone::Rack;
use tapswarm_protocol::{MAX_PHONES, Name};
use tapswarm_redis::RedisRelay;
use tapswarm_simulator::{AppModel, SimulatedRack};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::common::RedisArgs;
use super::telemetry::TelemetryArgs;
use crate::exit::{Exit, Failure, OrFailure};
use crate::fleet::client::CoordinatorArgs;
use crate::jvm::JvmArgs;

const REDIAL_EVERY: Duration = Duration::from_secs(5);
/// Leaves room in a name for the number of a further worker.
const MAX_MACHINE_NAME: usize = 56;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tapswarm host --coordinator https://tapswarm.example:7420 --redis rediss://redis.example --label lab-a
  tapswarm host --jvm --phones 4
  tapswarm host --sim app.json.xz --phones 100")]
pub struct Args {
    /// This host's name, which must be unique in the fleet [default: the machine's name, with -2
    /// and so on added for more hosts on one machine]
    #[arg(long, env = "TAPSWARM_NAME")]
    name: Option<Name>,
    /// A label that campaigns can ask for; repeat it for more
    #[arg(long, env = "TAPSWARM_LABELS", value_delimiter = ',')]
    label: Vec<Name>,
    /// The folder for cached APKs and the spool, which holds results until they are uploaded
    /// [default: tapswarm/ in the user's state folder]
    #[arg(long, value_name = "DIR", env = "TAPSWARM_STATE_DIR")]
    state_dir: Option<PathBuf>,
    /// Pause the phones while this many MiB of results are waiting to be uploaded
    #[arg(long, value_name = "N", env = "TAPSWARM_MAX_SPOOL_MIB", default_value_t = 1024)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_spool_mib: u32,
    /// After SIGTERM, how long to wait for phones to stop and results to be uploaded
    #[arg(long, value_name = "D", env = "TAPSWARM_DRAIN_TIMEOUT", default_value = "25s")]
    #[arg(value_parser = humantime::parse_duration)]
    drain_timeout: Duration,
    #[command(flatten)]
    _settings: SettingsFile,

    /// Offer this phone, and connect to it if it is HOST:PORT; repeat it for more [default: all]
    #[arg(long, env = "TAPSWARM_SERIALS", value_delimiter = ',', help_heading = "Phones")]
    serial: Vec<Serial>,
    /// Offer JVM phones instead of adb's phones; they run the campaigns submitted with --jvm
    #[arg(long, env = "TAPSWARM_JVM", help_heading = "Phones")]
    jvm: bool,
    /// Offer simulated phones that run this simulated app, instead of adb's phones
    #[arg(long, value_name = "APP.json", env = "TAPSWARM_SIM", help_heading = "Phones")]
    sim: Option<PathBuf>,
    /// How many JVM phones or simulated phones to offer [default: 1]
    #[arg(long, value_name = "N", env = "TAPSWARM_SIM_PHONES", help_heading = "Phones")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PHONES)))]
    phones: Option<u32>,
    /// Quarantine a phone whose battery level is below this
    #[arg(long, value_name = "PERCENT", env = "TAPSWARM_MIN_BATTERY", help_heading = "Phones")]
    #[arg(default_value_t = 15, value_parser = clap::value_parser!(u8).range(..=100))]
    min_battery: u8,
    /// Quarantine a phone whose battery is hotter than this
    #[arg(long, value_name = "CELSIUS", env = "TAPSWARM_MAX_TEMPERATURE", help_heading = "Phones")]
    #[arg(default_value_t = 45.0, value_parser = celsius)]
    max_temperature: f32,
    #[command(flatten)]
    confinement: JvmArgs,

    /// Without --kafka, load this model file as well as the built-in model; repeat it for more. The
    /// first file becomes the model `default`
    #[arg(long, value_name = "FILE", env = "TAPSWARM_BUNDLES", value_delimiter = ',')]
    #[arg(help_heading = "Model")]
    bundle: Vec<PathBuf>,
    /// With --kafka, how long a phone waits for the model's answer before it continues without one
    #[arg(long, value_name = "D", env = "TAPSWARM_MODEL_DEADLINE", default_value = "500ms")]
    #[arg(value_parser = model_deadline, help_heading = "Model")]
    model_deadline: Duration,

    #[command(flatten)]
    coordinator: CoordinatorArgs,
    #[command(flatten)]
    redis: RedisArgs,
    #[command(flatten)]
    kafka: super::kafka::KafkaArgs,
    #[command(flatten)]
    telemetry: TelemetryArgs,
    /// With --otlp-endpoint, the fraction of steps to trace, from 0 to 1
    #[arg(long, value_name = "R", env = "TAPSWARM_TRACE_RATIO", default_value = "0.001")]
    #[arg(value_parser = ratio, help_heading = "Telemetry")]
    trace_ratio: f64,
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    args.telemetry.run("host", args.trace_ratio, |shutdown| run(&args, shutdown))
}

async fn run(args: &Args, shutdown: CancellationToken) -> Result<(), Failure> {
    let (rack, connection) = (rack(args).await?, args.coordinator.connect()?);
    #[cfg(feature = "kafka")]
    let Some(kafka) = shutdown.run_until_cancelled(kafka_advisor(args)).await.transpose()? else {
        return Ok(());
    };
    #[cfg(not(feature = "kafka"))]
    let kafka = args.kafka.refuse_if_given().map(|()| None)?;
    let advisor: Arc<dyn Advisor> = match kafka.clone() {
        Some(kafka) => kafka,
        None => Arc::new(LocalAdvisor::new(
            Models::load(&args.bundle, RtenRuntime::start).or_bad_input()?,
        )),
    };
    let usual = dirs::state_dir().unwrap_or_else(std::env::temp_dir).join("tapswarm");
    let root = args.state_dir.clone().unwrap_or(usual);
    let unusable = || format!("cannot keep the spool in {}; give --state-dir", root.display());
    let wanted = args.name.clone().unwrap_or_else(machine_name);
    let (slot, _lock) = claim_folder(&root, &wanted).with_context(unusable).or_bad_input()?;
    let name = args.name.clone().or(slot.parse().ok()).unwrap_or(wanted);
    let Some(redis) = shutdown.run_until_cancelled(args.redis.connect()).await.transpose()? else {
        return Ok(());
    };
    let link = RemoteLink::start(
        connection,
        name.clone(),
        &root.join(&slot),
        u64::from(args.max_spool_mib) << 20,
    );
    let link = Arc::new(link.with_context(unusable).or_bad_input()?);
    tracing::info!("offering phones as {name}, with the spool in {}", root.join(slot).display());
    let settings = HostSettings {
        name,
        labels: args.label.iter().cloned().collect(),
        serials: args.serial.iter().cloned().collect(),
        health: HealthLimits {
            min_battery_percent: args.min_battery,
            max_temperature_celsius: args.max_temperature,
        },
        is_shared: true,
        drain_timeout: args.drain_timeout,
    };
    let (relay, graphs) = (Arc::new(RedisRelay::new(&redis)), Arc::new(RedisGraphs::new(redis)));
    let backends = Backends { rack, graphs, advisor: Some(advisor), link, relay };
    let host = Host::new(settings, Uuid::now_v7(), backends);
    let ended = host.run(shutdown).await;
    #[cfg(feature = "kafka")]
    if let Some(kafka) = kafka {
        tracing::info!("requests to the model: {}", kafka.round_trips());
    }
    ended.context("the coordinator refuses this host").or_bad_input()
}

#[cfg(feature = "kafka")]
async fn kafka_advisor(
    args: &Args,
) -> Result<Option<Arc<tapswarm_kafka::PatientAdvisor>>, Failure> {
    let Some(settings) = args.kafka.settings()? else { return Ok(None) };
    if !args.bundle.is_empty() {
        return Err(Failure::bad_input("with --kafka, give --bundle to the inference workers"));
    }
    super::kafka::blame(
        tapswarm_kafka::PatientAdvisor::connect(settings, args.model_deadline).await,
    )
    .map(Some)
}

fn model_deadline(text: &str) -> Result<Duration, String> {
    let deadline = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let is_sensible = (Duration::from_millis(1)..=Duration::from_secs(30)).contains(&deadline);
    is_sensible.then_some(deadline).ok_or_else(|| "expected 1ms to 30s".to_owned())
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio)).ok_or("expected 0 to 1")
}

async fn rack(args: &Args) -> Result<Arc<dyn Rack>, Failure> {
    if args.jvm {
        if args.sim.is_some() || !args.serial.is_empty() {
            return Err(Failure::bad_input("--jvm cannot be combined with --sim or --serial"));
        }
        return Ok(Arc::new(args.confinement.rack(args.phones.unwrap_or(1)).await?));
    }
    if let Some(path) = &args.sim {
        let model = Arc::new(AppModel::load(path).or_bad_input()?);
        return Ok(Arc::new(SimulatedRack::new(model, args.phones.unwrap_or(1) as usize)));
    }
    if args.phones.is_some() {
        return Err(Failure::bad_input(
            "--phones counts simulated phones or JVM phones, and needs --sim or --jvm",
        ));
    }
    let rack = AdbRack::from_env(Some(default_jar_path())).or_bad_input()?;
    for serial in args.serial.clone() {
        let rack = rack.clone();
        // adb forgets a network phone when either side restarts. A failure shows in its listing.
        tokio::spawn(async move {
            loop {
                let _ = rack.connect(&serial).await;
                sleep(REDIAL_EVERY).await;
            }
        });
    }
    Ok(Arc::new(rack))
}

fn machine_name() -> Name {
    let name = gethostname::gethostname().display().to_string();
    let short = name.split('.').next().unwrap_or_default().chars().take(MAX_MACHINE_NAME);
    short.collect::<String>().parse().unwrap_or_default()
}

/// The first folder, of `NAME`, `NAME-2` and so on, that no other process holds. So a worker that
/// starts again finds its spool.
fn claim_folder(root: &Path, name: &Name) -> io::Result<(String, File)> {
    let mut number = 1;
    loop {
        let slot = if number == 1 { name.to_string() } else { format!("{name}-{number}") };
        fs::create_dir_all(root.join(&slot))?;
        let lock = File::create(root.join(&slot).join("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((slot, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// No phone is ever hotter than `nan`, which would turn the check off unnoticed.
fn celsius(text: &str) -> anyhow::Result<f32> {
    let degrees: f32 = text.parse()?;
    anyhow::ensure!(degrees > 0.0, "give a temperature above 0");
    Ok(degrees)
}
