//! Carries testers' input to phones, and their screens back.
//!
//! Nothing is stored on the way, since input can hold passwords. So a message can be lost, and all
//! but input is said again until it is outdated.

mod carriers;
mod messages;
mod seam;

pub use carriers::{MemoryRelay, RedisRelay};
pub use messages::{Bulletin, Cue, Field, Input, Progress, Seat, SessionId, SessionView};
pub use seam::{Inbox, Relay};
