//! Campaigns and phones as tables and as JSON.

use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use serde_json::{Value, json};
use tapswarm_fleet::{CampaignStatus, Condition, DeviceStatus, Name, Phase};

use crate::progress::clock;

pub fn campaign_json(status: &CampaignStatus) -> Value {
    let CampaignStatus { spec, summary, .. } = status;
    json!({
        "id": status.id,
        "package": spec.package,
        "team": spec.team,
        "priority": spec.priority,
        "seed": spec.exploration.seed,
        "phase": status.phase,
        "ending": status.ending,
        "verdict": summary.as_ref().map(|summary| summary.verdict.as_str()),
        "note": status.note,
        "submitted": submitted(status),
        "elapsed_ms": status.elapsed.as_millis() as u64,
        "phones": {"leased": status.phones, "min": spec.min_phones, "max": spec.max_phones},
        "steps": status.steps,
        "states": status.states,
        "activities": {"visited": status.activities_visited, "total": status.activities_total},
        "crashes": status.crashes,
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
        "battery_percent": device.phone.battery_percent,
        "temperature_celsius": device.phone.temperature_celsius,
    })
}

const CAMPAIGN_HEADINGS: [&str; 10] =
    ["ID", "APP", "TEAM", "PRIORITY", "STATE", "PHONES", "TIME", "STEPS", "CRASHES", "NOTE"];

fn campaign_cells(status: &CampaignStatus) -> [String; 10] {
    [
        status.id.to_string(),
        status.spec.package.to_string(),
        status.spec.team.to_string(),
        status.spec.priority.to_string(),
        if status.phase == Phase::Finished { word(status.ending) } else { word(status.phase) },
        format!("{}/{}", status.phones, status.spec.max_phones),
        clock(status.elapsed),
        status.steps.to_string(),
        status.crashes.to_string(),
        status.note.clone(),
    ]
}

pub fn campaign_table(campaigns: &[CampaignStatus]) -> String {
    let headings = CAMPAIGN_HEADINGS.map(String::from);
    table([headings].into_iter().chain(campaigns.iter().map(campaign_cells)))
}

pub fn campaign_details(status: &CampaignStatus) -> String {
    let more = [
        ("SUBMITTED", submitted(status)),
        ("SEED", status.spec.exploration.seed.to_string()),
        ("STATES", status.states.to_string()),
        ("ACTIVITIES", format!("{}/{}", status.activities_visited, status.activities_total)),
    ];
    let facts = CAMPAIGN_HEADINGS.into_iter().zip(campaign_cells(status)).chain(more);
    table(facts.filter(|(_, it)| !it.is_empty()).map(|(name, it)| [name.to_lowercase(), it]))
}

pub fn device_table(devices: &[DeviceStatus]) -> String {
    let headings = ["HOST", "SERIAL", "MODEL", "API", "BATTERY", "LABELS", "STATE", "DETAIL"];
    let cells = |device: &DeviceStatus| {
        let info = device.phone.info.as_ref();
        [
            device.host.to_string(),
            device.phone.serial.to_string(),
            info.map(|info| info.model.clone()).unwrap_or_default(),
            info.map(|info| info.api_level.to_string()).unwrap_or_default(),
            device.phone.battery_percent.map(|percent| format!("{percent}%")).unwrap_or_default(),
            device.labels.iter().map(Name::as_str).collect::<Vec<_>>().join(","),
            word(device.state),
            quarantine(device)
                .cloned()
                .or(device.campaign.map(|id| id.to_string()))
                .unwrap_or_default(),
        ]
    };
    table([headings.map(String::from)].into_iter().chain(devices.iter().map(cells)))
}

fn quarantine(device: &DeviceStatus) -> Option<&String> {
    match &device.phone.condition {
        Condition::Healthy => None,
        Condition::Quarantined(why) => Some(why),
    }
}

fn submitted(status: &CampaignStatus) -> String {
    // The formatter fails beyond the year 9999.
    let since_epoch = Duration::from_millis(status.submitted_unix_ms.min(250_000_000_000_000));
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since_epoch).to_string()
}

/// The name that JSON has for it.
fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..N - 1).filter_map(width).chain([0]).collect();
    let line = |row: &[String; N]| {
        let cell = |(text, width): (&String, &usize)| format!("{text:0$}  ", (*width).min(200));
        row.iter().zip(&widths).map(cell).collect::<String>().trim_end().replace('\n', " ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
