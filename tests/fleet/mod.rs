//! Coordinators, hosts and clients as separate processes, around a real Redis.

pub mod access;
mod audit;
mod campaigns;
mod connections;
pub mod dashboard;
mod faults;
pub mod harness;
mod history;
mod hotspots;
pub mod http;
mod ingress;
mod jvm;
mod limits;
mod network;
mod phones;
mod redis;
mod reports;
mod routes;
mod settings;
mod telemetry;
mod webhook;
