//! How likely each action is to find something, given the parts that are switched on.

use std::collections::BTreeSet;

use tapswarm_core::{ActionKind, SwarmPart};

use super::app_map::{AppMap, MappedAction};
use crate::bad_input::BAD_INPUTS;

/// Disturbances and bad input find crashes too seldom for that to be learned. These chances put
/// them after any action that may well lead on, and before most second tries.
const LEAST_DISTURBANCE_CHANCE: f32 = 0.02;
const FIRST_BAD_INPUT_CHANCE: f32 = 0.04;
/// After so many of them those chances are halved, so that a large app is explored first.
const STRESSES_OF_A_SMALL_APP: f32 = 200.0;
/// So they are while the campaign has this many finds for each step.
const BRISK_PACE: f32 = 0.05;

pub(super) fn chances<'a>(
    app_map: &'a AppMap,
    without: &BTreeSet<SwarmPart>,
) -> impl Fn(&MappedAction) -> f32 + use<'a> {
    let [learns, retries, gives_bad_input] =
        [SwarmPart::Learning, SwarmPart::Retries, SwarmPart::BadInput]
            .map(|part| !without.contains(&part));
    let fading = (1.0 + app_map.stresses() as f32 / STRESSES_OF_A_SMALL_APP)
        * (1.0 + app_map.pace() / BRISK_PACE);
    move |mapped| {
        let least = match (mapped.kind, mapped.tries) {
            (kind, 0) if kind.is_disturbance() => {
                LEAST_DISTURBANCE_CHANCE / (1 + app_map.tries_elsewhere(mapped)).pow(2) as f32
            }
            (ActionKind::Text, _) if gives_bad_input && mapped.bad_inputs < BAD_INPUTS => {
                FIRST_BAD_INPUT_CHANCE / (1 + mapped.bad_inputs + mapped.misses()) as f32
            }
            _ => 0.0,
        };
        (least / fading).max(match mapped.tries {
            0 if !learns => mapped.prior / (1.0 + mapped.prior),
            1.. if !retries => 0.0,
            _ => app_map.chance(mapped),
        })
    }
}
