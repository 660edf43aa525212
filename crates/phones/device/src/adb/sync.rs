//! Files to and from a phone, over adb's `sync:` service.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use tapswarm_core::Cause;
use tapswarm_phone::PhoneError;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::server::not_adb;
use super::{Device, QUICK, Stream};

/// The protocol's limit on one packet.
const CHUNK_BYTES: usize = 64 << 10;
/// `S_IFREG | 0644`
const FILE_MODE: u32 = 0o100_644;
/// Poor Wi-Fi, shared by a rack.
const SLOWEST_BYTES_PER_SECOND: u64 = 256 << 10;
const PULL_DEADLINE: Duration = Duration::from_secs(120);

impl Device {
    /// Returns the file's size.
    pub async fn push(&self, local: &Path, remote: &str) -> Result<u64, PhoneError> {
        let unreadable = |error: std::io::Error| {
            PhoneError::refused(Cause::new(
                format!("cannot read {}: {error}", local.display()),
                error,
            ))
        };
        let mut file = File::open(local).await.map_err(unreadable)?;
        let size = file.metadata().await.map_err(unreadable)?.len();
        let transfer = async {
            let mut stream = self.open("sync:").await?;
            send(&mut stream, b"SEND", format!("{remote},{FILE_MODE}").as_bytes()).await?;
            let mut chunk = vec![0; CHUNK_BYTES];
            while let length @ 1.. = file.read(&mut chunk).await? {
                send(&mut stream, b"DATA", &chunk[..length]).await?;
            }
            // The runtime keeps compiled code by a jar's date, so a new jar needs a new one.
            let modified = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32;
            stream.write_all(&[*b"DONE", modified.to_le_bytes()].concat()).await?;
            match receive(&mut stream).await? {
                (id, _) if &id == b"OKAY" => Ok(size),
                _ => Err(not_adb()),
            }
        };
        let deadline = QUICK + Duration::from_secs(size / SLOWEST_BYTES_PER_SECOND);
        self.within(&format!("copying {} to the phone", local.display()), deadline, transfer).await
    }

    /// Returns the file's size, which is at most `limit`.
    pub async fn pull(
        &self,
        remote: &str,
        local: &Path,
        limit: usize,
    ) -> Result<usize, PhoneError> {
        let transfer = async {
            let mut file = File::create(local).await?;
            let mut stream = self.open("sync:").await?;
            send(&mut stream, b"RECV", remote.as_bytes()).await?;
            let mut size = 0;
            loop {
                let (id, chunk) = receive(&mut stream).await?;
                size += chunk.len();
                match &id {
                    b"DATA" if size <= limit => file.write_all(&chunk).await?,
                    b"DATA" => return Err(io::ErrorKind::FileTooLarge.into()),
                    b"DONE" => return file.flush().await.map(|()| size),
                    _ => return Err(not_adb()),
                }
            }
        };
        self.within(&format!("copying {remote} from the phone"), PULL_DEADLINE, transfer).await
    }
}

async fn send(stream: &mut Stream, id: &[u8; 4], payload: &[u8]) -> io::Result<()> {
    stream.write_all(&[id, &(payload.len() as u32).to_le_bytes(), payload].concat()).await
}

async fn receive(stream: &mut Stream) -> io::Result<([u8; 4], Vec<u8>)> {
    let mut id = [0; 4];
    stream.read_exact(&mut id).await?;
    let length = stream.read_u32_le().await? as usize;
    if !matches!(&id, b"DATA" | b"FAIL") {
        return Ok((id, Vec::new()));
    }
    if length > CHUNK_BYTES {
        return Err(not_adb());
    }
    let mut payload = vec![0; length];
    stream.read_exact(&mut payload).await?;
    if &id == b"FAIL" {
        return Err(io::Error::other(String::from_utf8_lossy(&payload)));
    }
    Ok((id, payload))
}
