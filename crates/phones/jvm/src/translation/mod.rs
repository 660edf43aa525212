//! An app's code as JVM classes, made once and kept.

mod cache;
mod entry;
mod error;
mod translator;

pub(crate) use cache::Translations;
pub use entry::Translation;
pub use error::TranslateError;
