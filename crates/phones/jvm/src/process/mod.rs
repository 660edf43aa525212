//! Child processes that stay within caps, and never outlive tapswarm.

mod caps;
mod child;
mod ending;

pub(crate) use caps::{BrokenCap, Caps, ResourceMeter};
pub(crate) use child::{Child, run};
pub(crate) use ending::{Ending, ExitCause};
