//! A campaign as it is submitted.

use tapswarm_core::{Budget, Exploration};
use tapswarm_protocol::{CampaignSpec, Keyring, Origin, PhoneFilter, Secrets, StrategyShare};

use super::fields::{
    Malformed, parse, parse_all, parse_or_default, read_all, read_duration, texts, write_duration,
};
use crate::v1;

/// Release 0.1 would ignore `selector.jvm` and use devices, but it refuses an unknown driver.
const JVM_DRIVER: &str = "jvm";

impl From<CampaignSpec> for v1::CampaignSpec {
    fn from(spec: CampaignSpec) -> Self {
        let CampaignSpec { exploration, selector, .. } = spec;
        let share = |share: &StrategyShare| v1::StrategyShare {
            strategy: share.strategy.to_string(),
            weight: share.weight,
        };
        Self {
            package: spec.package.to_string(),
            apks: texts(spec.apks),
            strategies: spec.strategies.iter().map(share).collect(),
            mode: exploration.mode.to_string(),
            duration: exploration.budget.duration.and_then(write_duration),
            steps: exploration.budget.steps,
            throttle: write_duration(exploration.throttle),
            waits_for_stillness: exploration.waits_for_stillness,
            seed: exploration.seed,
            driver: if selector.jvm {
                JVM_DRIVER.to_owned()
            } else {
                exploration.driver.to_string()
            },
            clear_data: exploration.clear_data,
            grant_permissions: Some(exploration.grant_permissions),
            screenshots: Some(exploration.screenshots as u32),
            model: exploration.model.to_string(),
            likeliest: exploration.likeliest,
            without: texts(exploration.without),
            triage: exploration.triage,
            motifs: texts(exploration.motifs),
            motif_rate: exploration.motif_rate,
            min_phones: Some(spec.min_phones),
            max_phones: Some(spec.max_phones),
            selector: Some(v1::Selector {
                serials: texts(selector.serials),
                models: texts(selector.models),
                abis: texts(selector.abis),
                labels: texts(selector.labels),
                min_api: selector.min_api,
                max_api: selector.max_api,
                simulated_only: selector.simulated_only,
                jvm: selector.jvm,
            }),
            team: spec.team.to_string(),
            priority: Some(spec.priority),
            queue_timeout: write_duration(spec.queue_timeout),
            kit: spec.kit.map(|digest| digest.to_string()),
            mapping: spec.mapping.map(|digest| digest.to_string()),
            rechecks: spec.rechecks.map(|digest| digest.to_string()),
            build: spec.origin.build.map(|label| label.to_string()),
            is_branch: spec.origin.is_branch,
            replay_flags: spec.origin.replay_flags,
            secrets: spec.keyring.shared.0.into_iter().collect(),
            accounts: spec
                .keyring
                .accounts
                .into_iter()
                .map(|account| v1::Account { secrets: account.0.into_iter().collect() })
                .collect(),
        }
    }
}

impl TryFrom<v1::CampaignSpec> for CampaignSpec {
    type Error = Malformed;

    fn try_from(spec: v1::CampaignSpec) -> Result<Self, Malformed> {
        let usual = Self::new(parse(spec.package)?, Exploration::default());
        let selector = spec.selector.unwrap_or_default();
        let has_jvm_driver = spec.driver == JVM_DRIVER;
        let min_phones = spec.min_phones.unwrap_or(usual.min_phones);
        Ok(Self {
            package: usual.package,
            apks: parse_all(spec.apks)?,
            exploration: Exploration {
                mode: parse_or_default(&spec.mode)?,
                budget: Budget { duration: read_duration(spec.duration)?, steps: spec.steps },
                waits_for_stillness: spec.waits_for_stillness || spec.throttle.is_none(),
                throttle: read_duration(spec.throttle)?.unwrap_or(usual.exploration.throttle),
                seed: spec.seed,
                driver: parse_or_default(if has_jvm_driver { "" } else { &spec.driver })?,
                clear_data: spec.clear_data,
                grant_permissions: spec
                    .grant_permissions
                    .unwrap_or(usual.exploration.grant_permissions),
                screenshots: spec.screenshots.map_or(usual.exploration.screenshots, |n| n as usize),
                model: parse_or_default(&spec.model)?,
                likeliest: spec.likeliest,
                without: parse_all(spec.without)?,
                triage: spec.triage,
                motifs: parse_all(spec.motifs)?,
                motif_rate: spec.motif_rate,
            },
            strategies: if spec.strategies.is_empty() {
                usual.strategies
            } else {
                read_all(spec.strategies)?
            },
            min_phones,
            max_phones: spec.max_phones.unwrap_or(min_phones),
            selector: PhoneFilter {
                serials: parse_all(selector.serials)?,
                models: selector.models.into_iter().collect(),
                abis: selector.abis.into_iter().collect(),
                labels: parse_all(selector.labels)?,
                min_api: selector.min_api,
                max_api: selector.max_api,
                simulated_only: selector.simulated_only,
                jvm: selector.jvm || has_jvm_driver,
            },
            team: parse_or_default(&spec.team)?,
            priority: spec.priority.unwrap_or(usual.priority),
            queue_timeout: read_duration(spec.queue_timeout)?.unwrap_or(usual.queue_timeout),
            kit: spec.kit.map(parse).transpose()?,
            mapping: spec.mapping.map(parse).transpose()?,
            rechecks: spec.rechecks.map(parse).transpose()?,
            origin: Origin {
                build: spec.build.map(parse).transpose()?,
                is_branch: spec.is_branch,
                replay_flags: spec.replay_flags,
            },
            keyring: Keyring {
                shared: Secrets(spec.secrets.into_iter().collect()),
                accounts: spec
                    .accounts
                    .into_iter()
                    .map(|account| Secrets(account.secrets.into_iter().collect()))
                    .collect(),
            },
        })
    }
}

impl TryFrom<v1::StrategyShare> for StrategyShare {
    type Error = Malformed;

    fn try_from(share: v1::StrategyShare) -> Result<Self, Malformed> {
        Ok(Self { strategy: parse(share.strategy)?, weight: share.weight })
    }
}
