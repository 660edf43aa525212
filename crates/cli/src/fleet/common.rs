//! What the services share: Redis, and a way to stop.

use std::path::PathBuf;
use std::sync::Once;

use backon::Retryable;
use tapswarm_config::text_file;
use tapswarm_redis::{BACKOFF, Credentials, Redis, RedisError};
use tokio_util::sync::CancellationToken;

use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Signals;

#[derive(clap::Args)]
#[command(next_help_heading = "Redis")]
pub struct RedisArgs {
    /// redis://[USER@]HOST[:PORT][/DB], redis+sentinel://HOST:PORT[,HOST:PORT]/NAME or
    /// redis+cluster://HOST:PORT[,HOST:PORT]; write rediss for TLS
    #[arg(long, value_name = "URL", env = "TAPSWARM_REDIS", hide_env_values = true)]
    #[arg(default_value = "redis://127.0.0.1:6379")]
    redis: String,
    /// The Redis password. Prefer the environment variable, since other users can see flags
    #[arg(long, value_name = "PASSWORD", env = "TAPSWARM_REDIS_PASSWORD", hide_env_values = true)]
    redis_password: Option<String>,
    /// The Sentinels' own password, if they have one. Prefer the environment variable
    #[arg(long, value_name = "PASSWORD", env = "TAPSWARM_REDIS_SENTINEL_PASSWORD")]
    #[arg(hide_env_values = true)]
    redis_sentinel_password: Option<String>,
    /// The CA that signed Redis's certificate, in PEM [default: the system's]
    #[arg(long, value_name = "FILE", env = "TAPSWARM_REDIS_CA")]
    redis_ca: Option<PathBuf>,
}

impl RedisArgs {
    pub fn is_given(&self) -> bool {
        !self.redis.is_empty()
    }

    pub fn open(&self) -> Result<Redis, Failure> {
        let authority = self.redis_ca.as_deref().map(text_file::read_pem).transpose()?;
        let [password, sentinel_password] = [&self.redis_password, &self.redis_sentinel_password]
            .map(|password| password.as_deref().filter(|password| !password.is_empty()));
        let authority_pem = authority.as_deref();
        Redis::new(&self.redis, Credentials { password, sentinel_password, authority_pem })
            .or_bad_input()
    }

    /// Waits for a Redis that is not up yet, since services start in any order.
    pub async fn connect(&self) -> Result<Redis, Failure> {
        let redis = self.open()?;
        let warned = Once::new();
        let warn = |error: &_, _| warned.call_once(|| tracing::warn!("waiting for Redis: {error}"));
        let check = (|| redis.check()).retry(BACKOFF).when(RedisError::is_passing).notify(warn);
        check.await.map(|()| redis.clone()).or_bad_input()
    }
}

/// The first signal cancels the token that `service` is given, and a second ends it at once.
pub async fn until_stopped<F: Future<Output = Result<(), Failure>>>(
    service: impl FnOnce(CancellationToken) -> F,
) -> Result<Exit, Failure> {
    let (mut signals, shutdown) = (Signals::catch()?, CancellationToken::new());
    let stopping = async {
        signals.next().await;
        tracing::info!("stopping");
        shutdown.cancel();
        signals.next().await;
    };
    tokio::select! {
        served = service(shutdown.clone()) => served.map(|()| Exit::Clean),
        () = stopping => Err(Failure::trouble("stopped at once by a second signal")),
    }
}
