//! Waits for a tester, has their session recorded, and triages its crashes before the next.

use std::convert::Infallible;
use std::time::Duration;

use tapswarm_core::{Author, ScriptBuilder, TimedStep};
use tapswarm_relay::PortalCommand;
use tokio::time::Instant;

use super::channel::PortalChannel;
use super::session::Session;
use crate::halt::Halt;
use crate::phone_run::PhoneRun;

const OFFER_EVERY: Duration = Duration::from_millis(500);

/// Who is in a session now, and their steps so far. They outlast a session that is cut short.
#[derive(Default)]
pub(crate) struct Testers(Option<(String, ScriptBuilder)>);

impl Testers {
    pub(crate) async fn serve(&mut self, run: &mut PhoneRun<'_>) -> Result<Infallible, Halt> {
        let mut channel = PortalChannel::open(run.services.relay.clone(), &run.shard.lease);
        let (mut last_session, mut last_reset) = (None, Instant::now());
        loop {
            run.shard.lease_check.check()?;
            run.check_up().await?;
            channel.post(None, None).await;
            let Some(PortalCommand::Seat(seat)) = channel.next(OFFER_EVERY).await else { continue };
            match last_session.replace(seat.session) {
                Some(last) if last == seat.session => continue,
                Some(_) => run.recorder.trace.start_another(run.shard.campaign.elapsed_ms())?,
                None => {}
            }
            run.recorder.next_index = 0;
            if seat.reset_after.is_some_and(|after| last_reset.elapsed() >= after) {
                run.app.reset().await?;
                last_reset = Instant::now();
            }
            let (_, script) = self.0.insert((seat.tester.clone(), ScriptBuilder::default()));
            let accepted = Session::new(run, &mut channel, script, seat).attend().await?;
            run.recorder.script(self.close_session(accepted))?;
            run.triage(run.shard.settings().throttle).await?;
        }
    }

    /// The session's script; nothing outside a session.
    pub(crate) fn close_session(
        &mut self,
        accepted: Option<bool>,
    ) -> Option<(Author, Vec<TimedStep>)> {
        self.0.take().map(|(id, script)| (Author::Tester { id, accepted }, script.finish()))
    }
}
