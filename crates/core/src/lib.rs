//! Domain types: screens, actions, crashes, campaigns and traces.
//!
//! Everything here is synchronous and knows no network, clock or global random source.

mod abstraction;
mod action;
mod campaign;
mod cause;
mod changes;
mod code;
mod crash;
mod fitness;
mod geometry;
mod hash;
mod layout;
mod locator;
mod model_name;
mod motif;
mod names;
mod packed;
mod phone_info;
mod proof;
mod random;
mod replay;
mod restrictions;
mod screen;
mod screen_tally;
mod script;
pub mod table;
mod text;
pub mod trace;
mod versioned;

pub use abstraction::{Abstraction, Candidate, Target};
pub use action::{Action, ActionKind, INTENT_SCHEME, LAUNCH_COST, PINCH_REACH};
pub use campaign::{
    Budget, DriverChoice, Exploration, Mode, StrategyName, SwarmPart, UnknownNameError,
};
pub use cause::{Cause, explain};
pub use changes::{BuildChanges, ChangeKind, CodeChange};
pub use code::{
    ClassHits, CodeMap, CodeMapError, CodePackage, ExecutionData, IdRuns, MAX_CODE_IDS,
    MAX_CODE_MAP_BYTES,
};
pub use crash::{Crash, CrashKind, Severity, Unsupported};
pub use fitness::{Fitness, ParetoFront};
pub use geometry::{Point, Rect, Size};
pub use hash::{
    ActionId, ActivityId, HASH_VERSION, Hasher, LandmarkId, MethodKey, ScreenId, Signature,
    StateId, StepKey,
};
pub use layout::{Layout, Widget};
pub use locator::{Fit, WidgetLocator};
pub use model_name::ModelName;
pub use motif::{Event, MAX_MOTIF_EVENTS, MAX_MOTIFS, Motif, MotifError, REGIONS, Role};
pub use names::{Component, NameError, Package, Serial};
pub use phone_info::{PhoneInfo, PhoneKind, SimulatorScore, SimulatorTotals};
pub use proof::{Proof, ScreenMark, attempts_needed};
pub use random::{Random, derive_seed, seeded};
pub use replay::{REPLAY_FORMAT, RelativePoint, Replay, ReplayStep};
pub use restrictions::Restrictions;
pub use screen::{
    Display, DumpError, Flags, Label, Loading, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES,
    MAX_DUMP_WINDOWS, Node, PARSES, Screen, Window, WindowKind,
};
pub use screen_tally::{ScreenTally, Sighting, VisitedScreen, untitled_name};
pub use script::{
    Author, MAX_SCRIPT_STEPS, RecordedScript, SCRIPT_FORMAT, ScriptBuilder, TimedStep,
};
pub use text::{data_url, spaced_lowercase};
pub use versioned::Versioned;

#[cfg(test)]
mod tests;
