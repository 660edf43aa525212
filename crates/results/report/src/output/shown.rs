//! All that the outputs read from `traces/` besides the digest. A fleet's build fetches only this.

use std::path::Path;

use super::scripts;
use crate::digest::{Approach, Campaign, ScreenPlace};

/// Records, and pictures.
pub fn of(campaign: &Campaign) -> (Vec<ScreenPlace>, Vec<&Path>) {
    let mut records = Vec::from_iter(campaign.graph.states.iter().map(|state| state.screen));
    for approach in campaign.legs.approaches().into_values() {
        if let Approach::From(_, leg) = approach {
            records.extend(leg.iter().filter_map(|step| step.screen));
        }
    }
    records.extend(&campaign.steering.coverage);
    records.extend(scripts::named_places(campaign).map(|(_, place)| place));
    let routines = campaign.steering.routines.iter();
    let mut pictures = Vec::from_iter(routines.filter_map(|it| it.picture_path.as_deref()));
    for crash in campaign.crashes.all() {
        let steps = crash.best.steps.iter().map(|step| (step.screen, &step.picture));
        let scenes = crash.route.iter().flat_map(|route| &route.scenes);
        for (screen, picture) in steps.chain(scenes.map(|it| (it.screen, &it.picture))) {
            records.extend(screen);
            pictures.extend(picture.as_deref());
        }
    }
    (records, pictures)
}
