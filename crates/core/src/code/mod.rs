//! Coverage of an app's own code: JaCoCo's probes, and the methods and lines that they stand for.

mod execution;
mod ids;
mod map;

pub use execution::{ClassHits, ExecutionData};
pub use ids::IdRuns;
pub use map::{CodeMap, CodeMapError, CodePackage, MAX_CODE_IDS, MAX_CODE_MAP_BYTES};
