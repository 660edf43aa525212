use std::sync::Arc;

use tapswarm_core::{ActivityId, Fitness, StateId};
use tapswarm_graph::{Change, SharedState};

use super::pareto::survivors;
use super::population::SuiteUpdate::{Bred, Judged, StillRunning};
use super::population::{Population, Suite};

fn fitness(states: u32, events: u32) -> Fitness {
    Fitness { states, crashes: 0, events }
}

#[test]
fn a_better_front_survives_whole_and_the_next_loses_its_most_crowded() {
    let all = [(1, 10), (2, 20), (3, 21), (4, 22), (9, 90), (9, 5)].map(|it| fitness(it.0, it.1));
    let mut best = survivors(&all, 5);
    assert_eq!(best.remove(0), 5);
    best.sort_unstable();
    assert_eq!(best, [0, 1, 3, 4]);
}

#[test]
fn a_silent_phones_suite_is_offered_again_and_counted_once() {
    let mut population = Population::default();
    let suite = |id| Arc::new(Suite { id, sequences: Vec::new() });
    population.apply(Bred(suite(0)));
    (0..150).for_each(|_| population.follow(&Change::Visited(StateId(1), ActivityId(1))));
    assert!(population.abandoned(2).is_none() && population.abandoned(1).is_some());
    population.apply(StillRunning(0));
    assert!(population.abandoned(1).is_none());
    for id in [0, 0, 1, 2, 3, 4, 5, 6, 7, 8] {
        population.apply(Judged(suite(id), fitness(id as u32, 1)));
    }
    assert_eq!(population.parents().len(), 0);
    population.apply(Judged(suite(9), fitness(9, 1)));
    assert_eq!(population.parents().len(), 10);
}
