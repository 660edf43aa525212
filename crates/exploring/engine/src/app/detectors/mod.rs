//! Findings that only the engine can see. Each detector is one module.

mod death;
mod finding;
mod lost_input;
mod touch_targets;

pub(super) use death::Deaths;
pub(super) use lost_input::LostInput;
pub(super) use touch_targets::TouchTargets;
