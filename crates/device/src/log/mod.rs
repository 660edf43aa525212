//! Follows a phone's log for the crashes of one app and the activity in front.

mod clock;
mod cursor;
mod follower;
mod journal;
mod stream;

pub(crate) use follower::Follower;
