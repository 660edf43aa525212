//! JVM phones on the command line.

mod confine;

pub use confine::confine_if_asked;
