//! Real servers and tools for tests. Whatever is missing fails the test; `make test` installs it.

mod adb;
mod paths;
mod process;

pub use adb::AdbServer;
pub use paths::{agent_jar, corpus, project_root, tool};
pub use process::{Process, free_port, free_ports, wait_until};
