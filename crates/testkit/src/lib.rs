//! Real servers and tools for tests. Whatever is missing fails the test; `make test` installs it.

mod adb;
mod browser;
mod certificates;
mod kafka;
mod paths;
mod process;
mod redis;
mod redis_group;
mod s3;

pub use adb::AdbServer;
pub use browser::{Browser, Key};
pub use certificates::Certificates;
pub use kafka::KafkaBroker;
pub use paths::{agent_jar, corpus, jacoco, jdk, onnxruntime, project_root, sample, tool};
pub use process::{Process, free_port, free_ports, wait_until};
pub use redis::{RedisBackup, RedisServer};
pub use redis_group::RedisGroup;
pub use s3::S3Server;
