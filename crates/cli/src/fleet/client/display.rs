//! Campaigns and phones as tables.

use tapswarm_api::json::{quarantine, submitted};
use tapswarm_protocol::{CampaignStatus, DeviceStatus, Name, Phase};

use crate::progress::clock;
use crate::table::table;

const CAMPAIGN_HEADINGS: [&str; 10] =
    ["ID", "APP", "TEAM", "PRIORITY", "STATE", "PHONES", "TIME", "STEPS", "CRASHES", "NOTE"];

fn campaign_cells(status: &CampaignStatus) -> [String; 10] {
    [
        status.id.to_string(),
        status.spec.package.to_string(),
        status.spec.team.to_string(),
        status.spec.priority.to_string(),
        status
            .ending
            .filter(|_| status.phase == Phase::Finished)
            .map_or(status.phase.into_str(), |ending| ending.into_str())
            .to_owned(),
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
        ("SCREENS", status.screens.to_string()),
        ("ACTIVITIES", format!("{}/{}", status.activities_visited, status.activities_total)),
    ];
    let facts = CAMPAIGN_HEADINGS.into_iter().zip(campaign_cells(status)).chain(more);
    table(facts.filter(|(_, it)| !it.is_empty()).map(|(name, it)| [name.to_lowercase(), it]))
}

pub fn device_table(devices: &[DeviceStatus]) -> String {
    let headings = ["HOST", "SERIAL", "DEVICE", "API", "BATTERY", "LABELS", "STATE", "DETAIL"];
    let cells = |device: &DeviceStatus| {
        let info = device.phone.info.as_ref();
        [
            device.host.to_string(),
            device.phone.serial.to_string(),
            info.map(|info| info.model.clone()).unwrap_or_default(),
            info.map(|info| info.api_level.to_string()).unwrap_or_default(),
            device.phone.battery_percent.map(|percent| format!("{percent}%")).unwrap_or_default(),
            device.labels.iter().map(Name::as_str).collect::<Vec<_>>().join(","),
            device.state.into_str().to_owned(),
            quarantine(device)
                .cloned()
                .or(device.campaign.map(|id| id.to_string()))
                .unwrap_or_default(),
        ]
    };
    table([headings.map(String::from)].into_iter().chain(devices.iter().map(cells)))
}
