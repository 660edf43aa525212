//! Algorithm 1, lines 3 and 4.

use std::collections::BTreeMap;
use std::ops::Range;

/// Of a longer stay in one activity, only the end tells how it was left.
const MAX_STEPS: usize = 64;

/// For each pair of activities, the fewest steps of one trace that led from entering the first to
/// entering the second. Each step gives the activity that it was taken in, and the one that it led
/// to unless it left the app.
pub fn shortest_transitions<'a>(
    steps: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> Vec<Range<usize>> {
    let (mut shortest, mut entered) = (BTreeMap::<_, Range<usize>>::new(), 0);
    for (next, (from, to)) in (1_usize..).zip(steps).filter(|(_, (from, to))| Some(*from) != *to) {
        let stay = entered.max(next.saturating_sub(MAX_STEPS))..next;
        entered = next;
        if let Some(to) = to.filter(|to| !from.is_empty() && !to.is_empty()) {
            let known = shortest.entry((from, to)).or_insert(stay.clone());
            if stay.len() < known.len() {
                *known = stay;
            }
        }
    }
    shortest.into_values().collect()
}
