//! One tester's session: shows them the screen, and takes their input as steps.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, Outcome};
use tapswarm_core::{Abstraction, Screen, untitled_name};
use tapswarm_relay::{Input, PortalCommand, Progress, SessionStart, SessionView};
use tokio::time::Instant;

use super::channel::PortalChannel;
use super::hand::{HandInput, MadeStep};
use super::pace::Pace;
use super::remote::PortalInput;
use super::testers::Recording;
use crate::app::{Situation, Snapshot};
use crate::halt::Halt;
use crate::phone_run::PhoneRun;
use crate::recovery::Recovery;
use crate::step::{Place, PlannedStep, StepResult, guard};

/// Most apps have drawn a tap's effect by then.
const FIRST_PICTURE: Duration = Duration::from_millis(40);
const PICTURE_EVERY: Duration = Duration::from_millis(120);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A session ends when its portal has been silent this long.
const SILENCE: Duration = Duration::from_secs(20);

pub(super) struct Session<'r, 'a> {
    run: &'r mut PhoneRun<'a>,
    channel: &'r mut PortalChannel,
    recording: &'r mut Recording,
    seat: SessionStart,
    progress: Progress,
    heard_at: Instant,
    portal: PortalInput,
    hand: HandInput,
    /// The screen before a finger's next gesture.
    seen: Option<Arc<Snapshot>>,
}

enum Heard {
    /// Absent when it is only time to read the screen again.
    Input(Option<Input>),
    End {
        accepted: Option<bool>,
    },
}

impl<'r, 'a> Session<'r, 'a> {
    pub(super) fn new(
        run: &'r mut PhoneRun<'a>,
        channel: &'r mut PortalChannel,
        recording: &'r mut Recording,
        seat: SessionStart,
    ) -> Self {
        let (progress, portal, hand, seen) = Default::default();
        Self {
            run,
            channel,
            recording,
            seat,
            progress,
            heard_at: Instant::now(),
            portal,
            hand,
            seen,
        }
    }

    /// Returns whether the portal's quality checks have passed, if it made any.
    pub(super) async fn attend(mut self) -> Result<Option<bool>, Halt> {
        self.act(PlannedStep::launch("a session starts"), None).await?;
        self.heard_at = Instant::now();
        let mut pace = Pace::of(self.run.app.phone());
        let accepted = loop {
            match self.listen(&mut pace).await? {
                Heard::Input(input) => self.step(input).await?,
                Heard::End { accepted } => break accepted,
            }
            self.run.check_up().await?;
        };
        if self.run.recorder.has_pending_step() {
            self.run.app.phone().settle(self.run.shard.settings().throttle).await;
            self.step(None).await?;
        }
        self.end_step(Outcome::Unknown, None).await.map(|_| accepted)
    }

    /// Shows the screen until input comes, or it is time to read the screen again.
    async fn listen(&mut self, pace: &mut Pace) -> Result<Heard, Halt> {
        let (throttle, is_settling) =
            (self.run.shard.settings().throttle, self.run.recorder.has_pending_step());
        let until = Instant::now() + if is_settling { throttle } else { LOOK_EVERY };
        let (session, mut pause) = (self.seat.session, FIRST_PICTURE);
        loop {
            self.run.shard.lease_check.check()?;
            let message = self.channel.next(pause).await;
            pace.keep_up(self.run.app.phone()).await;
            match message {
                Some(PortalCommand::Input(id, input)) if id == session => {
                    return Ok(Heard::Input(Some(input)));
                }
                Some(PortalCommand::End(id, accepted)) if id == session => {
                    return Ok(Heard::End { accepted });
                }
                Some(PortalCommand::Seat(seat)) if seat.session == session => {
                    self.heard_at = Instant::now();
                    self.recording.has_passed.iter_mut().for_each(|it| *it = seat.has_passed);
                }
                Some(_) => {}
                None if self.heard_at.elapsed() > SILENCE => {
                    return Ok(Heard::End { accepted: None });
                }
                None => {
                    self.show().await;
                    pause = PICTURE_EVERY;
                    if Instant::now() >= until {
                        return Ok(Heard::Input(None));
                    }
                }
            }
        }
    }

    async fn show(&mut self) {
        // Testers may see their own passwords, so these are not masked. They are never stored.
        let shot =
            if self.seat.is_in_hand { Ok(None) } else { self.run.app.phone().screenshot().await };
        let view = SessionView {
            id: self.seat.session,
            progress: self.progress.clone(),
            activities_total: self.run.shard.campaign.discoveries.lock().activities_total,
            field: self.portal.field,
            notice: self.portal.notice.to_owned(),
        };
        self.channel.post(Some(view), shot.ok().flatten()).await;
    }

