//! `tapswarm coordinator`.

use std::net::SocketAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::ValueHint;
use clap::builder::RangedU64ValueParser;
use humantime::parse_duration;
use tapswarm_config::settings::SettingsFile;
use tapswarm_config::text_file;
use tapswarm_coordinator::{
    CampaignStore, ConnectionLimits, Coordinator, ObjectArtifacts, Policy, RedisStore, Screens,
    ServeError, ServerSettings, StoreError, TlsIdentity, Webhook, serve,
};
use tapswarm_graph_redis::RedisGraphs;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::common::RedisArgs;
use super::telemetry::TelemetryArgs;
use crate::exit::{Exit, Failure, OrFailure};
use crate::fleet::client::DEFAULT_COORDINATOR;
use crate::runtime::socket_address;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tapswarm coordinator --artifacts /var/lib/tapswarm
  tapswarm coordinator --listen 0.0.0.0:7420 --redis rediss://redis.example \\
      --artifacts s3://ci/tapswarm --tokens tokens.toml --tls-cert cert.pem --tls-key key.pem")]
pub struct Args {
    /// The address to listen on. Any address but loopback needs --tokens or --allow-anonymous
    #[arg(long, value_name = "ADDR", env = "TAPSWARM_LISTEN", default_value = DEFAULT_COORDINATOR)]
    #[arg(value_parser = socket_address)]
    listen: SocketAddr,
    /// Where APKs and results are stored: a folder or s3://BUCKET/PREFIX. All of a fleet's
    /// coordinators must use the same one
    #[arg(long, value_name = "DIR_OR_URL", env = "TAPSWARM_ARTIFACTS")]
    #[arg(default_value = "tapswarm-artifacts", value_hint = ValueHint::AnyPath)]
    artifacts: String,
    #[command(flatten)]
    _settings: SettingsFile,

    /// A TOML file of bearer tokens and their roles
    #[arg(long, value_name = "FILE", env = "TAPSWARM_TOKENS", help_heading = "Access")]
    tokens: Option<PathBuf>,
    /// Without tokens, let anyone who can connect do everything
    #[arg(long, env = "TAPSWARM_ALLOW_ANONYMOUS", help_heading = "Access")]
    allow_anonymous: bool,
    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", env = "TAPSWARM_TLS_CERT", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", env = "TAPSWARM_TLS_KEY", help_heading = "Access")]
    tls_key: Option<PathBuf>,

    /// The largest APK to accept, in MiB
    #[arg(long, value_name = "N", env = "TAPSWARM_MAX_APK_MIB", help_heading = "Limits")]
    #[arg(default_value_t = 2048, value_parser = clap::value_parser!(u32).range(1..))]
    max_apk_mib: u32,
    /// The most connections to keep open. Each host, waiting client and browser has one
    #[arg(long, value_name = "N", env = "TAPSWARM_MAX_CONNECTIONS", help_heading = "Limits")]
    #[arg(default_value = "4096")]
    max_connections: NonZeroUsize,
    /// Close a connection that has had no call for this long
    #[arg(long, value_name = "D", env = "TAPSWARM_IDLE_TIMEOUT", help_heading = "Limits")]
    #[arg(default_value = "60s", value_parser = time_limit)]
    idle_timeout: Duration,
    /// The most calls a second for each submitter's or operator's token, unless it has a max_rate
    #[arg(long, value_name = "N", env = "TAPSWARM_MAX_RATE", help_heading = "Limits")]
    #[arg(default_value = "100")]
    max_rate: NonZeroU32,
    /// The longest duration that a campaign may have
    #[arg(long, value_name = "D", env = "TAPSWARM_MAX_DURATION", help_heading = "Limits")]
    #[arg(default_value = words(Policy::default().max_duration), value_parser = time_limit)]
    max_duration: Duration,
    /// The most campaigns that may wait or run at once
    #[arg(long, value_name = "N", env = "TAPSWARM_MAX_CAMPAIGNS", help_heading = "Limits")]
    #[arg(default_value_t = Policy::default().max_open_campaigns)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_campaigns: usize,
    /// How long finished campaigns and their results are kept
    #[arg(long, value_name = "D", env = "TAPSWARM_RETENTION", help_heading = "Limits")]
    #[arg(default_value = words(Policy::default().retention), value_parser = time_limit)]
    retention: Duration,
    /// How long phones keep exploring while their host cannot reach a coordinator
    #[arg(long, value_name = "D", env = "TAPSWARM_LEASE_TTL", help_heading = "Limits")]
    #[arg(default_value = words(Policy::default().lease_ttl), value_parser = time_limit)]
    lease_ttl: Duration,
    /// How long you can still roll back to release 0.1 after the last 0.1 coordinator has stopped.
    /// Redis then moves to a format that 0.1 cannot read
    #[arg(long, value_name = "D", env = "TAPSWARM_ROLLBACK_WINDOW", help_heading = "Limits")]
    #[arg(default_value = words(Policy::default().rollback_window), value_parser = time_limit)]
    rollback_window: Duration,

    /// Notify this URL of each finished campaign. Prefer the environment variable, since other
    /// users can see flags
    #[arg(
        long,
        value_name = "URL",
        env = "TAPSWARM_WEBHOOK_URL",
        hide_env_values = true,
        help_heading = "Webhook"
    )]
    webhook_url: Option<String>,
    /// Sign each notification with this secret, which needs at least 16 characters
    #[arg(
        long,
        value_name = "TEXT",
        env = "TAPSWARM_WEBHOOK_SECRET",
        hide_env_values = true,
        help_heading = "Webhook"
    )]
    webhook_secret: Option<String>,

    #[command(flatten)]
    redis: RedisArgs,
    #[command(flatten)]
    telemetry: TelemetryArgs,
}

