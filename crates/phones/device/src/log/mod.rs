//! Follows a phone's log for the crashes of one app and the activity in front.

mod clock;
mod crash_log;
mod cursor;
mod follower;
mod stream;

pub(crate) use follower::Follower;
