//! Waits for a tester, attends to their session, and triages its crashes before the next.

use std::convert::Infallible;
use std::time::Duration;

use tapswarm_core::Author;
use tapswarm_core::trace::{IncidentKind, Outcome};
use tapswarm_phone::Observation;
use tapswarm_relay::{Cue, Input, Progress, Seat, SessionId, SessionView};
use tokio::time::Instant;

use super::Pace;
use super::hand::Hand;
use super::line::Line;
use super::remote::{Remote, TYPED_PASSWORD};
use crate::engine::explorer::Explorer;
use crate::engine::halt::Halt;
use crate::engine::moves::Move;
use crate::engine::recovery::Recovery;
use crate::engine::situation::Situation;

const OFFER_EVERY: Duration = Duration::from_millis(500);
/// Most apps have drawn a tap's effect by then.
const FIRST_PICTURE: Duration = Duration::from_millis(40);
const PICTURE_EVERY: Duration = Duration::from_millis(120);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A session ends when its portal has been silent this long.
const SILENCE: Duration = Duration::from_secs(20);

struct Sitting {
    seat: Seat,
    heard: Instant,
    remote: Remote,
    hand: Hand,
    pace: Pace,
    /// The screen before a finger's next gesture.
    seen: Option<Observation>,
}

enum Heard {
    Input(Option<Input>),
    End(Option<bool>),
}

