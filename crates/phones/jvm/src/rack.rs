//! A number of JVM phones. Each has a process only while a campaign uses it.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_core::Serial;
use tapswarm_phone::{Attached, Connection, Phone, PhoneError, Rack};

use crate::launcher::Launcher;
use crate::phone::JvmPhone;
use crate::translation::Translations;
use crate::{Settings, SetupError, TranslateError, Translation};

/// In one process. Each takes most of a core and of a gigabyte, so more is a slip of the finger.
pub const MAX_JVM_PHONES: u32 = 128;

pub struct JvmRack {
    serials: Vec<Serial>,
    launcher: Arc<Launcher>,
    translations: Arc<Translations>,
}

impl JvmRack {
    /// Fails unless Java, the fetched programs and the confinement asked for are all there.
    pub async fn new(settings: Settings, phones: u32) -> Result<Self, SetupError> {
        let launcher = Arc::new(Launcher::new(settings).await?);
        let translations = Arc::new(Translations::new(launcher.clone()));
        let names = (1..=phones).map(|number| format!("jvm-{number}"));
        let mut serials: Vec<Serial> = names.flat_map(|name| name.parse()).collect();
        serials.sort();
        Ok(Self { serials, launcher, translations })
    }

    /// Does ahead what the first phone to be prepared would do. `announce` is called unless the
    /// translation is there already.
    pub async fn translate(
        &self,
        apks: &[PathBuf],
        announce: impl FnOnce(),
    ) -> Result<Arc<Translation>, TranslateError> {
        self.translations.get(apks, announce).await
    }
}

#[async_trait]
impl Rack for JvmRack {
    async fn list(&self) -> Result<Vec<Attached>, PhoneError> {
        let ready =
            |serial: &Serial| Attached { serial: serial.clone(), connection: Connection::Ready };
        Ok(self.serials.iter().map(ready).collect())
    }

    async fn open(&self, serial: &Serial) -> Result<Box<dyn Phone>, PhoneError> {
        if !self.serials.contains(serial) {
            return Err(PhoneError::gone(format!("there is no JVM phone {serial}")));
        }
        Ok(Box::new(JvmPhone::new(
            serial.clone(),
            self.launcher.clone(),
            self.translations.clone(),
        )))
    }
}
