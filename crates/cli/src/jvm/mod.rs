//! JVM phones on the command line.

mod command;
mod confine;
mod phones;

pub use command::{Command, execute};
pub use confine::confine_if_asked;
pub use phones::{CLASSES_FILE, JvmArgs, save_classes, suggest, translate};
