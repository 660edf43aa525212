//! The settings that only a fleet has a use for: the campaign file's `[fleet]` table.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tapswarm_protocol::{CampaignSpec, Name};

use crate::values::{OneOrMany, one_or_many};

#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(next_help_heading = "Fleet")]
#[serde(default, deny_unknown_fields)]
pub struct FleetOptions {
    /// Wait until this many phones are free [default: 1]
    #[arg(long, value_name = "N")]
    pub min_phones: Option<u32>,
    /// Use phones with this device name, such as "Pixel 8"; repeat it for more
    #[arg(long = "device-model", value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    device_model: Vec<String>,
    /// Use phones with this ABI; repeat it for more
    #[arg(long, value_name = "ABI")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    abi: Vec<String>,
    /// Use phones whose host has this label; repeat it to require more
    #[arg(long, value_name = "LABEL")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    label: Vec<Name>,
    /// The lowest API level to use
    #[arg(long, value_name = "N")]
    min_api: Option<u32>,
    /// The highest API level to use
    #[arg(long, value_name = "N")]
    max_api: Option<u32>,
    /// The team whose share of the fleet the campaign uses [default: the token's team, or
    /// "default"]
    #[arg(long, value_name = "NAME", env = "TAPSWARM_TEAM")]
    #[schemars(with = "String")]
    team: Option<Name>,
    /// The campaign's priority, from 0 to 100; higher goes first [default: 50]
    #[arg(long, value_name = "N")]
    priority: Option<u32>,
    /// Fail after waiting this long without any phone [default: 30m]
    #[arg(long, value_name = "D", value_parser = humantime::parse_duration)]
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    queue_timeout: Option<Duration>,
}

impl FleetOptions {
    /// Sets what is given here, and leaves the rest.
    pub fn apply(&self, spec: &mut CampaignSpec) {
        fn replace<T: Clone, C: FromIterator<T>>(values: &mut C, given: &[T]) {
            if !given.is_empty() {
                *values = given.iter().cloned().collect();
            }
        }
        let selector = &mut spec.selector;
        replace(&mut selector.models, &self.device_model);
        replace(&mut selector.abis, &self.abi);
        replace(&mut selector.labels, &self.label);
        selector.min_api = self.min_api.or(selector.min_api);
        selector.max_api = self.max_api.or(selector.max_api);
        spec.min_phones = self.min_phones.unwrap_or(spec.min_phones);
        spec.team = self.team.as_ref().unwrap_or(&spec.team).clone();
        spec.priority = self.priority.unwrap_or(spec.priority);
        spec.queue_timeout = self.queue_timeout.unwrap_or(spec.queue_timeout);
    }
}
