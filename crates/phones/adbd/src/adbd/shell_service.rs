//! `shell:`, `shell,v2:` and `exec:`.

use std::future::pending;
use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream, split};
use tokio::sync::watch;

use super::message::MAX_PAYLOAD;
use crate::android::{DeviceState, NOUGAT};
use crate::shell::{Chunk, Shell, Sink, pipe};

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
const END_OF_INPUT: u8 = 0x04;
const DELETE: u8 = 0x7f;
const MAX_LINE_BYTES: usize = 4096;

pub(super) struct ShellService {
    command: String,
    /// Version 2, whose packets keep standard error and the exit status apart.
    is_framed: bool,
    /// On a terminal that turns line feeds into CR LF, and merges the outputs.
    is_cooked: bool,
}

impl ShellService {
    pub fn named(kind: &str, command: &str, api_level: u32) -> Option<Self> {
        let mut words = kind.split(',');
        let (name, options) = (words.next()?, words.collect::<Vec<_>>());
        let is_cooked = match (name, options.is_empty()) {
            ("exec", true) => false,
            ("shell", true) if api_level < NOUGAT => true,
            ("shell", _) if api_level >= NOUGAT => {
                options.contains(&"pty") || command.is_empty() && !options.contains(&"raw")
            }
            _ => return None,
        };
        Some(Self { command: command.to_owned(), is_framed: options.contains(&"v2"), is_cooked })
    }

    pub async fn run(self, socket: DuplexStream, phone: DeviceState) -> io::Result<()> {
        let (mut reader, mut writer) = split(socket);
        let ((keyboard, stdin), (stdout, output)) = (pipe(), pipe());
        // Without framing, adbd needs a terminal to notice that the host has left.
        let has_terminal = self.is_cooked || !self.is_framed;
        let is_interactive = self.is_cooked && self.command.is_empty();
        let echo = is_interactive.then(|| stdout.downgrade());
        let (_connected, hangup) = watch::channel(());
        let shell = Shell::new(phone, stdin, stdout, has_terminal, hangup);
        let running = shell.session(&self.command, is_interactive);
        let typing = async {
            let mut line = Vec::new();
            while let Ok(Some(bytes)) = self.read_input(&mut reader).await {
                let bytes = match echo.as_ref().and_then(|echo| echo.upgrade()) {
                    Some(echo) => edit(&mut line, &bytes, &Sink::to(echo)).await,
                    None => bytes,
                };
                let _ = keyboard.send(Chunk { is_error: false, bytes }).await;
            }
            drop(keyboard);
            pending().await
        };
        let printing = async {
            while let Some(Chunk { is_error, mut bytes }) = output.next().await {
                if self.is_cooked {
                    bytes =
                        bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
                }
                let id = if is_error && !has_terminal { STDERR } else { STDOUT };
                writer.write_all(&self.framed(id, bytes)).await?;
            }
            io::Result::Ok(())
        };
        let (status, printed) = tokio::select! {
            ended = async { tokio::join!(running, printing) } => ended,
            never = typing => never,
        };
        printed?;
        if self.is_framed {
            writer.write_all(&self.framed(EXIT, vec![status])).await?;
        }
        Ok(())
    }

    fn framed(&self, id: u8, bytes: Vec<u8>) -> Vec<u8> {
        if !self.is_framed {
            return bytes;
        }
        [&[id][..], &(bytes.len() as u32).to_le_bytes(), &bytes].concat()
    }

    async fn read_input(
        &self,
        reader: &mut (impl AsyncRead + Unpin),
    ) -> io::Result<Option<Vec<u8>>> {
        if !self.is_framed {
            let mut bytes = Vec::with_capacity(16 << 10);
            return Ok((reader.read_buf(&mut bytes).await? > 0).then_some(bytes));
        }
        loop {
            let (id, length) = (reader.read_u8().await?, reader.read_u32_le().await?);
            if id == CLOSE_STDIN || length > MAX_PAYLOAD {
                return Ok(None);
            }
            let mut bytes = vec![0; length as usize];
            reader.read_exact(&mut bytes).await?;
            if id == STDIN {
                return Ok(Some(bytes));
            }
        }
    }
}

/// A terminal's line editing. Returns the lines that `keys` completed.
async fn edit(line: &mut Vec<u8>, keys: &[u8], echo: &Sink) -> Vec<u8> {
    let (mut completed, mut shown) = (Vec::new(), Vec::new());
    for &key in keys {
        match key {
            b'\r' | b'\n' => {
                completed.extend(line.drain(..).chain(*b"\n"));
                shown.push(b'\n');
            }
            END_OF_INPUT if line.is_empty() => completed.extend(b"exit\n"),
            DELETE => shown.extend(line.pop().map_or(&b""[..], |_| b"\x08 \x08")),
            _ if key.is_ascii_control() || line.len() == MAX_LINE_BYTES => {}
            _ => {
                line.push(key);
                shown.push(key);
            }
        }
    }
    let _ = echo.write(&shown).await;
    completed
}
