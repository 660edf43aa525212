//! Carries testers' input to phones, and their screens back.
//!
//! Nothing is stored on the way, since input can hold passwords. So a message can be lost, and all
//! but input is said again until it is outdated.

mod memory;
mod messages;
mod seam;

pub use memory::MemoryRelay;
pub use messages::{
    Field, Input, PhoneStatus, PortalCommand, Progress, SessionId, SessionStart, SessionView,
};
pub use seam::{Inbox, Relay};
