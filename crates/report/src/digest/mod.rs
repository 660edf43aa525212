//! Streams traces into one [`Campaign`], in memory proportional to the state graph.

mod campaign;
mod crashes;
mod files;
mod graph;
mod hotspots;
mod model;
mod phones;
mod replays;
mod timeline;
mod trace;
mod warnings;

pub use campaign::Campaign;
pub use crashes::{DistinctCrash, EvidenceStep};
pub use files::{ScreenPlace, TraceFiles};
pub use hotspots::{HOT_PERCENT, Heat, Hotspots};
pub use model::ModelUse;
pub use phones::Phone;
pub use replays::{ReplayVerdict, Route, Scene, Tally};
pub use timeline::CoveragePoint;
