//! A campaign as people describe it, in flags and in a file.

mod options;
mod spec;

pub use options::{CampaignArgs, CampaignOptions};
