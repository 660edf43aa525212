//! A team's own app: logging in, avoiding, gating a merge, coverage, and moving from Fastbot.

pub mod bank;
mod campaigns;
mod coverage;
mod doctor;
mod fastbot;
mod gate;
mod pipes;
