//! A campaign as people describe it, in flags and in a file.

mod fleet;
mod options;
mod parcel;
mod secrets;
mod spec;
mod values;

pub use fleet::FleetOptions;
pub use options::{CampaignArgs, CampaignOptions};
pub use parcel::{Parcel, parts, read_mapping};
pub use values::{choice, pause};
