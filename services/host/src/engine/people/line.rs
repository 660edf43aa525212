//! A phone's end of the relay.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::Hasher;
use tapswarm_fleet::{CampaignId, Fence, LeaseOrder};
use tapswarm_phone::{ImageFormat, Screenshot};
use tapswarm_relay::{Bulletin, Cue, Inbox, Relay, SessionView};
use tokio::time::{Instant, timeout};

/// An unchanged picture is sent again this often, in case it was lost.
const REPEAT_PICTURE: Duration = Duration::from_secs(3);

pub(super) struct Line {
    relay: Arc<dyn Relay>,
    campaign: CampaignId,
    fence: Fence,
    inbox: Inbox<Cue>,
    unread: VecDeque<Cue>,
    /// The last picture's hash, and when it went.
    shown: Option<(u64, Instant)>,
}

impl Line {
    pub(super) fn open(relay: Arc<dyn Relay>, lease: &LeaseOrder) -> Self {
        let (campaign, fence) = (lease.campaign, lease.fence);
        let inbox = relay.cues(campaign, fence);
        Self { relay, campaign, fence, inbox, unread: VecDeque::new(), shown: None }
    }

    pub(super) async fn next(&mut self, patience: Duration) -> Option<Cue> {
        match self.unread.pop_front() {
            Some(cue) => Some(cue),
            None => timeout(patience, self.inbox.next()).await.ok(),
        }
    }

    pub(super) fn has_input(&mut self) -> bool {
        while !self.unread.iter().any(|cue| matches!(cue, Cue::Input(..))) {
            let Some(cue) = self.inbox.try_next() else { return false };
            self.unread.push_back(cue);
        }
        true
    }

    pub(super) async fn post(&mut self, session: Option<SessionView>, shot: Option<Screenshot>) {
        self.shown.take_if(|(_, at)| session.is_none() || at.elapsed() > REPEAT_PICTURE);
        let picture = shot.and_then(|shot| {
            let kind = if shot.format() == ImageFormat::Png { "png" } else { "jpeg" };
            let bytes = shot.into_bytes();
            let hash = Hasher::new("picture").bytes(&bytes).finish();
            self.shown.is_none_or(|(known, _)| known != hash).then(|| {
                self.shown = Some((hash, Instant::now()));
                format!("data:image/{kind};base64,{}", STANDARD.encode(bytes))
            })
        });
        self.relay.post(self.campaign, &Bulletin { fence: self.fence, session, picture }).await;
    }
}
