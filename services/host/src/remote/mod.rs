//! A fleet host's link: gRPC to the coordinators, a spool for results and a cache of APKs.

mod apks;
mod link;
mod live_screens;
mod spool;
mod uploader;

pub use link::RemoteLink;
