//! A campaign as people describe it, in flags and in a file.

mod fleet;
mod options;
mod spec;

pub use fleet::FleetOptions;
pub use options::{CampaignArgs, CampaignOptions, choice};
