//! Follows a campaign to its end, across coordinators' restarts.

use std::time::Duration;

use tapswarm_protocol::{CampaignId, CampaignStatus, Phase};
use tokio::time::sleep;
use tonic::Status;

use super::session::{CALL_DEADLINE, Session, campaigns, naming, next_message};
use crate::exit::{Failure, OrFailure};
use crate::progress::Progress;

const REOPEN_PAUSE: Duration = Duration::from_millis(200);

pub async fn until_finished(session: &Session, id: CampaignId) -> Result<CampaignStatus, Failure> {
    let (mut progress, mut has_existed) = (Progress::new(), false);
    loop {
        // The patience starts afresh with each stream that gave a message.
        let open = |transport| async move {
            let mut stream = campaigns(transport).watch_campaign(naming(id)).await?.into_inner();
            let first = stream
                .message()
                .await?
                .ok_or_else(|| Status::unavailable("the coordinator closed the stream"))?;
            Ok((first, stream))
        };
        let opened = session.call(CALL_DEADLINE, open).await;
        // A campaign that was there and is gone has been lost with Redis's data.
        let (first, mut stream) =
            opened.map_err(|failure| if has_existed { failure.into_trouble() } else { failure })?;
        has_existed = true;
        let mut message = Some(first);
        while let Some(campaign) = message {
            let status = CampaignStatus::try_from(campaign).or_trouble()?;
            if status.phase == Phase::Finished {
                return Ok(status);
            }
            progress.show(&status);
            // A lasting error comes back when the stream is opened again.
            message = next_message(&mut stream).await.unwrap_or(None);
        }
        sleep(REOPEN_PAUSE).await;
    }
}
