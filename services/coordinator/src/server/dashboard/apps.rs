//! The dashboard's view of each app's history.

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use serde_json::{Value, json};
use tapswarm_core::Package;
use tapswarm_history::BuildRow;
use tapswarm_protocol::Name;
use tapswarm_report::{Status, Story};

use super::handlers::{Answer, Page, caller_json};
use crate::server::access::Caller;
use crate::server::api::Api;
use crate::server::refusal::parse;

const FINDINGS_PER_PAGE: usize = 50;

pub(super) async fn list(State(api): State<Api>, Extension(caller): Extension<Caller>) -> Answer {
    let apps = api.artifacts.histories.apps(caller.team.as_ref()).await?;
    let apps = apps.iter().map(|(team, package)| json!({"team": team, "package": package}));
    Ok(Json(json!({"caller": caller_json(&caller), "apps": apps.collect::<Value>()})))
}

pub(super) async fn history(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path((team, package)): Path<(String, String)>,
    Query(Page { page }): Query<Page>,
) -> Answer {
    let (team, package): (Name, Package) = (parse(&team)?, parse(&package)?);
    // Another team's app gets the answer of one that does not exist.
    let unknown =
        || tonic::Status::not_found(format!("the team {team} has no history of {package}"));
    if !caller.sees(&team) {
        return Err(unknown().into());
    }
    let app = api.artifacts.histories.of_app(&team, &package).await?;
    let builds: &[BuildRow] = Some(&app.builds).filter(|it| !it.is_empty()).ok_or_else(unknown)?;
    let count = |status| app.findings.iter().filter(|story| story.status == status).count();
    let shown = app.findings.chunks(FINDINGS_PER_PAGE).nth(page).unwrap_or_default();
    let row = |story: &Story| json!({"signature": story.finding.signature, "title": story.finding.title(), "kind": story.finding.kind, "status": story.status, "story": story.words()});
    Ok(Json(json!({
        "caller": caller_json(&caller),
        "team": team,
        "package": package,
        "builds": builds,
        "counts": {"regressed": count(Status::Regressed), "open": count(Status::Open), "fixed": count(Status::Fixed)},
        "findings": shown.iter().map(row).collect::<Value>(),
        "pages": app.findings.len().div_ceil(FINDINGS_PER_PAGE),
    })))
}
