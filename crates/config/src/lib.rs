//! What users configure, in flags and in files. Each file is read once, since it may be a pipe.

mod attachments;
mod error;
mod fleet;
mod history;
mod lints;
mod mute;
mod options;
pub mod replay_file;
mod report_inputs;
mod secrets;
pub mod settings;
mod spec;
pub mod text_file;
mod values;

pub use attachments::{Attachments, parts, read_mapping};
pub use error::ConfigError;
pub use fleet::FleetOptions;
pub use history::HistoryFile;
pub use lints::lint;
pub use options::{CampaignArgs, CampaignOptions, DEFAULT_RESULTS_FOLDER};
pub use report_inputs::{ReportFlags, ReportInputs, read_baseline};
pub use values::{choice, pause};
