//! Channels with one listener each: a campaign's for its portal, and a lease's for its phone.

use std::marker::PhantomData;

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tapswarm_protocol::{CampaignId, Fence};
use tokio::sync::mpsc;

use crate::{PhoneStatus, PortalCommand};

/// A listener that falls further behind loses messages.
const INBOX_MESSAGES: usize = 256;

#[async_trait]
pub trait Relay: Send + Sync {
    async fn publish(&self, channel: &str, message: Vec<u8>);

    /// Delivers the channel's messages until `listener` is closed.
    fn subscribe(&self, channel: String, listener: mpsc::Sender<Vec<u8>>);
}

pub struct Inbox<T>(mpsc::Receiver<Vec<u8>>, PhantomData<T>);

impl dyn Relay {
    pub fn statuses(&self, campaign: CampaignId) -> Inbox<PhoneStatus> {
        self.inbox(channel(campaign, None))
    }

    pub fn commands(&self, campaign: CampaignId, fence: Fence) -> Inbox<PortalCommand> {
        self.inbox(channel(campaign, Some(fence)))
    }

    pub async fn post(&self, campaign: CampaignId, status: &PhoneStatus) {
        self.publish(&channel(campaign, None), json(status)).await;
    }

    pub async fn command(&self, campaign: CampaignId, fence: Fence, command: &PortalCommand) {
        self.publish(&channel(campaign, Some(fence)), json(command)).await;
    }

    fn inbox<T>(&self, channel: String) -> Inbox<T> {
        let (listener, messages) = mpsc::channel(INBOX_MESSAGES);
        self.subscribe(channel, listener);
        Inbox(messages, PhantomData)
    }
}

impl<T: DeserializeOwned> Inbox<T> {
    /// May be cancelled. A message that only a later release knows is skipped.
    pub async fn next(&mut self) -> T {
        while let Some(bytes) = self.0.recv().await {
            if let Ok(message) = serde_json::from_slice(&bytes) {
                return message;
            }
        }
        std::future::pending().await
    }

    pub fn try_next(&mut self) -> Option<T> {
        std::iter::from_fn(|| self.0.try_recv().ok())
            .find_map(|message| serde_json::from_slice(&message).ok())
    }
}

fn channel(campaign: CampaignId, phone: Option<Fence>) -> String {
    let listener = phone.map_or("portal".to_owned(), |fence| fence.to_string());
    format!("relay:{campaign}:{listener}")
}

fn json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("messages have no keys but texts")
}
