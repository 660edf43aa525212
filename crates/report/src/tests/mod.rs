#[cfg(unix)]
mod browser;
mod crashes;
mod damage;
mod figures;
mod fixture;
mod junit;
mod model;
mod page;
mod verdicts;
