use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Demand, Plan, schedule};

fn demand(team: usize, priority: u32, min: usize, max: usize, phones: usize) -> Demand {
    Demand {
        team,
        priority,
        waited: Duration::ZERO,
        has_started: false,
        min,
        max,
        suits: vec![true; phones],
    }
}

fn started(demand: Demand) -> Demand {
    Demand { has_started: true, ..demand }
}

fn counts(demands: &[Demand], plan: &Plan) -> Vec<usize> {
    (0..demands.len())
        .map(|campaign| plan.iter().filter(|&&owner| owner == Some(campaign)).count())
        .collect()
}

fn shares(demands: &[Demand], previous: Plan) -> Vec<usize> {
    counts(demands, &schedule(demands, &previous))
}

#[test]
fn a_higher_priority_takes_all_but_the_minimum_of_a_lower_one() {
    assert_eq!(
        shares(&[started(demand(0, 10, 2, 8, 8)), demand(0, 90, 1, 8, 8)], vec![Some(0); 8]),
        [2, 6]
    );
}

#[test]
fn a_lower_priority_waits_until_its_wait_makes_up_the_difference() {
    let mut demands = [started(demand(0, 60, 1, 8, 8)), demand(1, 50, 2, 8, 8)];
    demands[1].waited = Duration::from_secs(599);
    assert_eq!(shares(&demands, vec![Some(0); 8]), [8, 0]);
    demands[1].waited = Duration::from_secs(600);
    assert_eq!(shares(&demands, vec![Some(0); 8]), [6, 2]);
}

#[test]
fn teams_share_evenly_however_many_campaigns_they_submit() {
    let demands = [0, 0, 0, 1].map(|team| demand(team, 50, 1, 12, 12));
    assert_eq!(shares(&demands, vec![None; 12]), [2, 2, 2, 6]);
}

#[test]
fn phones_are_held_back_for_a_large_campaign_but_not_for_an_impossible_one() {
    let previous = vec![Some(0), Some(0), None, None];
    let demands = |large| {
        [started(demand(0, 50, 2, 2, 4)), demand(0, 50, large, large, 4), demand(0, 50, 1, 1, 4)]
    };
    assert_eq!(shares(&demands(4), previous.clone()), [2, 0, 0]);
    assert_eq!(shares(&demands(5), previous), [2, 0, 1]);
}

#[test]
fn a_rare_phone_is_left_for_the_campaign_that_needs_it() {
    let picky = Demand { suits: vec![true, false], ..demand(0, 10, 1, 1, 2) };
    assert_eq!(schedule(&[demand(0, 90, 1, 1, 2), picky], &vec![None; 2]), [Some(1), Some(0)]);
}

/// Any demands, with any previous plan.
fn problems() -> impl Strategy<Value = (Vec<Demand>, Plan)> {
    (1..7usize, 1..20usize).prop_flat_map(|(campaigns, phones)| {
        let parts = (
            0..campaigns,
            0..3u32,
            0..200u64,
            any::<bool>(),
            1..6usize,
            0..12usize,
            vec(prop::bool::weighted(0.8), phones),
        );
        let demand =
            parts.prop_map(|(team, priority, waited, has_started, min, extra, suits)| Demand {
                team,
                priority,
                waited: Duration::from_secs(waited),
                has_started,
                min,
                max: min + extra,
                suits,
            });
        (vec(demand, campaigns), vec(prop::option::of(0..campaigns), phones))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn plans_respect_suitability_minimums_and_maximums((demands, previous) in problems()) {
        let plan = schedule(&demands, &previous);
        for (phone, owner) in plan.iter().enumerate() {
            prop_assert!(owner.is_none_or(|campaign| demands[campaign].suits[phone]));
        }
        for (campaign, (demand, held)) in demands.iter().zip(counts(&demands, &plan)).enumerate() {
            let could_keep = (0..plan.len()).filter(|&phone| previous[phone] == Some(campaign) && demand.suits[phone]).count();
            prop_assert!(held <= demand.max);
            prop_assert!(demand.has_started || held == 0 || held >= demand.min);
            prop_assert!(!demand.has_started || held >= could_keep.min(demand.min));
        }
    }

    #[test]
    fn no_phone_idles_or_serves_a_lower_priority_while_a_running_campaign_wants_it((demands, previous) in problems()) {
        let plan = schedule(&demands, &previous);
        let held = counts(&demands, &plan);
        for (campaign, demand) in demands.iter().enumerate().filter(|&(it, demand)| (1..demand.max).contains(&held[it])) {
            for phone in (0..plan.len()).filter(|&phone| demand.suits[phone]) {
                let is_deserved = |owner: usize| demands[owner].priority >= demand.priority || held[owner] <= demands[owner].min;
                prop_assert!(plan[phone].is_some_and(is_deserved), "campaign {campaign} should have phone {phone}");
            }
        }
    }

    #[test]
    fn nothing_moves_when_nothing_has_changed((demands, previous) in problems()) {
        let plan = schedule(&demands, &previous);
        prop_assert_eq!(schedule(&demands, &plan), plan);
    }

    #[test]
    fn among_alike_phones_a_newcomer_moves_only_the_phones_that_it_gets((mut demands, previous) in problems()) {
        for demand in &mut demands {
            *demand = Demand { suits: vec![true; previous.len()], has_started: false, team: 0, ..demand.clone() };
        }
        let newcomer = demands.len() - 1;
        let before = schedule(&demands[..newcomer], &vec![None; previous.len()]);
        let after = schedule(&demands, &before);
        let moved = before.iter().zip(&after).filter(|(before, after)| before.is_some() && before != after).count();
        prop_assert!(moved <= counts(&demands, &after)[newcomer], "{before:?} became {after:?}");
    }

    /// Each minute, the campaigns of the top priority that have run end and new ones arrive.
    #[test]
    fn a_stream_of_urgent_campaigns_starves_nobody(phones in 1..10usize, share in 0.0..1.0f64, sizes in vec(1..4usize, 1..5)) {
        let min = 1 + (share * phones as f64) as usize;
        let mut demands = vec![demand(0, 0, min, min, phones)];
        let urgent = |size: usize| demand(1, 5, size.min(phones), phones, phones);
        demands.extend(sizes.iter().map(|&size| urgent(size)));
        let mut plan = vec![None; phones];
        for minute in 0..30 {
            plan = schedule(&demands, &plan);
            let held = counts(&demands, &plan);
            if held[0] > 0 {
                return Ok(());
            }
            for (campaign, demand) in demands.iter_mut().enumerate() {
                demand.has_started = held[campaign] > 0;
                demand.waited = if demand.has_started { Duration::ZERO } else { demand.waited + Duration::from_secs(60) };
            }
            // One at a time, so that the fleet is never empty by chance.
            let ending = 1 + minute % sizes.len();
            if demands[ending].has_started {
                demands[ending] = urgent(sizes[ending - 1]);
                plan.iter_mut().for_each(|owner| *owner = owner.filter(|&campaign| campaign != ending));
            }
        }
        prop_assert!(false, "still waiting after 30 minutes");
    }
}
