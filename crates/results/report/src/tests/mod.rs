#[cfg(unix)]
mod browser;
mod crashes;
mod damage;
mod figures;
mod fixture;
mod hotspots;
mod junit;
mod jvm;
mod model;
mod page;
mod replays;
mod verdicts;
mod visits;
