//! Tells the trace and the graph what came of a step, and gets over a phone's trouble.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::trace::{Incident, IncidentKind, Outcome, Record, ScriptRecord, Step};
use tapswarm_core::{Author, Crash, CrashKind, TimedStep};
use tapswarm_graph::{Change, Destination};
use tapswarm_phone::{LoggedCrash, PhoneError};
use tokio::time::Instant;

use super::explorer::Explorer;
use super::halt::Halt;
use super::recovery::RECONNECT_PATIENCE;

pub(super) const CHECK_UP_EVERY: Duration = Duration::from_secs(20);

impl Explorer<'_> {
    /// Records the pending step and the phone's news. `in_app` is where the step led, if it stayed
    /// in the app. Returns whether the app has died or hung.
    pub(super) async fn conclude(
        &mut self,
        outcome: Outcome,
        in_app: Option<Destination>,
    ) -> Result<bool, Halt> {
        self.shard.helm.flush(self.recorder)?;
        let refusal = self.record_coverage().await?;
        let news = self.phone.news(in_app.is_none()).await;
        // A crash that leaves the app in front was a side process's, or Android has restarted it.
        let is_dead = news
            .crashes
            .iter()
            .filter(|logged| logged.crash.kind != CrashKind::Invariant)
            .any(|logged| in_app.is_none() || logged.crash.kind == CrashKind::Anr);
        if let Some((step, slot)) = self.pending.take() {
            self.recorder.write(&Record::Step(Step {
                outcome: if is_dead { Outcome::Crashed } else { outcome },
                ..step
            }))?;
            let destination =
                if is_dead { Destination::Crash } else { in_app.unwrap_or(Destination::Outside) };
            if let Some(slot) = slot {
                self.graph.record(Change::Moved(slot, destination));
            }
        }
        self.progress.log_lines += news.log_lines;
        self.progress.crashes += news.crashes.len() as u64;
        for (kind, detail) in news.incidents {
            self.incident(kind, detail)?;
        }
        for record in self.limits.tally(news.unsupported) {
            self.recorder.write(&Record::Unsupported(record))?;
        }
        news.crashes.into_iter().try_for_each(|logged| self.record_crash(logged))?;
        refusal.map_or(Ok(is_dead), |why| Err(Halt::Unfit(why)))
    }

    /// Returns why the phone refuses the app, if it does: the step and the news are recorded first.
    async fn record_coverage(&mut self) -> Result<Option<String>, Halt> {
        let Some(meter) = &mut self.code else { return Ok(None) };
        match self.phone.coverage().await {
            Ok(hits) => {
                let records = meter.news(&hits, self.shard.campaign.elapsed_ms());
                records.iter().try_for_each(|record| self.recorder.write(record))?;
                Ok(None)
            }
            Err(PhoneError::Refused(why)) => Ok(Some(why)),
            // Lasting trouble fails the next action, which is where that is handled.
            Err(_) => Ok(None),
        }
    }

    fn record_crash(&mut self, logged: LoggedCrash) -> Result<(), Halt> {
        let (signature, at_ms) = (logged.crash.signature, self.shard.campaign.elapsed_ms());
        let (earlier, is_filed) = {
            let graph = self.graph.replica().read();
            (graph.occurrences(signature), graph.cases().has(signature))
        };
        self.graph.record(Change::Crashed(signature));
        self.strategy.notice_crash(signature);
        let case = (!is_filed).then(|| self.logbook.case(&logged.crash));
        let title = title(&logged.crash);
        let keeps_evidence =
            self.recorder.crash(logged, at_ms, self.next_index.checked_sub(1), earlier)?;
        if keeps_evidence || case.is_some() {
            let steps = self.logbook.steps().cloned().collect();
            self.recorder.as_found(signature, at_ms, steps, self.logbook.length())?;
        }
        if let Some(case) = case {
            self.graph.record(Change::Filed(Arc::new(case)));
        }
        // After the trace has it, since a crash is announced only with its evidence.
        if self.shard.campaign.discoveries.lock().add_crash(signature, &title) {
            tracing::info!(phone = %self.shard.lease.serial, "new crash: {}", title.escape_debug());
        }
        Ok(())
    }

    pub(super) async fn get_over(
        &mut self,
        error: PhoneError,
        kind: IncidentKind,
    ) -> Result<(), Halt> {
        match error {
            PhoneError::Failed(why) => self.incident(kind, why),
            PhoneError::Refused(why) => Err(Halt::Unfit(why)),
            PhoneError::Gone(why) => {
                self.incident(IncidentKind::PhoneLost, why)?;
                self.phone.reconnect(RECONNECT_PATIENCE).await?;
                self.incident(IncidentKind::PhoneReturned, String::new())
            }
        }
    }

    pub(super) async fn check_up(&mut self) -> Result<(), Halt> {
        if let Some(why) = self.services.link.congestion() {
            return Err(Halt::Released(why));
        }
        if Instant::now() < self.next_check_up {
            return Ok(());
        }
        self.next_check_up = Instant::now() + CHECK_UP_EVERY;
        self.record_score().await?;
        // A phone that does not answer fails the next action, which is where that is handled.
        let health = self.phone.health().await.unwrap_or_default();
        *self.shard.health.lock() = Some(health);
        self.services.health.complaint(health, false).map_or(Ok(()), |why| Err(Halt::Released(why)))
    }

    pub(super) async fn record_score(&mut self) -> Result<(), Halt> {
        let score = self.phone.score().await;
        if !score.is_empty() {
            self.recorder.write(&Record::Score(score))?;
        }
        Ok(())
    }

    pub(super) fn incident(&mut self, kind: IncidentKind, detail: String) -> Result<(), Halt> {
        let phone = &self.shard.lease.serial;
        match kind {
            IncidentKind::DumpFailed | IncidentKind::ActionFailed | IncidentKind::ScreenLocked => {
                tracing::debug!(%phone, "{kind}: {detail}");
            }
            IncidentKind::PhoneReturned => tracing::info!(%phone, "{kind}"),
            _ => tracing::warn!(%phone, "{kind}: {detail}"),
        }
        let at_ms = self.shard.campaign.elapsed_ms();
        Ok(self.recorder.write(&Record::Incident(Incident { at_ms, kind, detail }))?)
    }

    pub(super) fn record_script(
        &mut self,
        author: Author,
        steps: Vec<TimedStep>,
    ) -> Result<(), Halt> {
        let at_ms = self.shard.campaign.elapsed_ms();
        Ok(self.recorder.write(&Record::Script(ScriptRecord { at_ms, author, steps }))?)
    }
}

pub(super) fn title(crash: &Crash) -> String {
    format!("{} at {}", crash.error, crash.location.as_deref().unwrap_or("an unknown place"))
}
