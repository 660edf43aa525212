#[cfg(unix)]
mod browser;
mod crashes;
mod damage;
mod figures;
mod fixture;
mod hotspots;
mod junit;
mod model;
mod page;
mod verdicts;
mod visits;
