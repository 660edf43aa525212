//! NSGA-II's survival (Deb et al., 2002): whole fronts first, then the least crowded.

use tapswarm_core::Fitness;

/// The indices of the best `count`.
pub(super) fn survivors(all: &[Fitness], count: usize) -> Vec<usize> {
    let (mut rest, mut chosen) = (Vec::from_iter(0..all.len()), Vec::new());
    while chosen.len() < count && !rest.is_empty() {
        let is_unbeaten =
            |&index: &usize| !rest.iter().any(|&other| all[other].dominates(&all[index]));
        let (mut front, beaten): (Vec<_>, Vec<_>) = rest.iter().copied().partition(is_unbeaten);
        let room = crowding(all, &front);
        front.sort_by(|&a, &b| room[b].total_cmp(&room[a]));
        chosen.extend(front.into_iter().take(count - chosen.len()));
        rest = beaten;
    }
    chosen
}

/// For each member of `front`, how far apart its neighbours are. The extremes are never crowded.
fn crowding(all: &[Fitness], front: &[usize]) -> Vec<f64> {
    let (mut room, mut sorted) = (vec![0.0; all.len()], front.to_vec());
    for objective in 0..3 {
        let value = |index: usize| all[index].objectives()[objective];
        sorted.sort_by_key(|&index| value(index));
        let [first, .., last] = sorted[..] else { continue };
        let span = (value(last) - value(first)) as f64;
        if span > 0.0 {
            for near in sorted.windows(3) {
                room[near[1]] += (value(near[2]) - value(near[0])) as f64 / span;
            }
            (room[first], room[last]) = (f64::INFINITY, f64::INFINITY);
        }
    }
    room
}
