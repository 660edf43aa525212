//! The phones that one host can reach.

use async_trait::async_trait;
use tapswarm_core::Serial;

use crate::{Phone, PhoneError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attached {
    pub serial: Serial,
    pub connection: Connection,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Connection {
    Ready,
    /// Listed but not usable, with the reason and the next thing to do: unauthorized, offline.
    Unusable(String),
}

#[async_trait]
pub trait Rack: Send + Sync {
    /// What is attached now, sorted by serial. Cheap enough to call every second.
    async fn list(&self) -> Result<Vec<Attached>, PhoneError>;

    /// Reads the phone's facts and undoes what a killed process left changed on it.
    async fn open(&self, serial: &Serial) -> Result<Box<dyn Phone>, PhoneError>;
}
