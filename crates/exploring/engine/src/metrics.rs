//! What the engine exports. docs/fleet/telemetry.md lists it.

use std::sync::LazyLock;

use tapswarm_telemetry::{Counter, Histogram, Scale};

pub(crate) struct Metrics {
    pub(crate) steps: Counter,
    pub(crate) phases: Histogram,
    pub(crate) claims: Counter,
    pub(crate) claim_conflicts: Counter,
    pub(crate) questions: Counter,
    pub(crate) missed_deadlines: Counter,
    pub(crate) round_trips: Histogram,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    steps: Counter::by("strategy", &[], "tapswarm_steps", "Steps taken; a launch counts as five"),
    phases: Histogram::by(
        "phase",
        Scale::Brief,
        "tapswarm_step_phase_seconds",
        "A step's time in each phase",
    ),
    claims: Counter::new("tapswarm_claims", "Steps that asked the graph for an untried action"),
    claim_conflicts: Counter::new(
        "tapswarm_claim_conflicts",
        "Claims whose first choice was already claimed by another phone",
    ),
    questions: Counter::new("tapswarm_model_questions", "Steps that asked the model"),
    missed_deadlines: Counter::new(
        "tapswarm_model_missed_deadlines",
        "Steps that continued without the model's answer",
    ),
    round_trips: Histogram::new(
        Scale::Brief,
        "tapswarm_model_round_trip_seconds",
        "The wait for the model, for requests that were answered",
    ),
});

/// So that they are exported before the first step.
pub fn register_metrics() {
    LazyLock::force(&METRICS);
}
