//! The seam between the step loop and a phone, be it behind adb, in a JVM, or simulated in process.

mod error;
mod phone;
mod rack;
mod screenshot;

pub use error::PhoneError;
pub use phone::{App, Health, LoggedCrash, News, Observation, Phone, Preparation, Prepared};
pub use rack::{Attached, Connection, Rack};
pub use screenshot::{ImageFormat, Screenshot};
