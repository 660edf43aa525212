//! The part of XPath 1.0 that people use on UI dumps.

mod evaluate;
mod parse;
mod syntax;

pub use syntax::XPath;
