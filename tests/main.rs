//! End-to-end tests: the real binary, with real servers around it. Only phones are simulated.

mod bad_input;
mod embedded;
mod fleet;
mod hotspots;
mod inference;
mod inspect;
mod model;
mod models;
mod motifs;
mod over_adb;
mod portal;
mod recording;
mod releases;
mod replays;
mod steering;
mod support;
mod swarm;
mod training;
