//! Tells which methods and layouts of a build differ from an older build's.
//!
//! A compiler numbers strings, methods, resources and lambdas anew in every build, so all of these
//! are compared by their names.

mod build;
mod compare;
mod dex;
mod instructions;
mod resources;

pub use compare::changes_between;
