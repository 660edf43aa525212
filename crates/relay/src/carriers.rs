//! The relay in one process, and over Redis's Pub/Sub, which its append-only file leaves out.

use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use parking_lot::Mutex;
use tapswarm_redis::Redis;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::Relay;

const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// A connection that a NAT has forgotten looks like a quiet channel, so a quiet one is replaced.
const SILENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct MemoryRelay(Mutex<HashMap<String, mpsc::Sender<Vec<u8>>>>);

#[async_trait]
impl Relay for MemoryRelay {
    async fn publish(&self, channel: &str, message: Vec<u8>) {
        if let Some(listener) = self.0.lock().get(channel) {
            let _ = listener.try_send(message);
        }
    }

    fn subscribe(&self, channel: String, listener: mpsc::Sender<Vec<u8>>) {
        self.0.lock().insert(channel, listener);
    }
}

pub struct RedisRelay(Redis);

impl RedisRelay {
    /// Pictures get a connection of their own, so that they hold up no step of another campaign.
    pub fn new(redis: &Redis) -> Self {
        Self(redis.dedicated())
    }
}

#[async_trait]
impl Relay for RedisRelay {
    async fn publish(&self, channel: &str, message: Vec<u8>) {
        // The subscription tells of the same trouble, and less often.
        let _ = self.0.query::<()>(redis::cmd("PUBLISH").arg(channel).arg(message)).await;
    }

    fn subscribe(&self, channel: String, listener: mpsc::Sender<Vec<u8>>) {
        let redis = self.0.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = listener.closed() => {}
                () = forward(&redis, &channel, &listener) => {}
            }
        });
    }
}

async fn forward(redis: &Redis, channel: &str, listener: &mpsc::Sender<Vec<u8>>) {
    let mut was_failing = false;
    loop {
        match redis.subscribe(channel).await {
            Ok(messages) => {
                was_failing = false;
                let mut messages = pin!(messages);
                while let Ok(Some(message)) = timeout(SILENCE, messages.next()).await {
                    let _ = listener.try_send(message);
                }
            }
            Err(error) => {
                if !std::mem::replace(&mut was_failing, true) {
                    tracing::warn!("testers and phones cannot reach each other: {error}");
                }
                sleep(RETRY_PAUSE).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tapswarm_fleet::{CampaignId, Fence};
    use tapswarm_testkit::RedisServer;

    use super::*;
    use crate::{Cue, SessionId};

    #[tokio::test]
    async fn a_cue_reaches_its_own_phone_alone() {
        let server = RedisServer::start();
        let redis = RedisRelay::new(&Redis::new(&server.url(), None, None).unwrap());
        let campaign: CampaignId = "0".repeat(32).parse().unwrap();
        for relay in [Arc::new(redis) as Arc<dyn Relay>, Arc::new(MemoryRelay::default())] {
            let mut inbox = relay.cues(campaign, Fence(1));
            let cue = |session| Cue::End(SessionId(session), None);
            let heard = async {
                loop {
                    relay.cue(campaign, Fence(2), &cue(2)).await;
                    relay.cue(campaign, Fence(1), &cue(1)).await;
                    if let Ok(heard) = timeout(RETRY_PAUSE / 10, inbox.next()).await {
                        break heard;
                    }
                }
            };
            assert_eq!(timeout(4 * SILENCE, heard).await, Ok(cue(1)));
        }
    }
}
