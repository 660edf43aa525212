//! What an APK says about itself, how two builds differ, and the APKs of a bundle that fit a phone.

mod aab;
mod archive;
mod binary_xml;
mod diff;
mod error;
mod links;
mod manifest;
mod read;
mod splits;
mod toc;

pub use aab::installable;
pub use archive::unpack;
pub use diff::changes_between;
pub use error::{ApkError, ApkErrorKind};
pub use read::Apk;
pub use splits::PhoneSpec;
