//! The strategies that there are.

use std::sync::Arc;

use strum::IntoEnumIterator;
use tapswarm_core::StrategyName;
use tapswarm_graph::{Graph, Knowledge};

use crate::{Setup, Strategy, fastbot, monkey, mubot, sapienz, swarm};

pub struct Registration {
    pub build: fn(Setup<'_>) -> Box<dyn Strategy>,
    pub(crate) add_shared_state: fn(Graph) -> Graph,
    pub uses_model: bool,
}

/// Absent for people, who choose for themselves.
pub fn registration(name: StrategyName) -> Option<Registration> {
    match name {
        StrategyName::Swarm => Some(swarm::REGISTRATION),
        StrategyName::Fastbot => Some(fastbot::REGISTRATION),
        StrategyName::Monkey => Some(monkey::REGISTRATION),
        StrategyName::Mubot => Some(mubot::REGISTRATION),
        StrategyName::Sapienz => Some(sapienz::REGISTRATION),
        StrategyName::People => None,
    }
}

/// It has every strategy's shared state, since phones of several strategies can share one replica.
pub fn new_graph(prior: Arc<Knowledge>) -> Graph {
    let strategies = StrategyName::iter().filter_map(registration);
    strategies.fold(Graph::new(prior), |graph, strategy| (strategy.add_shared_state)(graph))
}
