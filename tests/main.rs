//! End-to-end tests: the real binary, with real servers around it. Phones are simulated, or JVMs.

mod aiming;
mod bad_input;
mod embedded;
mod fleet;
mod history;
mod hotspots;
mod inference;
mod inspect;
mod jvm;
mod layers;
mod model;
mod models;
mod motifs;
mod over_adb;
mod portal;
mod real_phone_ways;
mod recording;
mod releases;
mod replays;
mod steering;
mod support;
mod swarm;
mod toolkits;
mod training;
mod verdicts;
