//! Coordinators, hosts and clients as separate processes, around a real Redis.

mod access;
mod audit;
mod campaigns;
mod faults;
mod harness;
mod limits;
mod network;
mod phones;
mod settings;
