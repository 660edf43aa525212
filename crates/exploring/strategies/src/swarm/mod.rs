//! Strategy `swarm`: phones plan on a shared map of the app, and go where the next find is cheapest.

mod agent;
pub(crate) mod app_map;
mod back_stack;
mod chances;
mod clean_starts;
mod haste;
mod inventory;
mod lifecycle;
mod links;
mod moves;
mod planner;
mod priors;
mod recognition;
mod typing;

use agent::Swarm;
use app_map::AppMap;
use tapswarm_graph::Graph;

use crate::motifs::{MotifYields, with_motifs};
use crate::registry::Registration;

pub(crate) const REGISTRATION: Registration = Registration {
    build: |setup| {
        let pace: fn(&Graph) -> f32 = |graph| graph.shared::<AppMap>().pace();
        with_motifs(Swarm::new(setup), setup, Some(pace))
    },
    add_shared_state: |graph| graph.with::<AppMap>().with::<MotifYields>(),
    uses_model: true,
};
