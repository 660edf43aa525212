//! A fleet host's link: gRPC to the coordinators, a spool for results and a cache of APKs.

mod apks;
mod courier;
mod gallery;
mod link;
mod spool;

pub use link::RemoteLink;
