//! A phone under a campaign's steering. Whoever drives it, a strategy, a replay or a tester, finds
//! it logged in, and is told what not to touch.

mod helm;
mod phone;
mod pilot;
mod routine;

pub use helm::Helm;
pub use phone::Steered;
pub use pilot::Pilot;
