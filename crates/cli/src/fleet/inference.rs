//! `tapswarm inference`.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use tapswarm_config::settings::SettingsFile;
use tapswarm_inference::{Batching, OnnxRuntime, Provider, Responder, serve};
use tapswarm_kafka::Cluster;
use tapswarm_mubot::{Models, Predictor};
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::kafka::{KafkaArgs, blame};
use super::telemetry::TelemetryArgs;
use crate::exit::{Exit, Failure, OrFailure};

/// Leaving the group takes a broker, which may be gone.
const LEAVE_WITHIN: Duration = Duration::from_secs(5);
const MAX_BATCH_WAIT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tapswarm inference --kafka kafka.example:9092
  tapswarm inference --kafka kafka.example:9092 --bundle shop-3.zip --provider cuda")]
pub struct Args {
    /// Serve this model file as well as the built-in model; repeat it for more. The first file
    /// becomes the model `default`
    #[arg(long, value_name = "FILE", env = "TAPSWARM_BUNDLES", value_delimiter = ',')]
    bundle: Vec<PathBuf>,
    /// What runs the model: cpu or cuda
    #[arg(long, value_name = "NAME", env = "TAPSWARM_PROVIDER", default_value = "cpu")]
    provider: Provider,
    /// ONNX Runtime's shared library [default: ORT_DYLIB_PATH, or else the system's]
    #[arg(long, value_name = "LIB", env = "TAPSWARM_ONNXRUNTIME")]
    onnxruntime: Option<PathBuf>,
    /// The most requests in one batch
    #[arg(long, value_name = "N", env = "TAPSWARM_BATCH_SIZE", default_value_t = 64)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    batch_size: u16,
    /// How long a request waits for others to join its batch
    #[arg(long, value_name = "D", env = "TAPSWARM_BATCH_WAIT", default_value = "2ms")]
    #[arg(value_parser = humantime::parse_duration)]
    batch_wait: Duration,
    #[command(flatten)]
    _settings: SettingsFile,

    #[command(flatten)]
    kafka: KafkaArgs,
    #[command(flatten)]
    telemetry: TelemetryArgs,
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    args.telemetry.clone().run("inference", 0.0, async |shutdown| {
        let token = shutdown.clone();
        let given_up = async {
            shutdown.cancelled().await;
            sleep(LEAVE_WITHIN).await;
        };
        tokio::select! {
            served = spawn_blocking(move || run(args, &token)) => served.or_trouble()?,
            () = given_up => Ok(()),
        }
    })
}

fn run(args: Args, shutdown: &CancellationToken) -> Result<(), Failure> {
    let no_broker =
        || Failure::bad_input("an inference worker needs a Kafka broker; give --kafka HOST:PORT");
    let settings = args.kafka.settings()?.ok_or_else(no_broker)?;
    if args.batch_wait > MAX_BATCH_WAIT {
        return Err(Failure::bad_input("--batch-wait can be 1s at most"));
    }
    let runtime = OnnxRuntime::open(&library(args.onnxruntime), args.provider).or_bad_input()?;
    let models = Models::load(&args.bundle, |bundle| runtime.start(bundle)).or_bad_input()?;
    let cluster = blame(Cluster::connect(settings))?;
    let versions: Vec<_> = models.all().iter().map(Predictor::version).collect();
    tracing::info!("serving {} on {}", versions.join(", "), args.provider);
    let batching = Batching { size: args.batch_size.into(), wait: args.batch_wait };
    blame(serve(&cluster, Responder::new(models), batching, shutdown))
}

fn library(named: Option<PathBuf>) -> PathBuf {
    let inherited = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty());
    match named.or(inherited.map(PathBuf::from)) {
        // The loader would not look for a bare name in the working folder.
        Some(path) => path.canonicalize().unwrap_or(path),
        None => format!("libonnxruntime{}", env::consts::DLL_SUFFIX).into(),
    }
}
