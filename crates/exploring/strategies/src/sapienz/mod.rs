//! Strategy `sapienz` (Mao, Harman and Jia, ISSTA 2016): NSGA-II over suites of event sequences.

mod agent;
mod genes;
mod pareto;
pub(crate) mod population;
#[cfg(test)]
mod tests;
mod variation;

use tapswarm_graph::Graph;

use crate::registry::Registration;

pub(crate) const REGISTRATION: Registration = Registration {
    build: |setup| Box::new(agent::Sapienz::new(setup)),
    add_shared_state: Graph::with::<population::Population>,
    uses_model: false,
};
