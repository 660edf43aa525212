//! The fuzzer's way to a phone's adbd, with no socket between them.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use tapswarm_simulator::AppModel;
use tokio::io::{DuplexStream, split};

use crate::android::{Device, Image};
use crate::{RackOptions, adbd};

pub struct Phones(Arc<Image>);

impl Phones {
    pub fn new(model: Arc<AppModel>, options: RackOptions) -> Self {
        Self(Arc::new(Image::new(model, options)))
    }

    /// Each host gets a phone that has just started.
    pub async fn serve(&self, host: DuplexStream) -> io::Result<()> {
        let (reader, writer) = split(host);
        let phone = Device::boot(Arc::clone(&self.0), 0);
        adbd::serve(reader, writer, Arc::new(Mutex::new(phone))).await
    }
}