    /// Reads the screen, and takes the input on it. So no input reaches anything but the app.
    async fn step(&mut self, input: Option<Input>) -> Result<(), Halt> {
        let is_in_hand = self.seat.is_in_hand;
        let snapshot = match self.seen.clone().filter(|_| is_in_hand && input.is_some()) {
            Some(earlier) => earlier,
            None => match self.run.app.glance().await {
                Ok(snapshot) => snapshot,
                Err(error) => return self.run.recover(error, IncidentKind::DumpFailed).await,
            },
        };
        if is_in_hand && input.is_none() && self.seen.is_some() && self.channel.has_input() {
            // The dump may already show what that gesture did.
            return Ok(());
        }
        self.seen = Some(snapshot.clone());
        let Ok(screen) = snapshot.screen() else { return Ok(()) };
        match self.run.app.situation(&snapshot) {
            Situation::App => {}
            // Someone who holds the phone finds their own way back.
            away @ (Situation::Foreign(_) | Situation::Dialog { .. }) if is_in_hand => {
                return self.end_step(away.outcome(), None).await.map(drop);
            }
            Situation::Locked if is_in_hand => return Ok(()),
            away => return self.bring_back(&snapshot, away).await,
        }
        self.run.recorder.follow_activity(&snapshot);
        let activity = self.run.recorder.activity.clone();
        let (arrival, result) =
            self.run.record_arrival(screen, Abstraction::of(screen, &activity).into()).await?;
        self.count(&result);
        self.run.check_budget(1)?;
        self.run.recovery = Recovery::default();
        self.progress.activities.extend((!activity.is_empty()).then(|| activity.clone()));
        let name = screen.name().unwrap_or_else(|| untitled_name(&activity).to_owned());
        self.progress.add_screen(name);
        let (place, display) = (arrival.place, self.run.app.info().display);
        if arrival.has_hung {
            self.seen = None;
            self.act(PlannedStep::launch("the app stopped responding"), None).await
        } else if is_in_hand {
            self.record_gestures(screen, &activity, place, input).await
        } else if let Some(choice) =
            self.portal.choose(screen, display, self.run.app.redactor(), input)
        {
            self.act(PlannedStep::in_app(choice, screen, &activity, place), Some(&snapshot)).await
        } else {
            Ok(())
        }
    }

    async fn record_gestures(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        place: Place,
        input: Option<Input>,
    ) -> Result<(), Halt> {
        let (display, now_ms) = (self.run.app.info().display, self.run.shard.campaign.elapsed_ms());
        let plan = |choice| PlannedStep::in_app(choice, screen, activity, place);
        let made = self.hand.read(screen, display, input, now_ms, plan);
        for MadeStep { planned, at_ms } in made.finished {
            self.begin_step(planned, None, Some(at_ms)).await?;
            self.end_step(Outcome::Screen(place.screen), Some(place)).await?;
        }
        self.seen.take_if(|_| made.has_touched);
        let Some(MadeStep { planned, at_ms }) = made.touch else { return Ok(()) };
        self.begin_step(planned, None, Some(at_ms)).await
    }

    async fn bring_back(
        &mut self,
        snapshot: &Snapshot,
        situation: Situation<'_>,
    ) -> Result<(), Halt> {
        let Some(screen) = self.run.usable_screen(snapshot, true).await? else { return Ok(()) };
        let result = self.end_step(situation.outcome(), None).await?;
        let decision = guard(screen, self.run.way_back(situation, result.has_died)?.into());
        (self.seen, self.portal.field) = (None, None);
        self.portal.notice = if result.crashes.is_empty() {
            "Only the app can be used here, so you were brought back to it."
        } else {
            "You found a crash! It has been recorded, and the app starts again."
        };
        self.act(PlannedStep::outside(decision.choice, Some(screen)), None).await
    }

    async fn act(&mut self, planned: PlannedStep, seen: Option<&Snapshot>) -> Result<(), Halt> {
        let action = planned.choice.action.clone();
        self.begin_step(planned, seen, None).await?;
        self.run.perform(&action, false).await.map(drop)
    }

    async fn begin_step(
        &mut self,
        planned: PlannedStep,
        seen: Option<&Snapshot>,
        made_at_ms: Option<u64>,
    ) -> Result<(), Halt> {
        let (action, step) = (planned.choice.action.clone(), planned.replay_step().cloned());
        let at_ms = self.run.begin_step(planned, seen, made_at_ms).await?;
        self.recording.script.push(&action, step.as_ref(), Some(at_ms));
        Ok(())
    }

    async fn end_step(
        &mut self,
        outcome: Outcome,
        in_app: Option<Place>,
    ) -> Result<StepResult, Halt> {
        self.run.end_step(outcome, in_app).await.inspect(|result| self.count(result))
    }

    fn count(&mut self, result: &StepResult) {
        self.progress.log_lines += result.log_lines;
        self.progress.crashes += result.crashes.len() as u64;
    }
}
