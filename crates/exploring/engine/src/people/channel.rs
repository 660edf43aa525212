//! A phone's end of the relay.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::{Hasher, data_url};
use tapswarm_phone::Screenshot;
use tapswarm_protocol::{CampaignId, Fence, LeaseOrder};
use tapswarm_relay::{Inbox, PhoneStatus, PortalCommand, Relay, SessionView};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

/// An unchanged picture is sent again this often, in case it was lost.
const REPEAT_PICTURE: Duration = Duration::from_secs(3);

pub(super) struct PortalChannel {
    relay: Arc<dyn Relay>,
    campaign: CampaignId,
    fence: Fence,
    inbox: Inbox<PortalCommand>,
    unread: VecDeque<PortalCommand>,
    /// The last picture's hash, and when it went.
    shown: Option<(u64, Instant)>,
}

impl PortalChannel {
    pub(super) fn open(relay: Arc<dyn Relay>, lease: &LeaseOrder) -> Self {
        let (campaign, fence) = (lease.campaign, lease.fence);
        let inbox = relay.commands(campaign, fence);
        Self { relay, campaign, fence, inbox, unread: VecDeque::new(), shown: None }
    }

    pub(super) async fn next(&mut self, patience: Duration) -> Option<PortalCommand> {
        match self.unread.pop_front() {
            Some(command) => Some(command),
            None => timeout(patience, self.inbox.next()).await.ok(),
        }
    }

    pub(super) fn has_input(&mut self) -> bool {
        while !self.unread.iter().any(|command| matches!(command, PortalCommand::Input(..))) {
            let Some(command) = self.inbox.try_next() else { return false };
            self.unread.push_back(command);
        }
        true
    }

    pub(super) async fn post(&mut self, session: Option<SessionView>, shot: Option<Screenshot>) {
        self.shown.take_if(|(_, at)| session.is_none() || at.elapsed() > REPEAT_PICTURE);
        let mut picture = None;
        if let Some(shot) = shot
            && let Ok(url) =
                spawn_blocking(|| data_url(shot.format().extension(), &shot.into_bytes())).await
        {
            let hash = Hasher::new("picture").text(&url).finish();
            if self.shown.is_none_or(|(known, _)| known != hash) {
                (self.shown, picture) = (Some((hash, Instant::now())), Some(url));
            }
        }
        self.relay.post(self.campaign, &PhoneStatus { fence: self.fence, session, picture }).await;
    }
}
