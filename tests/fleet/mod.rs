//! Coordinators, hosts and clients as separate processes, around a real Redis.

mod access;
mod audit;
mod campaigns;
mod faults;
pub mod harness;
mod hotspots;
mod limits;
mod network;
mod phones;
mod settings;
