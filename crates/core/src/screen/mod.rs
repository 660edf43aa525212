//! A UI dump, parsed.

mod error;
mod node;
mod parse;
mod tree;
mod window;

pub use error::{DumpError, MAX_DUMP_BYTES, MAX_DUMP_DEPTH, MAX_DUMP_NODES, MAX_DUMP_WINDOWS};
pub use node::{Flags, Node};
pub use tree::{PARSES, Screen};
pub use window::{Window, WindowKind};
