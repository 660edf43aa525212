//! Campaigns and phones as the client's `--json` and the dashboard have them.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use tapswarm_protocol::{CampaignStatus, Condition, DeviceStatus, Ending};

pub fn campaign_json(status: &CampaignStatus) -> Value {
    let CampaignStatus { spec, summary, .. } = status;
    json!({
        "id": status.id,
        "package": spec.package,
        "team": spec.team,
        "build": summary.as_ref().and_then(|it| Some(it.history.as_ref()?.build.clone()))
            .or(spec.origin.build.as_ref().map(ToString::to_string)),
        "priority": spec.priority,
        "seed": spec.exploration.seed,
        "jvm": spec.selector.jvm,
        "phase": status.phase,
        "ending": status.ending,
        "verdict": summary.as_ref().map(|summary| summary.verdict.into_str()),
        "passes": summary.as_ref().map(|summary| summary.passes() && status.ending == Some(Ending::Completed)),
        "note": status.note,
        "submitted": submitted(status),
        "elapsed_ms": status.elapsed.as_millis() as u64,
        "phones": {"leased": status.phones, "min": spec.min_phones, "max": spec.max_phones},
        "steps": status.steps,
        "states": status.states,
        "screens": status.screens,
        "activities": {"visited": status.activities_visited, "total": status.activities_total},
        "crashes": status.crashes,
        "code": summary.as_ref().and_then(|summary| summary.jvm?.code),
    })
}

pub fn device_json(device: &DeviceStatus) -> Value {
    let info = device.phone.info.as_ref();
    json!({
        "host": device.host,
        "serial": device.phone.serial,
        "state": device.state,
        "campaign": device.campaign,
        "quarantine": quarantine(device),
        "labels": device.labels,
        "model": info.map(|info| &info.model),
        "api_level": info.map(|info| info.api_level),
        "abis": info.map(|info| &info.abis),
        "simulated_app": info.and_then(|info| info.simulated_app.as_ref()),
        "jvm": info.map(|info| info.is_jvm),
        "battery_percent": device.phone.battery_percent,
        "temperature_celsius": device.phone.temperature_celsius,
    })
}

pub fn quarantine(device: &DeviceStatus) -> Option<&String> {
    match &device.phone.condition {
        Condition::Healthy => None,
        Condition::Quarantined(why) => Some(why),
    }
}

pub fn submitted(status: &CampaignStatus) -> String {
    // The formatter fails beyond the year 9999.
    let since_epoch = Duration::from_millis(status.submitted_unix_ms.min(250_000_000_000_000));
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since_epoch).to_string()
}
