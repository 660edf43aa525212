//! Streams traces into one [`Campaign`], in memory proportional to the state graph.

mod aim;
mod campaign;
mod code;
mod comparison;
mod crashes;
mod crowd;
mod files;
mod graph;
mod history;
mod hotspots;
mod model;
mod obstacles;
mod phones;
mod replays;
mod search;
mod steering;
mod timeline;
mod trace;
mod unsupported;
mod warnings;

pub use aim::Aim;
pub use campaign::Campaign;
pub use code::PackageCoverage;
pub use comparison::Comparison;
pub use crashes::{DistinctCrash, EvidenceStep};
pub use crowd::{Overlap, Session};
pub use files::{ScreenPlace, TraceFiles};
pub use hotspots::{ActivityVisits, HOT_PERCENT, Hotspots};
pub use model::ModelUse;
pub use phones::Phone;
pub use replays::{ReplayVerdict, Route, StepScreen, Tally};
pub use search::{MotifUse, Suite};
pub use steering::Routine;
pub use timeline::CoveragePoint;
pub use unsupported::Limit;
