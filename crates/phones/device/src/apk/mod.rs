//! What an APK says about itself.

mod binary_xml;
mod error;
mod manifest;
mod read;

pub use error::{ApkError, ApkErrorKind};
pub use read::Apk;
