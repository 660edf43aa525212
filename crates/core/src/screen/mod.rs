//! A UI dump, parsed.

mod aim;
mod error;
mod label;
mod loading;
mod node;
mod parse;
mod tree;
mod window;

pub use error::{DumpError, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES, MAX_DUMP_WINDOWS};
pub use label::Label;
pub(crate) use label::{Heading, title_among};
pub use loading::Loading;
pub use node::{Flags, Node};
pub use tree::{Display, PARSES, Screen};
pub use window::{Window, WindowKind};
