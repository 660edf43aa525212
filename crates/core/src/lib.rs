//! Domain types: screens, actions, crashes, campaigns and traces.
//!
//! Everything here is synchronous and knows no network, clock or global random source.

mod abstraction;
mod action;
mod campaign;
mod crash;
mod geometry;
mod hash;
mod layout;
mod model_name;
mod names;
mod phone_info;
mod random;
mod replay;
mod screen;
pub mod trace;

pub use abstraction::{Abstraction, Candidate, Target};
pub use action::{Action, ActionKind, LAUNCH_COST};
pub use campaign::{
    Budget, DriverChoice, Exploration, Mode, StrategyName, SwarmPart, UnknownNameError,
};
pub use crash::{Crash, CrashKind};
pub use geometry::{Point, Rect, Size};
pub use hash::{ActionId, ActivityId, HASH_VERSION, Hasher, ScreenId, Signature, StateId};
pub use layout::{Layout, Widget};
pub use model_name::ModelName;
pub use names::{Component, NameError, Package, Serial};
pub use phone_info::{PhoneInfo, SimulatorScore, SimulatorTotals};
pub use random::{Random, derive_seed, seeded};
pub use replay::{REPLAY_FORMAT, Replay, ReplayStep, Selector, Spot};
pub use screen::{
    DumpError, Flags, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES, Node, Screen, Window,
    WindowKind,
};

#[cfg(test)]
mod tests;
