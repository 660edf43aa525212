use crate::{Fitness, ParetoFront};

#[test]
fn a_front_takes_only_what_nothing_in_it_beats_or_equals() {
    let fitness = |states, events| Fitness { states, crashes: 0, events };
    let mut front = ParetoFront::default();
    assert!(front.offer(fitness(8, 1), "soon beaten") && front.offer(fitness(9, 1), "widest"));
    assert!(front.offer(fitness(1, 0), "shortest"));
    assert!(!front.offer(fitness(9, 1), "equal") && !front.offer(fitness(9, 2), "longer"));
    assert_eq!(front.entries(), [(fitness(9, 1), "widest"), (fitness(1, 0), "shortest")]);
}
