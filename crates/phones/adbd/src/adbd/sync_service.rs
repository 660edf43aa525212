//! `sync:`, which pushes, pulls and lists files.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use crate::android::{DeviceState, STORAGE_BYTES, Stat};

const MAX_PATH_BYTES: u32 = 1024;
const MAX_DATA_BYTES: u32 = 64 << 10;

/// Whether the host may send another request, or else what to tell it before hanging up.
type Outcome = Result<(), String>;

pub(super) async fn run(socket: DuplexStream, phone: &DeviceState) -> io::Result<()> {
    let mut session = Session { socket, phone };
    loop {
        let (id, length) = session.header().await?;
        let outcome = match &id {
            b"QUIT" => return Ok(()),
            _ if length > MAX_PATH_BYTES => Err("path too long".to_owned()),
            _ => session.request(id, length).await?,
        };
        if let Err(reason) = outcome {
            return session.write(b"FAIL", &[reason.len() as u32], reason.as_bytes()).await;
        }
    }
}

struct Session<'s> {
    socket: DuplexStream,
    phone: &'s DeviceState,
}

impl Session<'_> {
    async fn header(&mut self) -> io::Result<([u8; 4], u32)> {
        Ok((self.socket.read_u32_le().await?.to_le_bytes(), self.socket.read_u32_le().await?))
    }

    async fn read(&mut self, length: u32) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.socket.read_exact(&mut bytes).await.map(|_| bytes)
    }

    async fn write(&mut self, id: &[u8; 4], words: &[u32], bytes: &[u8]) -> io::Result<()> {
        let words: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.socket.write_all(&[id, &words[..], bytes].concat()).await
    }

    async fn request(&mut self, id: [u8; 4], length: u32) -> io::Result<Outcome> {
        let path = String::from_utf8_lossy(&self.read(length).await?).into_owned();
        match &id {
            b"STAT" => {
                let Stat { mode, size, time } =
                    self.phone.lock().files.stat(&path).unwrap_or_default();
                self.write(b"STAT", &[mode, size, time], &[]).await.map(Ok)
            }
            b"LIST" => {
                let entries = self.phone.lock().files.list(&path).unwrap_or_default();
                for (name, Stat { mode, size, time }) in entries {
                    let words = [mode, size, time, name.len() as u32];
                    self.write(b"DENT", &words, name.as_bytes()).await?;
                }
                self.write(b"DONE", &[0; 4], &[]).await.map(Ok)
            }
            b"RECV" => self.pull(&path).await,
            b"SEND" => self.push(&path).await,
            _ => Ok(Err(format!("unknown command {:08x}", u32::from_le_bytes(id)))),
        }
    }

    async fn pull(&mut self, path: &str) -> io::Result<Outcome> {
        let content = match self.phone.lock().files.read(path) {
            Ok(content) => content,
            Err(error) => return Ok(Err(format!("open failed: {error}"))),
        };
        for part in content.chunks(MAX_DATA_BYTES as usize) {
            self.write(b"DATA", &[part.len() as u32], part).await?;
        }
        self.write(b"DONE", &[0], &[]).await.map(Ok)
    }

    async fn push(&mut self, path_and_mode: &str) -> io::Result<Outcome> {
        let Some((path, _mode)) = path_and_mode.rsplit_once(',') else {
            return Ok(Err("missing , in ID_SEND".to_owned()));
        };
        let mut content = Vec::new();
        loop {
            match self.header().await? {
                (id, _) if &id == b"DONE" => break,
                (id, _) if &id != b"DATA" => return Ok(Err("invalid data message".to_owned())),
                (_, length) if length > MAX_DATA_BYTES => {
                    return Ok(Err("oversize data message".to_owned()));
                }
                _ if content.len() > STORAGE_BYTES => {
                    return Ok(Err("write failed: No space left on device".to_owned()));
                }
                (_, length) => content.append(&mut self.read(length).await?),
            }
        }
        let stored = self.phone.lock().files.push(path, content);
        match stored {
            Ok(()) => self.write(b"OKAY", &[0], &[]).await.map(Ok),
            Err(error) => Ok(Err(format!("couldn't create file: {error}"))),
        }
    }
}
