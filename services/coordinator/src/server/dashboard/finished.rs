//! Finished campaigns, by their ends: in pages, and searched.

use std::cmp::Reverse;

use axum::extract::{Query, State};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use tapswarm_protocol::{CampaignId, Phase};

use super::handlers::{Answer, brief, caller_json};
use crate::fleet::{Campaign, UnixMillis};
use crate::server::access::Caller;
use crate::server::api::Api;
use crate::server::view::View;
use crate::store::Search;

pub(super) const PER_PAGE: usize = 30;
/// The archive has no index of words, so one page of a search reads this many campaigns at most.
const SEARCHED_PER_PAGE: usize = 1000;

#[derive(Deserialize)]
pub(super) struct Wanted {
    #[serde(default)]
    words: String,
    /// With `after`, the end and the id of the last campaign of the page before.
    ended: Option<u64>,
    after: Option<CampaignId>,
}

pub(super) async fn list(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Query(Wanted { words, ended, after }): Query<Wanted>,
) -> Answer {
    let (words, start) = (words.to_lowercase(), ended.map(UnixMillis).zip(after));
    let limit = if words.trim().is_empty() { PER_PAGE } else { SEARCHED_PER_PAGE };
    let view =
        api.view_with(&caller, &Search::last_ended(caller.team.as_ref(), start, limit + 1)).await?;
    let mut older = latest_first(&view).filter(|it| start.is_none_or(|start| place(it) < start));
    let (mut rows, mut last) = (Vec::new(), None);
    for campaign in older.by_ref().take(limit) {
        rows.extend(Some(row(&view, campaign)).filter(|row| has_words(row, &words)));
        last = Some(place(campaign));
        if rows.len() == PER_PAGE {
            break;
        }
    }
    let next = older.next().and(last).map(|(ended, id)| json!({"ended": ended.0, "after": id}));
    Ok(Json(json!({"caller": caller_json(&caller), "finished": rows, "next": next})))
}

pub(super) fn latest_first<'v>(view: &'v View<'_>) -> impl Iterator<Item = &'v Campaign> {
    let mut finished = Vec::from_iter(view.campaigns().filter(|it| it.phase == Phase::Finished));
    finished.sort_by_key(|campaign| Reverse(place(campaign)));
    finished.into_iter()
}

pub(super) fn row(view: &View<'_>, campaign: &Campaign) -> Value {
    let mut row = brief(&view.status(campaign));
    row["ended_ago_ms"] = (view.now().since(place(campaign).0).as_millis() as u64).into();
    row
}

/// As the archive sorts it.
fn place(campaign: &Campaign) -> (UnixMillis, CampaignId) {
    (campaign.ended_at.unwrap_or(campaign.submitted_at), campaign.id)
}

/// `words` are in lowercase.
fn has_words(row: &Value, words: &str) -> bool {
    let texts = ["id", "package", "team", "build", "result"].map(|key| row[key].as_str());
    let text = texts.map(Option::unwrap_or_default).join(" ").to_lowercase();
    words.split_whitespace().all(|word| text.contains(word.trim_start_matches('…')))
}
