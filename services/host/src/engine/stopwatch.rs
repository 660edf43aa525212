//! Where a step's time goes, as metrics and as the spans of a trace.

use std::time::Duration;

use tapswarm_telemetry::SPANS;
use tokio::time::Instant;
use tracing::{Span, info_span};

use super::Shard;
use crate::metrics::METRICS;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Act,
    Settle,
    Observe,
    Abstract,
    Record,
    Decide,
    Model,
    Claim,
}

const NAMES: [&str; 8] =
    ["act", "settle", "observe", "abstract", "record", "decide", "model", "claim"];

/// Runs from [`Self::start`] to [`Self::stop`], and ignores phases outside that.
#[derive(Default)]
pub(super) struct Stopwatch(Option<Running>);

struct Running {
    phase: Phase,
    since: Instant,
    phase_span: Span,
    step_span: Span,
    /// A step can be in one phase several times.
    totals: [Option<Duration>; NAMES.len()],
}

impl Stopwatch {
    pub(super) fn start(&mut self, shard: &Shard, index: u64) {
        let step_span = info_span!(
            target: SPANS,
            parent: None,
            "step",
            campaign = %shard.lease.campaign,
            phone = %shard.lease.serial,
            strategy = shard.lease.strategy.as_str(),
            index,
        );
        let (phase, since, totals) = (Phase::Act, Instant::now(), Default::default());
        self.0 =
            Some(Running { phase, since, phase_span: span(phase, &step_span), step_span, totals });
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        if let Some(running) = &mut self.0 {
            running.lap();
            (running.phase, running.phase_span) = (phase, span(phase, &running.step_span));
        }
    }

    /// The present phase's, for work that goes on in another process.
    pub(super) fn span(&self) -> Span {
        self.0.as_ref().map_or_else(Span::none, |running| running.phase_span.clone())
    }

    pub(super) fn stop(&mut self) {
        let Some(mut running) = self.0.take() else { return };
        running.lap();
        for (name, total) in NAMES.into_iter().zip(running.totals) {
            total.into_iter().for_each(|time| METRICS.phases.time_for(name, time));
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
    info_span!(target: SPANS, parent: step, "phase", otel.name = NAMES[phase as usize])
}
