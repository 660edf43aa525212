//! Between messages and domain types. Whatever comes off the wire is validated here.

mod device;
mod fields;
mod host;
mod spec;
mod status;
#[cfg(test)]
mod tests;

pub use fields::Malformed;
