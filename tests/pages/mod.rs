//! The report, the dashboard and the portal, as people use them in real browsers.

mod dashboard;
mod orders;
mod paths;
mod portal;
mod proxy;
mod report;