impl Explorer<'_> {
    pub(in crate::engine) async fn serve(&mut self) -> Result<Infallible, Halt> {
        let mut line = Line::open(self.services.relay.clone(), &self.shard.lease);
        let (mut last_session, mut last_reset) = (None, Instant::now());
        loop {
            let seat = self.await_tester(&mut line, last_session).await?;
            if last_session.replace(seat.session).is_some() {
                self.recorder.start_another(self.shard.campaign.elapsed_ms())?;
                self.next_index = 0;
            }
            if seat.reset_after.is_some_and(|after| last_reset.elapsed() >= after) {
                self.phone.reset().await?;
                last_reset = Instant::now();
            }
            self.attend(&mut line, seat).await?;
            self.triage().await?;
            self.shard.helm.vault.forget(TYPED_PASSWORD);
        }
    }

    /// Does nothing outside a session.
    pub(in crate::engine) fn close_session(&mut self, accepted: Option<bool>) -> Result<(), Halt> {
        let Some(id) = self.tester.take() else { return Ok(()) };
        let steps = self.scribe.take();
        self.record_script(Author::Tester { id, accepted }, steps)
    }

    async fn await_tester(
        &mut self,
        line: &mut Line,
        last: Option<SessionId>,
    ) -> Result<Seat, Halt> {
        loop {
            self.shard.permit.check()?;
            self.check_up().await?;
            line.post(None, None).await;
            match line.next(OFFER_EVERY).await {
                Some(Cue::Seat(seat)) if Some(seat.session) != last => return Ok(seat),
                _ => {}
            }
        }
    }

    async fn attend(&mut self, line: &mut Line, seat: Seat) -> Result<(), Halt> {
        (self.tester, self.progress) = (Some(seat.tester.clone()), Progress::default());
        self.act(Move::launch("a session starts")).await?;
        let (remote, hand, seen) = Default::default();
        let pace = Pace::of(self.phone);
        let mut sitting = Sitting { seat, heard: Instant::now(), remote, hand, pace, seen };
        let accepted = loop {
            match self.listen(line, &mut sitting).await? {
                Heard::Input(input) => self.glance(line, &mut sitting, input).await?,
                Heard::End(accepted) => break accepted,
            }
            self.check_up().await?;
        };
        if self.pending.is_some() {
            self.phone.settle(self.shard.campaign.spec.exploration.throttle).await;
            self.glance(line, &mut sitting, None).await?;
        }
        self.conclude(Outcome::Unknown, None).await?;
        self.close_session(accepted)
    }

    /// Shows the screen until input comes, or it is time to read the screen again.
    async fn listen(&mut self, line: &mut Line, sitting: &mut Sitting) -> Result<Heard, Halt> {
        let throttle = self.shard.campaign.spec.exploration.throttle;
        let until = Instant::now() + if self.pending.is_some() { throttle } else { LOOK_EVERY };
        let (session, mut pause) = (sitting.seat.session, FIRST_PICTURE);
        loop {
            self.shard.permit.check()?;
            let cue = line.next(pause).await;
            sitting.pace.keep_up(self.phone).await;
            match cue {
                Some(Cue::Input(id, input)) if id == session => {
                    return Ok(Heard::Input(Some(input)));
                }
                Some(Cue::End(id, accepted)) if id == session => return Ok(Heard::End(accepted)),
                Some(Cue::Seat(seat)) if seat.session == session => sitting.heard = Instant::now(),
                Some(_) => {}
                None if sitting.heard.elapsed() > SILENCE => return Ok(Heard::End(None)),
                None => {
                    self.show(line, sitting).await;
                    pause = PICTURE_EVERY;
                    if Instant::now() >= until {
                        return Ok(Heard::Input(None));
                    }
                }
            }
        }
    }

    async fn show(&mut self, line: &mut Line, sitting: &Sitting) {
        // Testers may see their own passwords. These pictures are never stored.
        self.shard.helm.vault.set_on_screen(false);
        let shot = match sitting.seat.is_in_hand {
            true => None,
            false => self.phone.screenshot().await.ok().flatten(),
        };
        let view = SessionView {
            id: sitting.seat.session,
            progress: self.progress.clone(),
            activities_total: self.shard.campaign.discoveries.lock().activities_total,
            field: sitting.remote.field,
            notice: sitting.remote.notice.to_owned(),
        };
        line.post(Some(view), shot).await;
    }

    /// Reads the screen, and takes the input on it. So no input reaches anything but the app.
    async fn glance(
        &mut self,
        line: &mut Line,
        sitting: &mut Sitting,
        input: Option<Input>,
    ) -> Result<(), Halt> {
        let is_in_hand = sitting.seat.is_in_hand;
        let observation = match sitting.seen.clone().filter(|_| is_in_hand && input.is_some()) {
            Some(earlier) => earlier,
            None => match self.phone.observe().await {
                Ok(observation) => observation,
                Err(error) => return self.get_over(error, IncidentKind::DumpFailed).await,
            },
        };
        if is_in_hand && input.is_none() && sitting.seen.is_some() && line.has_input() {
            // The dump may already show what that gesture did.
            return Ok(());
        }
        sitting.seen = Some(observation.clone());
        let Ok(mut screen) = observation.screen() else { return Ok(()) };
        let (app, activity) = (&self.shard.campaign.spec.package, observation.activity.as_ref());
        match Situation::of(&mut screen, activity, app, self.home_package.as_deref()) {
            Situation::App => {}
            // Someone who holds the phone finds their own way back.
            Situation::Foreign(package) | Situation::Dialog { package, .. } if is_in_hand => {
                return self.conclude(Outcome::Foreign(package.to_owned()), None).await.map(drop);
            }
            Situation::Locked if is_in_hand => return Ok(()),
            _ => return self.bring_back(sitting, &observation).await,
        }
        let (_, place, has_hung) = self.arrive(&screen, activity).await?;
        self.recovery = Recovery::default();
        self.progress.activities.extend(Some(self.activity.clone()).filter(|it| !it.is_empty()));
        if has_hung {
            sitting.seen = None;
            self.act(Move::launch("the app stopped responding")).await
        } else if is_in_hand {
            let has_acted = self.witness(&mut sitting.hand, &screen, place, input).await?;
            sitting.seen.take_if(|_| has_acted);
            Ok(())
        } else {
            let (display, vault) = (self.phone.info().display, &self.shard.helm.vault);
            match sitting.remote.choose(&screen, display, vault, input) {
                Some(choice) => self.act(self.aim(&screen, place, choice)).await,
                None => Ok(()),
            }
        }
    }

    async fn bring_back(&mut self, sitting: &mut Sitting, seen: &Observation) -> Result<(), Halt> {
        let crashes = self.progress.crashes;
        let Some(way_back) = self.respond(seen, true).await? else { return Ok(()) };
        (sitting.seen, sitting.remote.field) = (None, None);
        sitting.remote.notice = if self.progress.crashes > crashes {
            "You found a crash! It has been recorded, and the app starts again."
        } else {
            "Only the app can be used here, so you were brought back to it."
        };
        self.act(way_back).await
    }
}
