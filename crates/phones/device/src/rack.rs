//! The phones that one adb server knows.

use std::env;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_core::Serial;
use tapswarm_phone::{Attached, Connection, Phone, PhoneError, Rack};

use crate::adb::{Device, Server, ServerAddress};
use crate::examination::examine;
use crate::lock::PhoneLock;
use crate::phone::AdbPhone;
use crate::{AddressError, Finding, Touches};

#[derive(Clone, Debug)]
pub struct AdbRack {
    server: Arc<Server>,
    agent_jar: Option<PathBuf>,
}

impl AdbRack {
    /// Finds the server as `adb` does, and reaches it only when first asked. If none listens on
    /// this machine, `adb start-server` is run once.
    pub fn from_env(agent_jar: Option<PathBuf>) -> Result<Self, AddressError> {
        let address = ServerAddress::from_variables(|name| env::var(name).ok())?;
        Ok(Self { server: Arc::new(Server::new(address, true)), agent_jar })
    }

    /// Never starts a server.
    pub fn at(address: SocketAddr, agent_jar: Option<PathBuf>) -> Self {
        let address = ServerAddress::tcp(&address.ip().to_string(), address.port());
        Self { server: Arc::new(Server::new(address, false)), agent_jar }
    }

    pub async fn touches(&self, serial: &Serial) -> Result<Touches, PhoneError> {
        Touches::open(&Device::new(self.server.clone(), serial.clone())).await
    }

    /// `mark` must be new to the phone's log.
    pub async fn examine(&self, serial: &Serial, mark: u64) -> Result<Vec<Finding>, PhoneError> {
        let _lock = PhoneLock::take(self.server.address(), serial)?;
        examine(&Device::new(self.server.clone(), serial.clone()), self.agent_jar.clone(), mark)
            .await
    }

    /// `adb connect` for a `host:port` serial that is not ready. Other serials are left alone.
    pub async fn connect(&self, serial: &Serial) -> Result<(), PhoneError> {
        match self.server.connection(serial).await? {
            Some(Connection::Ready) => Ok(()),
            _ => self.server.redial(serial).await,
        }
    }
}

#[async_trait]
impl Rack for AdbRack {
    async fn list(&self) -> Result<Vec<Attached>, PhoneError> {
        self.server.devices().await
    }

    async fn open(&self, serial: &Serial) -> Result<Box<dyn Phone>, PhoneError> {
        let lock = PhoneLock::take(self.server.address(), serial)?;
        let device = Device::new(self.server.clone(), serial.clone());
        Ok(Box::new(AdbPhone::open(device, lock, self.agent_jar.clone()).await?))
    }
}
