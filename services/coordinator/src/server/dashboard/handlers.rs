//! What the dashboard's routes answer.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, UNIX_EPOCH};

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use tapswarm_api::json::{campaign_json, device_json};
use tapswarm_api::v1::PhoneScreen;
use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, CampaignStatus, DeviceState, DeviceStatus, Name, Phase};

use super::finished;
use crate::CoordinatorError;
use crate::coordinator::Focus;
use crate::fleet::Rack;
use crate::server::access::{Caller, Role};
use crate::server::api::Api;
use crate::server::refusal::{Refusal, parse};
use crate::server::view::View;
use crate::store::Search;

/// Hosts send a heartbeat every second.
const NOTABLE_SILENCE: Duration = Duration::from_secs(4);
const PHONES_PER_PAGE: usize = 48;

pub(super) type Answer = Result<Json<Value>, Refusal>;

#[derive(Deserialize)]
pub(super) struct Page {
    /// From 0.
    #[serde(default)]
    pub(super) page: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cancel {
    id: CampaignId,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Drain {
    host: Name,
    serial: Option<Serial>,
    drained: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    host: Name,
    serial: Option<Serial>,
}

pub(super) async fn fleet(State(api): State<Api>, Extension(caller): Extension<Caller>) -> Answer {
    let search = Search::last_ended(caller.team.as_ref(), None, finished::PER_PAGE);
    let view = api.view_with(&caller, &search).await?;
    let row = |campaign| brief(&view.status(campaign));
    let running =
        view.campaigns().filter(|it| !matches!(it.phase, Phase::Queued | Phase::Finished));
    let latest = finished::latest_first(&view).take(finished::PER_PAGE);
    Ok(Json(json!({
        "caller": caller_json(&caller),
        "queue": view.queue().map(row).collect::<Value>(),
        "running": running.map(row).collect::<Value>(),
        "finished": latest.map(|it| finished::row(&view, it)).collect::<Value>(),
        "racks": view.racks().iter().map(|rack| rack_json(&api, &view, rack)).collect::<Value>(),
    })))
}

pub(super) async fn campaign(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Answer {
    let id = parse(&id)?;
    let view = api.view(&caller, Focus::Campaign(id)).await?;
    let (campaign, mut racks) = (view.campaign(id)?, BTreeMap::<_, usize>::new());
    let status = view.status(campaign);
    for device in view.devices(None).into_iter().filter(|device| device.campaign == Some(id)) {
        *racks.entry(device.host).or_default() += 1;
    }
    let standings = status.summary.iter().flat_map(|summary| {
        let findings = summary.crashes.iter().chain(&summary.findings);
        findings.map(|finding| (&finding.folder, summary.standing(finding)))
    });
    Ok(Json(json!({
        "caller": caller_json(&caller),
        "standings": BTreeMap::from_iter(standings),
        "campaign": brief(&status),
        "growth": campaign.growth,
        "crash_titles": Vec::from_iter(campaign.discoveries.titles.values()),
        "racks": racks,
        "summary": status.summary,
    })))
}

pub(super) async fn rack(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Path(host): Path<String>,
    Query(Page { page }): Query<Page>,
) -> Answer {
    let host: Name = parse(&host)?;
    let mut view = api.view(&caller, Focus::Host(&host)).await?;
    let rack = view.racks().into_iter().find(|rack| rack.host == host);
    let rack = rack.ok_or_else(|| CoordinatorError::UnknownHost(host.clone()))?;
    let devices = view.devices(Some(&host));
    let shown = devices.chunks(PHONES_PER_PAGE).nth(page).unwrap_or_default();
    let serials: Vec<_> = shown.iter().map(|device| &device.phone.serial).collect();
    let screens = api.screens.watch(&host, &serials).await?;
    let shown_campaigns = screens.iter().flatten().filter_map(|it| it.campaign.parse().ok());
    api.coordinator
        .recall(view.fleet_mut(), &Vec::from_iter(BTreeSet::from_iter(shown_campaigns)))
        .await?;
    let phone = |(device, screen): (&DeviceStatus, Option<PhoneScreen>)| {
        let screen =
            screen.filter(|screen| screen.campaign.parse().is_ok_and(|id| view.may_know(id)));
        let mut phone = device_json(device);
        phone["is_drained"] = rack.drained_phones.contains(&device.phone.serial).into();
        phone["screen"] = screen.map_or(Value::Null, |screen| {
            json!({
                "url": tapswarm_core::data_url("jpg", &screen.jpeg),
                "age_ms": age(screen.taken_unix_ms).as_millis() as u64,
            })
        });
        phone
    };
    Ok(Json(json!({
        "caller": caller_json(&caller),
        "rack": rack_json(&api, &view, &rack),
        "pages": devices.len().div_ceil(PHONES_PER_PAGE),
        "phones": shown.iter().zip(screens).map(phone).collect::<Value>(),
    })))
}

/// The body must be declared as JSON, which no other site's page can do without our leave.
pub(super) async fn cancel(State(api): State<Api>, Json(Cancel { id }): Json<Cancel>) -> Answer {
    Ok(Json(brief(&api.coordinator.cancel(id).await?)))
}

pub(super) async fn drain(State(api): State<Api>, Json(drain): Json<Drain>) -> Answer {
    api.coordinator.set_drained(&drain.host, drain.serial.as_ref(), drain.drained).await?;
    Ok(Json(json!({})))
}

pub(super) async fn remove(State(api): State<Api>, Json(remove): Json<Remove>) -> Answer {
    api.coordinator.remove(&remove.host, remove.serial.as_ref()).await?;
    Ok(Json(json!({})))
}

pub(super) fn caller_json(caller: &Caller) -> Value {
    json!({"may_operate": caller.require(&[Role::Operator]).is_ok(), "team": caller.team})
}

pub(super) fn brief(status: &CampaignStatus) -> Value {
    let mut campaign = campaign_json(status);
    let duration = status.spec.exploration.budget.duration;
    let by_time = duration.map(|whole| status.elapsed.div_duration_f64(whole));
    let by_steps = status.steps_planned.map(|whole| status.steps as f64 / whole.max(1) as f64);
    campaign["progress"] = by_time.into_iter().chain(by_steps).reduce(f64::max).into();
    campaign["result"] = result(&campaign).into();
    campaign["age_ms"] = (age(status.submitted_unix_ms).as_millis() as u64).into();
    campaign
}

/// The one word that a campaign's badge shows, and that a search finds it by.
fn result(campaign: &Value) -> String {
    let [phase, ending, verdict] = ["phase", "ending", "verdict"].map(|key| campaign[key].as_str());
    let word = match (phase, ending, verdict) {
        (Some("finished"), _, Some("crashes")) if campaign["passes"] == true => Some("passed"),
        (Some("finished"), Some("completed"), Some("could_not_explore")) => Some("failed"),
        (Some("finished"), Some("completed"), _) => verdict.or(ending),
        (Some("finished"), ..) => ending,
        _ => phase,
    };
    word.unwrap_or_default().to_owned()
}

fn rack_json(api: &Api, view: &View<'_>, rack: &Rack) -> Value {
    let silence = (view.now() + api.coordinator.policy.silence_limit()).since(rack.expires_at);
    let is_silent = rack.is_online && silence >= NOTABLE_SILENCE;
    let phones =
        BTreeMap::from_iter(DeviceState::iter().map(|state| (state.into_str(), rack.count(state))));
    json!({
        "host": rack.host,
        "labels": rack.labels,
        "is_online": rack.is_online,
        "silent_ms": is_silent.then_some(silence.as_millis() as u64),
        "is_stopped": rack.is_stopped,
        "is_drained": rack.is_drained,
        "phones": phones,
    })
}

fn age(unix_ms: u64) -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(Duration::from_millis(unix_ms))
}
