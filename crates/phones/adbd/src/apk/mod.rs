//! Android packages: writes the model's, and reads what the installer needs of any.

mod kind;
mod read;
mod write;

pub(crate) use read::{Apk, holds_code};
pub use write::apk_of;
pub(crate) use write::{INSTALL_PERMISSION, RUNTIME_PERMISSIONS};
