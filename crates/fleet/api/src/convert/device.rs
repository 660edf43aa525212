//! Phones.

use tapswarm_core::{PhoneInfo, Serial, Size};
use tapswarm_protocol::{Condition, DeviceState, DeviceStatus, PhoneReport};

use super::fields::{Malformed, mirror, parse, parse_all, required, texts};
use crate::v1;

mirror!(DeviceState: Idle, Leased, Drained, Quarantined, Offline);

impl From<PhoneReport> for v1::Phone {
    fn from(phone: PhoneReport) -> Self {
        Self {
            serial: phone.serial.to_string(),
            facts: phone.info.map(|info| v1::PhoneFacts {
                model: info.model,
                api_level: info.api_level,
                abis: info.abis,
                width: info.display.width,
                height: info.display.height,
                simulated_app: info.simulated_app.map(|app| app.to_string()),
                jvm: info.is_jvm,
            }),
            quarantine: match phone.condition {
                Condition::Healthy => None,
                Condition::Quarantined(why) => Some(why),
            },
            battery_percent: phone.battery_percent.map(u32::from),
            temperature_celsius: phone.temperature_celsius,
        }
    }
}

impl TryFrom<v1::Phone> for PhoneReport {
    type Error = Malformed;

    fn try_from(phone: v1::Phone) -> Result<Self, Malformed> {
        let serial: Serial = parse(phone.serial)?;
        let info = |facts: v1::PhoneFacts| {
            Ok(PhoneInfo {
                serial: serial.clone(),
                model: facts.model,
                api_level: facts.api_level,
                abis: facts.abis,
                display: Size { width: facts.width, height: facts.height },
                simulated_app: facts.simulated_app.map(parse).transpose()?,
                is_jvm: facts.jvm,
            })
        };
        Ok(Self {
            info: phone.facts.map(info).transpose()?,
            serial,
            condition: phone.quarantine.map_or(Condition::Healthy, Condition::Quarantined),
            battery_percent: phone.battery_percent.map(|percent| percent.min(100) as u8),
            // The store's JSON has no way to write the others.
            temperature_celsius: phone.temperature_celsius.filter(|celsius| celsius.is_finite()),
        })
    }
}

impl From<DeviceStatus> for v1::Device {
    fn from(device: DeviceStatus) -> Self {
        Self {
            host: device.host.to_string(),
            labels: texts(device.labels),
            phone: Some(device.phone.into()),
            state: v1::DeviceState::from(device.state).into(),
            campaign: device.campaign.map(|id| id.to_string()),
        }
    }
}

impl TryFrom<v1::Device> for DeviceStatus {
    type Error = Malformed;

    fn try_from(device: v1::Device) -> Result<Self, Malformed> {
        Ok(Self {
            state: required(device.state().read(), "the state")?,
            host: parse(device.host)?,
            labels: parse_all(device.labels)?,
            phone: required(device.phone, "the phone")?.try_into()?,
            campaign: device.campaign.map(parse).transpose()?,
        })
    }
}
