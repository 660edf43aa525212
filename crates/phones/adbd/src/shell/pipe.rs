//! What a command reads from and writes to.

use std::sync::Arc;

use tokio::sync::{Mutex, mpsc};

use super::Exit;
use crate::android::DeviceState;

const CHUNK_BYTES: usize = 32 << 10;

pub(crate) struct Chunk {
    /// From standard error, which only the host tells apart.
    pub is_error: bool,
    pub bytes: Vec<u8>,
}

pub(crate) fn pipe() -> (mpsc::Sender<Chunk>, Source) {
    let (sender, receiver) = mpsc::channel(4);
    (sender, Source(Arc::new(Mutex::new(Input { receiver, unread: Vec::new() }))))
}

#[derive(Clone)]
pub(crate) enum Sink {
    Pipe { sender: mpsc::Sender<Chunk>, is_error: bool },
    File { phone: DeviceState, path: String },
    Null,
}

impl Sink {
    pub fn to(sender: mpsc::Sender<Chunk>) -> Self {
        Self::Pipe { sender, is_error: false }
    }

    /// A broken pipe or a full disk ends the writer.
    pub async fn write(&self, bytes: &[u8]) -> Result<(), Exit> {
        match self {
            Self::Pipe { sender, is_error } => {
                for part in bytes.chunks(CHUNK_BYTES) {
                    let chunk = Chunk { is_error: *is_error, bytes: part.to_vec() };
                    sender.send(chunk).await.map_err(|_| Exit(141))?;
                }
                Ok(())
            }
            Self::File { phone, path } => {
                phone.lock().files.append(path, bytes).map_err(|_| Exit(1))
            }
            Self::Null => Ok(()),
        }
    }
}

/// Clones share one position, as processes that share a descriptor do.
#[derive(Clone)]
pub(crate) struct Source(Arc<Mutex<Input>>);

struct Input {
    receiver: mpsc::Receiver<Chunk>,
    unread: Vec<u8>,
}

impl Source {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(Input { receiver: mpsc::channel(1).1, unread: bytes })))
    }

    pub async fn next(&self) -> Option<Chunk> {
        let mut input = self.0.lock().await;
        if input.unread.is_empty() {
            return input.receiver.recv().await;
        }
        Some(Chunk { is_error: false, bytes: std::mem::take(&mut input.unread) })
    }

    /// Up to `limit` bytes; fewer only at the end.
    pub async fn read(&self, limit: usize) -> Vec<u8> {
        self.read_until(limit, |_| None).await
    }

    /// With its line feed. A line beyond `limit` comes in parts.
    pub async fn line(&self, limit: usize) -> Option<Vec<u8>> {
        let line = self.read_until(limit, |bytes| memchr::memchr(b'\n', bytes)).await;
        Some(line).filter(|line| !line.is_empty())
    }

    async fn read_until(&self, limit: usize, last: fn(&[u8]) -> Option<usize>) -> Vec<u8> {
        let Input { receiver, unread } = &mut *self.0.lock().await;
        while unread.len() < limit
            && last(unread).is_none()
            && let Some(mut chunk) = receiver.recv().await
        {
            unread.append(&mut chunk.bytes);
        }
        let length = last(unread).map_or(unread.len(), |at| at + 1).min(limit);
        let rest = unread.split_off(length);
        std::mem::replace(unread, rest)
    }
}
