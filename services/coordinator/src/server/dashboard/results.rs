//! A finished campaign's report, and the folder of each of its findings.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tonic::Status;

use super::handlers::{Answer, brief, caller_json};
use crate::server::access::Caller;
use crate::server::api::Api;
use crate::server::refusal::Refusal;

pub(super) async fn report(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Result<Response, Refusal> {
    download(&api, &caller, &id, "report.html", "text/html; charset=utf-8").await
}

pub(super) async fn file(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path((id, path)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    download(&api, &caller, &id, &path, "application/octet-stream").await
}

/// `name` is that of its folder, such as `java-SIGNATURE`.
pub(super) async fn finding(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path((id, name)): Path<(String, String)>,
) -> Answer {
    let status = api.campaign(&caller, &id).await?;
    let found = status.summary.as_ref().and_then(|summary| {
        let mut all = summary.crashes.iter().chain(&summary.findings);
        let finding = all.find(|it| it.folder.rsplit('/').next() == Some(&name))?;
        Some((finding, summary.standing(finding)))
    });
    let (finding, standing) =
        found.ok_or_else(|| Status::not_found("the campaign's results have no such finding"))?;
    Ok(Json(json!({
        "caller": caller_json(&caller),
        "campaign": brief(&status),
        "finding": finding,
        "standing": standing,
        "files": api.artifacts.list_results(status.id, &finding.folder).await?,
    })))
}

/// As an attachment, so that no browser runs it with the dashboard's origin. `path` is only compared
/// with those that the results list.
async fn download(
    api: &Api,
    caller: &Caller,
    id: &str,
    path: &str,
    kind: &'static str,
) -> Result<Response, Refusal> {
    let id = api.reported(caller, id).await?;
    let mut parts = api.artifacts.results(id, |listed| listed == path).await?;
    let first = parts.try_next().await?;
    let first =
        first.ok_or_else(|| Status::not_found("the campaign's results have no such file"))?;
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(parts).map_ok(|part| part.data));
    let name = path.rsplit('/').next().unwrap_or(path);
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
    let disposition = format!("attachment; filename={name}");
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition)], body)
        .into_response())
}
