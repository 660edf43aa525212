//! Strategy `fastbot`: the Fastbot2 algorithm (Lv et al., ASE 2022), with a reuse model over
//! hyper-events for untried actions and n-step Sarsa for the rest.

mod agent;
pub(crate) mod sarsa;
mod selection;

use agent::Fastbot;
use tapswarm_core::{ActionKind, Candidate};
use tapswarm_graph::Graph;

use crate::View;
use crate::motifs::with_motifs;
use crate::registry::Registration;

pub(crate) const REGISTRATION: Registration = Registration {
    build: |setup| with_motifs(Fastbot::new(setup.random()), setup, None),
    add_shared_state: Graph::with::<sarsa::QValues>,
    uses_model: false,
};

/// Below this, an action is taken to promise no new activity.
const NO_PROMISE: f64 = 1e-4;

/// Typing is no action of its own here: it comes with a tap on a field.
fn actions<'a>(view: View<'a>) -> impl Iterator<Item = &'a Candidate> {
    view.abstraction.candidates.iter().filter(|candidate| candidate.kind != ActionKind::Text)
}
