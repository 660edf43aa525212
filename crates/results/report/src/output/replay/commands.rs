//! The commands that replay a crash.

use super::folder::ReplayFile;
use crate::digest::{Campaign, DistinctCrash, Route};
use crate::{REPLAY_FILE, words};

/// It keeps `issue.md` under the 65,536 characters of an issue on GitHub.
const MAX_INLINE_BYTES: usize = 30_000;

/// It is to be run in the results folder.
pub fn command(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    format!("tapswarm replay {}/{REPLAY_FILE}{}", distinct.folder(), flags(campaign))
}

/// The command to hand to someone, and a sentence on where to run it.
pub fn shareable_command(
    campaign: &Campaign,
    distinct: &DistinctCrash,
    route: &Route,
) -> (String, String) {
    let replay = &campaign.replay_of(distinct, route);
    let inline = serde_json::to_string(&ReplayFile { replay, tally: route.total() })
        .map(|json| format!("{} {}", inline_start(campaign), words::shell_word(&json)));
    let (command, place) = match inline {
        Ok(inline) if inline.len() <= MAX_INLINE_BYTES => {
            (inline, "This command holds the steps, and works in any folder.")
        }
        _ => (command(campaign, distinct), "Run this command in the results folder."),
    };
    let caveat = match placeholders(campaign).is_empty() {
        true => "",
        false => " First put your own files in place of the names in capitals.",
    };
    (command, format!("{place}{caveat}"))
}

/// The steps follow it as JSON.
pub fn inline_start(campaign: &Campaign) -> String {
    format!("tapswarm replay{} --inline", flags(campaign))
}

fn flags(campaign: &Campaign) -> String {
    let known = campaign.origin().into_iter().flat_map(|origin| &origin.replay_flags);
    known
        .map(|flag| format!(" {}", words::shell_word(flag)))
        .chain([placeholders(campaign)])
        .collect()
}

/// For a campaign that did not say where its files lie, such as one of release 0.1.
fn placeholders(campaign: &Campaign) -> String {
    if campaign.origin().is_some_and(|origin| !origin.replay_flags.is_empty()) {
        return String::new();
    }
    let is_in_process = campaign.phones.iter().any(|phone| phone.driver() == Some("simulator"));
    let needs = [
        (campaign.is_on_jvm_phones(), " --jvm --apk APP.apk"),
        (is_in_process, " --sim APP.json"),
        (campaign.steering.is_used(), " --campaign CAMPAIGN.toml"),
    ];
    needs.into_iter().filter(|need| need.0).map(|need| need.1).collect()
}
