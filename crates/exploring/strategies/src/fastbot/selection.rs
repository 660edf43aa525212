//! Fastbot's tiers. Each draw is an argmax over Gumbel noise, so sorting by the same keys ranks the
//! runners-up as repeated draws would.

use rand::RngExt;
use tapswarm_core::{ActionKind, Candidate, Random};

use super::sarsa::QValues;
use super::{NO_PROMISE, actions};
use crate::View;

const TEMPERATURE: f64 = 0.1;
const EPSILON: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Unknown,
    Promising,
    Untried,
}

impl Tier {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Unknown => "never tried",
            Self::Promising => "has led to an activity not yet visited",
            Self::Untried => "not yet tried in this state",
        }
    }
}

/// Tiers 1 to 3: this state's untried actions, best first.
pub(super) fn rank_untried<'a>(view: View<'a>, random: &mut Random) -> Vec<(Tier, &'a Candidate)> {
    let mut ranked = Vec::new();
    for candidate in
        actions(view).filter(|candidate| view.graph.tries(view.slot(candidate.id)) == 0)
    {
        let (tier, score) = match view.graph.promise(candidate.id) {
            None => (Tier::Unknown, fresh_priority(candidate.kind).ln()),
            Some(promise) if promise > NO_PROMISE && candidate.kind != ActionKind::Back => {
                (Tier::Promising, promise / TEMPERATURE)
            }
            Some(_) => (Tier::Untried, 0.0),
        };
        ranked.push((tier, score + gumbel(random), candidate));
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(tier, _, candidate)| (tier, candidate)).collect()
}

/// Tier 4, a softmax over Q-values; and tier 5, an even draw that Fastbot's code never reaches.
pub(super) fn by_value<'a>(view: View<'a>, random: &mut Random) -> Option<&'a Candidate> {
    let weight = if random.random_bool(EPSILON) { 0.0 } else { 1.0 / TEMPERATURE };
    let values = view.graph.shared::<QValues>();
    actions(view)
        .map(|action| {
            (f64::from(values.of(view.slot(action.id))) * weight + gumbel(random), action)
        })
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// The base priority, plus the bonuses for being untried and unsaturated, which always hold here.
fn fresh_priority(kind: ActionKind) -> f64 {
    if kind == ActionKind::Tap {
        44.0
    } else if kind == ActionKind::Back {
        6.0
    } else {
        32.0
    }
}

fn gumbel(random: &mut Random) -> f64 {
    -(-random.random::<f64>().max(f64::MIN_POSITIVE).ln()).ln()
}
