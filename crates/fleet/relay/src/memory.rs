//! The relay in one process.

use std::collections::HashMap;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::Relay;

#[derive(Default)]
pub struct MemoryRelay(Mutex<HashMap<String, mpsc::Sender<Vec<u8>>>>);

#[async_trait]
impl Relay for MemoryRelay {
    async fn publish(&self, channel: &str, message: Vec<u8>) {
        if let Some(listener) = self.0.lock().get(channel) {
            let _ = listener.try_send(message);
        }
    }

    fn subscribe(&self, channel: String, listener: mpsc::Sender<Vec<u8>>) {
        self.0.lock().insert(channel, listener);
    }
}
