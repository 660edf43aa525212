//! Where a step's time goes, as metrics and as the spans of a trace.

use std::time::Duration;

use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};
use tapswarm_telemetry::SPANS;
use tokio::time::Instant;
use tracing::{Span, info_span};

use crate::metrics::METRICS;
use crate::phone_run::PhoneRun;

#[derive(Clone, Copy, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Phase {
    Act,
    Settle,
    Observe,
    Abstract,
    Record,
    Decide,
    Model,
    Claim,
}

/// Runs from [`Self::start`] to [`Self::stop`], and ignores phases outside that.
#[derive(Default)]
pub(crate) struct StepTimer(Option<Running>);

struct Running {
    phase: Phase,
    since: Instant,
    phase_span: Span,
    step_span: Span,
    /// A step can be in one phase several times.
    totals: [Option<Duration>; Phase::COUNT],
}

impl StepTimer {
    /// If a step is under way, this only enters the phase.
    pub(crate) fn start(&mut self, run: &PhoneRun<'_>, phase: Phase) {
        if self.0.is_some() {
            return self.enter(phase);
        }
        let (shard, index) = (run.shard, run.recorder.next_index);
        let step_span = info_span!(
            target: SPANS,
            parent: None,
            "step",
            campaign = %shard.lease.campaign,
            phone = %shard.lease.serial,
            strategy = shard.lease.strategy.into_str(),
            index,
        );
        let (since, totals) = (Instant::now(), Default::default());
        self.0 =
            Some(Running { phase, since, phase_span: span(phase, &step_span), step_span, totals });
    }

    pub(crate) fn enter(&mut self, phase: Phase) {
        if let Some(running) = &mut self.0 {
            running.lap();
            (running.phase, running.phase_span) = (phase, span(phase, &running.step_span));
        }
    }

    /// The present phase's, for work that goes on in another process.
    pub(crate) fn span(&self) -> Span {
        self.0.as_ref().map_or_else(Span::none, |running| running.phase_span.clone())
    }

    pub(crate) fn stop(&mut self) {
        let Some(mut running) = self.0.take() else { return };
        running.lap();
        for (phase, total) in Phase::iter().zip(running.totals) {
            total.into_iter().for_each(|time| METRICS.phases.time_for(phase.into(), time));
        }
    }
}

impl Running {
    fn lap(&mut self) {
        let now = Instant::now();
        *self.totals[self.phase as usize].get_or_insert_default() += now - self.since;
        self.since = now;
    }
}

fn span(phase: Phase, step: &Span) -> Span {
    info_span!(target: SPANS, parent: step, "phase", otel.name = <&str>::from(phase))
}
