//! The stages from a phone's dump to a screen that the campaign's rules have judged.

mod campaign_rules;
mod coverage;
mod detectors;
mod device;
mod entered;
mod escapes;
mod masking;
mod readiness;
mod redactor;
mod rules;
mod scripts;
mod situation;
mod snapshot;
mod steering_log;
mod system_dialogs;
mod trail;
mod under_test;

pub use campaign_rules::CampaignRules;
pub(crate) use redactor::Redactor;
pub(crate) use situation::Situation;
pub(crate) use snapshot::Snapshot;
pub use under_test::AppUnderTest;
