//! The handle that stores make their calls through.

use std::fmt;
use std::sync::Arc;

use futures::{Stream, StreamExt};
use redis::{Cmd, ConnectionAddr, FromRedisValue, InfoDict, Script, ScriptInvocation};

use crate::link::{Link, within_deadline};
use crate::{RedisError, target};

/// Clones share one connection.
///
/// A call may take effect although it fails or is cancelled, and it is sent again when its
/// connection closes. So every call must be safe to repeat.
#[derive(Clone)]
pub struct Redis(Arc<Link>);

impl Redis {
    /// Connects at the first call. `password` overrides the URL's, and `authority_pem` replaces
    /// the system's certificate authorities.
    pub fn new(
        url: &str,
        password: Option<&str>,
        authority_pem: Option<&[u8]>,
    ) -> Result<Self, RedisError> {
        Ok(Self(Link::new(target::client(url, password, authority_pem)?)))
    }

    /// The same server on another connection, for commands that block.
    pub fn dedicated(&self) -> Self {
        Self(Link::new(self.0.client.clone()))
    }

    /// Whether the server answers, accepts the login and runs scripts.
    pub async fn check(&self) -> Result<(), RedisError> {
        self.run(&Script::new("return redis.call('TIME')").prepare_invoke()).await
    }

    /// Settings of the server that can lose data. Empty if it does not tell.
    pub async fn warnings(&self) -> Vec<String> {
        let Ok(info) = self.query::<InfoDict>(&redis::cmd("INFO")).await else { return Vec::new() };
        let (address, mut warnings) = (self.address(), Vec::new());
        if info.get("aof_enabled") == Some(0) {
            warnings.push(format!(
                "Redis at {address} has no append-only file, so its restart loses campaigns; set `appendonly yes`"
            ));
        }
        if let Some(policy) =
            info.get::<String>("maxmemory_policy").filter(|policy| policy != "noeviction")
        {
            warnings.push(format!(
                "Redis at {address} may evict keys that are in use ({policy}); set `maxmemory-policy noeviction`"
            ));
        }
        warnings
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, RedisError> {
        self.0
            .call(|mut connection| async move { command.query_async(&mut connection).await })
            .await
    }

    /// Loads the script first if the server does not know it, as after a restart.
    pub async fn run<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, RedisError> {
        self.0
            .call(|mut connection| async move { script.invoke_async(&mut connection).await })
            .await
    }

    /// A channel's messages, on a connection of their own. The stream ends when that closes.
    pub async fn subscribe(
        &self,
        channel: &str,
    ) -> Result<impl Stream<Item = Vec<u8>> + use<>, RedisError> {
        let subscribed = async {
            let mut connection = self.0.client.get_async_pubsub().await?;
            connection.subscribe(channel).await.map(|()| connection.into_on_message())
        };
        let messages = within_deadline(&self.0.client, subscribed).await?;
        Ok(messages.map(|message| message.get_payload_bytes().to_vec()))
    }

    fn address(&self) -> &ConnectionAddr {
        self.0.client.get_connection_info().addr()
    }
}

impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Redis at {}", self.address())
    }
}