fn words(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

fn time_limit(text: &str) -> anyhow::Result<Duration> {
    let allowed = Duration::from_secs(1)..=Duration::from_secs(3660 * 24 * 3600);
    Some(parse_duration(text)?)
        .filter(|limit| allowed.contains(limit))
        .context("give a duration from 1s to 10years")
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    args.telemetry.run("coordinator", 0.0, |shutdown| run(&args, shutdown))
}

fn server_settings(args: &Args) -> Result<ServerSettings, Failure> {
    let read_tokens =
        |path: &PathBuf| text_file::parse_secret_toml(path, &text_file::read(path, 1)?);
    let tokens = args.tokens.as_ref().map(read_tokens).transpose()?;
    let tls = match (&args.tls_cert, &args.tls_key) {
        (Some(certificate), Some(key)) => Some(TlsIdentity {
            certificate: text_file::read_pem(certificate)?,
            key: text_file::read_pem(key)?,
        }),
        (None, None) => None,
        _ => return Err(Failure::bad_input("give both --tls-cert and --tls-key, or neither")),
    };
    if !args.listen.ip().to_canonical().is_loopback() {
        if tokens.is_none() && !args.allow_anonymous {
            return Err(Failure::bad_input(format!(
                "anyone who reaches {} could install apps on the fleet's phones; give --tokens FILE, \
                 or --allow-anonymous on a network that you trust",
                args.listen
            )));
        }
        if tls.is_none() {
            tracing::warn!("without --tls-cert, tokens and APKs cross the network in the clear");
        }
    }
    let connections = ConnectionLimits {
        max_open: room_for_connections(args.max_connections.get()),
        idle_timeout: args.idle_timeout,
    };
    let max_apk_bytes = u64::from(args.max_apk_mib) << 20;
    Ok(ServerSettings { tokens, tls, max_apk_bytes, max_rate: args.max_rate, connections })
}

/// Half of the open files are kept for Redis, the artifact store and reports.
fn room_for_connections(wanted: usize) -> usize {
    let files = rlimit::increase_nofile_limit((wanted as u64).saturating_mul(2));
    let room = files.map_or(wanted, |files| wanted.min(files as usize / 2));
    if room < wanted {
        tracing::warn!("the limit on open files leaves room for only {room} connections; raise it");
    }
    room
}

fn webhook(args: &Args) -> Result<Option<Webhook>, Failure> {
    let [url, secret] = [&args.webhook_url, &args.webhook_secret]
        .map(|value| value.as_deref().map(str::trim).filter(|text| !text.is_empty()));
    match (url, secret) {
        (Some(url), Some(secret)) => Webhook::new(url, secret).map(Some).or_bad_input(),
        (None, None) => Ok(None),
        _ => Err(Failure::bad_input("give both --webhook-url and --webhook-secret, or neither")),
    }
}

async fn run(args: &Args, shutdown: CancellationToken) -> Result<(), Failure> {
    let (settings, webhook) = (server_settings(args)?, webhook(args)?);
    let artifacts = Arc::new(ObjectArtifacts::open(&args.artifacts).or_bad_input()?);
    artifacts.check().await.or_trouble()?;
    let Some(redis) = shutdown.run_until_cancelled(args.redis.connect()).await.transpose()? else {
        return Ok(());
    };
    redis.warnings().await.iter().for_each(|warning| tracing::warn!("{warning}"));
    let store = Arc::new(RedisStore::new(redis.clone()));
    // The second shows a user that still has the rights of release 0.1.
    if let Err(lasting @ StoreError::Unreadable(_)) =
        store.load().await.and(store.archive_size().await)
    {
        return Err(Failure::trouble(lasting));
    }
    let policy = Policy {
        lease_ttl: args.lease_ttl,
        max_duration: args.max_duration,
        max_open_campaigns: args.max_campaigns,
        retention: args.retention,
        rollback_window: args.rollback_window,
        has_webhook: webhook.is_some(),
    };
    let graphs = Arc::new(RedisGraphs::new(redis.clone()));
    let coordinator = Coordinator::new(Uuid::now_v7(), policy, store, graphs, artifacts.clone());
    let listener = TcpListener::bind(args.listen).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {}", args.listen)).or_trouble()?;
    let (address, scheme) = (
        listener.local_addr().or_trouble()?,
        if settings.tls.is_some() { "https" } else { "http" },
    );
    tracing::info!("listening on {address}, with the dashboard at {scheme}://{address}/");
    if let Some(webhook) = webhook {
        tokio::spawn(webhook.run(coordinator.clone(), shutdown.clone()));
    }
    let working = tokio::spawn(coordinator.clone().run(shutdown.clone()));
    match serve(
        listener,
        settings,
        coordinator,
        artifacts,
        Screens::new(redis.dedicated()),
        shutdown,
    )
    .await
    {
        Err(error @ ServeError::Tls(_)) => Err(error).or_bad_input(),
        served => served.or_trouble(),
    }?;
    working.await.or_trouble()
}
