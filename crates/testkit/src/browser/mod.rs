//! Real browsers.

mod page;
mod session;

pub use page::{Browser, Key};
