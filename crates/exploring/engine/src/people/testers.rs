//! Waits for a tester and has their session recorded. While nobody wants the phone, it triages.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::{Author, ScriptBuilder, TimedStep};
use tapswarm_relay::{PortalCommand, SessionId, SessionStart};
use tokio::time::Instant;

use super::channel::PortalChannel;
use super::session::Session;
use crate::halt::Halt;
use crate::phone_run::PhoneRun;

const OFFER_EVERY: Duration = Duration::from_millis(500);
/// A tester in the queue takes the phone within so many offers, before triage has touched the app.
const OFFERS_BEFORE_TRIAGE: u32 = 3;

/// What is known of a session so far. It outlasts one that is cut short.
pub(super) struct Recording {
    tester: String,
    pub(super) script: ScriptBuilder,
    /// Absent for a phone in the hand, where nothing is checked.
    pub(super) has_passed: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Testers(Option<Recording>);

impl Testers {
    pub(crate) async fn serve(&mut self, run: &mut PhoneRun<'_>) -> Result<Infallible, Halt> {
        let mut channel = PortalChannel::open(run.services.relay.clone(), &run.shard.lease);
        let (mut last_session, mut last_reset, mut offers) = (None, Instant::now(), 0);
        loop {
            run.shard.lease_check.check()?;
            run.check_up().await?;
            offers += 1;
            let seat = match last_session.is_some() && offers == OFFERS_BEFORE_TRIAGE {
                true => triage_until_wanted(run, &mut channel, last_session).await?,
                false => offer(&mut channel, last_session).await,
            };
            let Some(seat) = seat else { continue };
            if last_session.replace(seat.session).is_some() {
                run.recorder.trace.start_another(run.shard.campaign.elapsed_ms())?;
            }
            (run.recorder.next_index, offers) = (0, 0);
            if seat.reset_after.is_some_and(|after| last_reset.elapsed() >= after) {
                run.app.reset().await?;
                last_reset = Instant::now();
            }
            let (tester, has_passed) = (seat.tester.clone(), (!seat.is_in_hand).then_some(false));
            let recording =
                self.0.insert(Recording { tester, script: ScriptBuilder::default(), has_passed });
            let accepted = Session::new(run, &mut channel, recording, seat).attend().await?;
            run.recorder.script(self.close_session(accepted))?;
        }
    }

    /// The session's script; nothing outside a session.
    pub(crate) fn close_session(
        &mut self,
        accepted: Option<bool>,
    ) -> Option<(Author, Vec<TimedStep>)> {
        let Recording { tester: id, script, has_passed } = self.0.take()?;
        Some((Author::Tester { id, accepted: accepted.max(has_passed) }, script.finish()))
    }
}

/// Says once that the phone is free, and waits a little for a new session.
async fn offer(channel: &mut PortalChannel, last: Option<SessionId>) -> Option<SessionStart> {
    channel.post(None, None).await;
    let until = Instant::now() + OFFER_EVERY;
    loop {
        match channel.next(until.saturating_duration_since(Instant::now())).await? {
            PortalCommand::Seat(seat) if Some(seat.session) != last => return Some(seat),
            _ => {}
        }
    }
}

/// The phone stays on offer meanwhile. A case that a tester cuts short is taken up after their session.
async fn triage_until_wanted(
    run: &mut PhoneRun<'_>,
    channel: &mut PortalChannel,
    last: Option<SessionId>,
) -> Result<Option<SessionStart>, Halt> {
    let must_yield = run.triage.must_yield.clone();
    must_yield.store(false, Ordering::Relaxed);
    let mut triage = pin!(run.triage(run.shard.settings().throttle));
    loop {
        tokio::select! {
            biased;
            seat = offer(channel, last) => {
                let Some(seat) = seat else { continue };
                // A call to the phone must not be dropped halfway, so triage stops by itself.
                must_yield.store(true, Ordering::Relaxed);
                return triage.await.map(|()| Some(seat));
            }
            done = &mut triage => return done.map(|()| None),
        }
    }
}
