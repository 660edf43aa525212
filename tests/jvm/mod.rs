//! Real APKs on JVM phones. A phone takes seconds to start, so checks share one where they can.

mod android;
mod campaigns;
mod confinement;
mod contract;
mod failures;
pub mod history;
mod machine;
mod probe;
mod processes;
mod setup;
mod verdicts;

pub use machine::desk;
pub use processes::{kill_and_see_nothing_left, runners_of};
