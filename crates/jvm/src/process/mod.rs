//! Child processes that stay within caps, and never outlive tapswarm.

mod caps;
mod child;
mod ending;

pub(crate) use caps::{Breach, Caps, Meter};
pub(crate) use child::{Child, run};
pub(crate) use ending::{Cause, Ending};
